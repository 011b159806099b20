// Cuts a block so that most of it is read as several streams at once.
#pragma once

#include <sluice/cpu/reducer.hpp>

#include "cpu/tuning.hpp"

namespace sluice::detail {

constexpr bool is_stream(index length, index value_size) noexcept {
  return length * value_size >= cpu_tuning::shortest_stream;
}

/// Calls `use(part, in_step)` for parts that make up the block. One that is in step has a row for
/// each stream, and a multiple of `unit` columns. It calls `use` from one place, so that a kernel
/// is inlined once.
template <index Streams = cpu_tuning::streams, class Use>
[[gnu::always_inline]] inline void for_each_stream_set(const block& values, index unit, Use use) {
  const auto size = static_cast<index>(size_of(values.type));
  const bool of_rows = values.rows >= Streams;
  // Rows that are read together are `sets` apart, so each stream goes on in the next.
  const index sets = values.rows / Streams;
  // A few short rows at a time cost more than streams gain in the cache.
  const index joined = values.from_memory && values.columns >= unit ? sets : 1;
  const bool has_streams =
      is_stream(of_rows ? joined * values.columns : values.columns / Streams, size);

  block part = values;
  // Each step takes some rows: first their streams, and then the columns that those leave.
  for (index done = 0, step = 0; done != values.rows; ++step) {
    bool in_step = false;
    index rows = values.rows;
    if (has_streams) {
      rows = done < sets * Streams ? Streams : 1;
      const index pieces = Streams / rows;
      const index length = values.columns / pieces / unit * unit;
      in_step = step % 2 == 0;
      part = values.row(rows == 1 ? done : done / Streams);
      part.rows = in_step ? Streams : rows;
      part.columns = in_step ? length : values.columns - length * pieces;
      for (index& stride : part.row_stride) stride *= sets;
      part.row_weight *= sets;
      if (in_step && rows == 1) {
        part.row_stride = {length, length};
        part.row_weight = length * values.column_weight;
      } else if (!in_step) {
        for (const std::byte*& first : part.data)
          first += first != nullptr ? length * pieces * size : 0;
        part.first_index += length * pieces * values.column_weight;
      }
    }
    if (part.columns != 0) use(part, in_step);
    if (!in_step) done += rows;
  }
}

/// How far down a block's row number `n` is.
constexpr index place_of_row(index n, index between_groups) noexcept {
  constexpr index height = cpu_tuning::group_rows;
  return between_groups == 0 ? n : n / height * between_groups + n % height;
}

/// Calls `use(part)` for parts of at most block_rows rows that make up the block. If `in_groups`,
/// most have a group of rows from each quarter of it.
template <class Use>
void for_each_block_of_rows(const block& values, bool in_groups, Use use) {
  constexpr index most = cpu_tuning::block_rows;
  constexpr index in_group = cpu_tuning::group_rows;
  index between = values.rows / most * in_group;
  const auto size = static_cast<index>(size_of(values.type));
  if (!in_groups || between <= in_group || !is_stream(between * values.columns, size)) between = 0;
  const auto use_from = [&](index r, index between_groups) {
    block part = values.row(r);
    part.rows = std::min(most, values.rows - r);
    part.between_groups = between_groups;
    use(part);
  };
  for (index r = 0; r != between; r += in_group) use_from(r, between);
  for (index r = cpu_tuning::streams * between; r < values.rows; r += most) use_from(r, 0);
}

}  // namespace sluice::detail
