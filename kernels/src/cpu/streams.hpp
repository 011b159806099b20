// Cuts a block so that most of it is read as several streams at once.
#pragma once

#include <sluice/cpu/reducer.hpp>

#include "cpu/tuning.hpp"

namespace sluice::detail {

/// Calls `use(part, in_step)` for parts that make up the block. One that is in step has a row for
/// each stream, and a multiple of `unit` columns. With a unit of 0 there are none of those. It
/// calls `use` from one place, so that a kernel is inlined once.
template <class Use>
[[gnu::always_inline]] inline void for_each_stream_set(const block& values, index unit, Use use) {
  constexpr index streams = cpu_tuning::streams;
  const auto size = static_cast<index>(size_of(values.type));
  const auto is_long = [&](index columns) { return columns * size >= cpu_tuning::shortest_stream; };
  const bool of_rows = values.rows >= streams;
  const bool has_streams =
      unit != 0 && is_long(of_rows ? values.columns : values.columns / streams);

  block part = values;
  // Rows that are read together are a quarter of the block apart, so each stream goes on in the
  // next.
  const index sets = values.rows / streams;
  // Each step takes some rows: first their streams, and then the columns that those leave.
  for (index done = 0, step = 0; done != values.rows; ++step) {
    bool in_step = false;
    index rows = values.rows;
    if (has_streams) {
      rows = done < sets * streams ? streams : 1;
      const index pieces = streams / rows;
      const index length = values.columns / pieces / unit * unit;
      in_step = step % 2 == 0;
      part = values.row(rows == 1 ? done : done / streams);
      part.rows = in_step ? streams : rows;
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

}  // namespace sluice::detail
