#include "cpu/tile_reducer.hpp"

#include <limits>

#include "cpu/tuning.hpp"

namespace sluice::detail {
namespace {

constexpr index everything = std::numeric_limits<index>::max();

/// A type with only `get` has the strides of a dense array, and offsets are its logical indices.
void pack_by_get(const element_source& source, index offset, const patch& in, packer widen,
                 std::size_t value_size, std::byte* out) {
  alignas(16) std::array<std::byte, 4096> elements;
  const auto size = static_cast<index>(size_of(source.type));
  const index most = in.column_stride == 1 ? index{elements.size()} / size : 1;
  for (index r = 0; r != in.rows; ++r) {
    for (index c = 0; c < in.columns; c += most) {
      const index count = std::min(most, in.columns - c);
      source.read(source.object, offset + r * in.row_stride + c * in.column_stride, count,
                  elements.data());
      widen({elements.data(), 1, count, 0, 1}, out);
      out += static_cast<std::size_t>(count) * value_size;
    }
  }
}

}  // namespace

tile_reducer::tile_reducer(const cpu_reduction& job, index tile, std::byte* buffer) noexcept
    : job_(job), plan_(job.plan), buffer_(buffer), width_(job.work.width) {
  for (std::size_t i = 0; i != plan_.walks.size(); ++i) start_[i] = plan_.walks[i].offset;
  for (std::size_t loop = plan_.kept_rank; tile != 0 && loop-- != 0;) {
    const index step = loop == job.work.along ? job.work.width : 1;
    const index count = divide_up(plan_.loops.extent[loop], step);
    const index position = tile % count * step;
    tile /= count;
    if (loop == job.work.along) width_ = std::min(width_, plan_.loops.extent[loop] - position);
    for (std::size_t i = 0; i != plan_.walks.size(); ++i)
      start_[i] += position * plan_.walks[i].stride[loop];
  }
}

result_sink tile_reducer::sink() const noexcept {
  result_sink to{.lines = {}, .repeats = plan_.repeats};
  auto* line = to.lines.begin();
  for (const host_result& output : job_.problem.to_host) {
    *line++ = {static_cast<std::byte*>(output.object), 0, output.size};
  }
  std::size_t i = plan_.inputs + 1;
  for (const raw_view<cpu>& output : job_.problem.outputs) {
    const auto size = static_cast<index>(output.element_size());
    *line++ = {output.data + start_[i] * size, plan_.walks[i].stride[job_.work.along] * size,
               output.element_size()};
    ++i;
  }
  return to;
}

cursor tile_reducer::walk(const index* start, index first, index count) const noexcept {
  return {plan_.loops, {plan_.walks.data(), plan_.inputs + 1}, first, count, plan_.kept_rank,
          start};
}

block tile_reducer::packed(index rows, index columns) const noexcept {
  const std::byte* second =
      buffer_ + job_.work.capacity * static_cast<index>(size_of(job_.reducer.reads));
  return {{buffer_, second}, {columns, columns}, job_.reducer.reads, rows, columns, 0, 0, 0};
}

void tile_reducer::pack(const region& part, index filled) const {
  const std::size_t value_size = size_of(job_.reducer.reads);
  for (std::size_t i = 0; i != plan_.inputs; ++i) {
    const reduce_operand<cpu>& input = job_.problem.inputs[i];
    const loop_values& stride = plan_.walks[i].stride;
    std::byte* out = buffer_ + (static_cast<index>(i) * job_.work.capacity + filled) *
                                   static_cast<index>(value_size);
    patch in{input.data, part.rows, part.columns, stride[part.row_loop], stride[part.column_loop]};
    if (input.source != nullptr) {
      pack_by_get(*input.source, part.offsets[i], in, job_.packers[i], value_size, out);
    } else {
      in.first += part.offsets[i] * static_cast<index>(size_of(input.type));
      job_.packers[i](in, out);
    }
  }
}

block tile_reducer::read(const region& part) const {
  block values{};
  if (job_.work.in_place) {
    values = {{}, {}, job_.problem.inputs[0].type, part.rows, part.columns, 0, 0, 0};
    for (std::size_t i = 0; i != plan_.inputs; ++i) {
      values.data[i] =
          job_.problem.inputs[i].data + part.offsets[i] * static_cast<index>(size_of(values.type));
      values.row_stride[i] = plan_.walks[i].stride[part.row_loop];
    }
  } else {
    pack(part, 0);
    values = packed(part.rows, part.columns);
  }
  values.first_index = part.offsets[plan_.inputs];
  values.row_weight = plan_.walks[plan_.inputs].stride[part.row_loop];
  values.column_weight = plan_.walks[plan_.inputs].stride[part.column_loop];
  return values;
}

void tile_reducer::add_row(const index* start, index first, index count, void* state) const {
  const cpu_reducer& reducer = job_.reducer;
  const bool in_place = job_.work.in_place;
  const index capacity = in_place ? everything : job_.work.capacity;
  index filled = 0;
  for (cursor next = walk(start, first, count); !next.done();) {
    const auto [rows, columns] = next.next(capacity - filled, everything);
    region part{next.offsets(), next.row_loop(), next.column_loop(), rows, columns};
    // Order does not matter, so short rows are packed a column at a time.
    if (!in_place && columns < cpu_tuning::fewest_columns / 2 && columns < rows)
      part = part.transposed();
    if (in_place || reducer.facts.needs_index) {
      reducer.add_all(read(part), state);
      continue;
    }
    pack(part, filled);
    filled += rows * columns;
    if (filled == capacity || next.done())
      reducer.add_all(packed(1, std::exchange(filled, 0)), state);
  }
}

/// Calls `use` with regions that have a column for each of the tile's results, and between them
/// hold the reduced loops' iterations as rows.
template <class Use>
void tile_reducer::for_each_line(index first, index count, index longest, Use use) const {
  const index run = plan_.run_length();
  const bool short_runs = plan_.reduced_rank() > 1 && run < cpu_tuning::fewest_columns;
  for (cursor next = walk(start_.data(), first, count); !next.done();) {
    const auto [rows, columns] = next.next(short_runs ? longest * run : longest, longest);
    region part{next.offsets(), next.row_loop(), next.column_loop(), rows, columns};
    if (short_runs && (columns < rows || columns > longest)) part = part.transposed();
    walk_offsets offsets;
    for (index r = 0; r != part.rows; ++r) {
      for (std::size_t i = 0; i <= plan_.inputs; ++i)
        offsets[i] = part.offsets[i] + r * plan_.walks[i].stride[part.row_loop];
      use(region{offsets.data(), part.column_loop, job_.work.along, part.columns, width_});
    }
  }
}

template <class Use>
void tile_reducer::for_each_column_block(index first, index count, Use use) const {
  constexpr index most = cpu_tuning::block_rows;
  const bool gathers = !job_.work.in_place && !job_.reducer.facts.needs_index;
  index filled = 0;
  for_each_line(first, count, most, [&](const region& part) {
    if (!gathers) {
      use(read(part));
      return;
    }
    if (filled + part.rows > most) use(packed(std::exchange(filled, 0), width_));
    pack(part, filled * width_);
    filled += part.rows;
  });
  if (filled != 0) use(packed(filled, width_));
}

void tile_reducer::accumulate(index chunk, void* states) const {
  const cpu_reducer& reducer = job_.reducer;
  const schedule& work = job_.work;
  reducer.reset(states, width_);
  const index first = chunk * work.chunk_length;
  const index count = std::min(work.chunk_length, plan_.length() - first);
  if (count <= 0) return;
  if (work.way == reduce_way::columns) {
    for_each_column_block(first, count,
                          [&](const block& values) { reducer.add_columns(values, states); });
  } else if (work.way == reduce_way::narrow) {
    for_each_line(first, count, work.capacity / width_,
                  [&](const region& part) { reducer.add_rows(read(part.transposed()), states); });
  } else {
    walk_offsets start;
    for (index r = 0; r != width_; ++r) {
      for (std::size_t i = 0; i <= plan_.inputs; ++i)
        start[i] = start_[i] + r * plan_.walks[i].stride[work.along];
      add_row(start.data(), first, count,
              static_cast<std::byte*>(states) + r * reducer.facts.state_size);
    }
  }
}

void tile_reducer::reduce(void* states) const {
  const cpu_reducer& reducer = job_.reducer;
  const schedule& work = job_.work;
  const index length = plan_.length();
  const bool one_loop = plan_.reduced_rank() == 1;
  const bool gathers = !work.in_place && !reducer.facts.needs_index;
  if (work.way == reduce_way::columns && length > 0 && length <= cpu_tuning::block_rows &&
      (one_loop || gathers)) {
    for_each_column_block(
        0, length, [&](const block& values) { reducer.finish_columns(values, states, sink()); });
  } else if (work.way == reduce_way::rows && length > 0 && one_loop &&
             (work.in_place || length <= work.capacity)) {
    const index most = work.in_place ? width_ : work.capacity / length;
    result_sink to = sink();
    walk_offsets start;
    for (index r = 0; r < width_; r += most) {
      for (std::size_t i = 0; i <= plan_.inputs; ++i)
        start[i] = start_[i] + r * plan_.walks[i].stride[work.along];
      reducer.finish_rows(
          read({start.data(), work.along, plan_.inner(), std::min(most, width_ - r), length}), to);
      for (result_sink::line& line : to.lines) line.first += most * line.stride;
    }
  } else {
    accumulate(0, states);
    finish(states);
  }
}

}  // namespace sluice::detail
