// Copies and fills on the CPU.
#include <cstdlib>
#include <cstring>
#include <sluice/cpu/backend.hpp>

#include "cpu/driver/regions.hpp"
#include "cpu/driver/threads.hpp"

namespace sluice::detail {
namespace {

struct byte_strides {
  index row;
  index column;
};

/// Whether the source is walked in shorter steps down its rows than along them.
bool is_transposing(const copy_plan& plan) noexcept {
  const loop_values& stride = plan.walks[copy_plan::source].stride;
  const std::size_t inner = plan.loops.rank - 1;
  return inner != 0 && stride[inner - 1] != 0 &&
         std::abs(stride[inner - 1]) < std::abs(stride[inner]);
}

/// If g++ knew that rows are short, it would copy them with a slow string instruction.
template <index Word>
[[gnu::noinline]] void copy_rows(std::byte* to, byte_strides to_step, const std::byte* from,
                                 byte_strides from_step, index rows, index columns) noexcept {
  for (index row = 0; row != rows; ++row) {
    std::byte* out = to + row * to_step.row;
    const std::byte* in = from + row * from_step.row;
    if (to_step.column == Word && from_step.column == Word) {
      std::memcpy(out, in, static_cast<std::size_t>(columns * Word));
    } else if (to_step.column == Word && from_step.column == 0) {
      std::array<std::byte, Word> value{};
      std::memcpy(value.data(), in, Word);
      for (index i = 0; i != columns; ++i) std::memcpy(out + i * Word, value.data(), Word);
    } else {
#pragma GCC unroll 4
      for (index i = 0; i != columns; ++i) {
        std::memcpy(out + i * to_step.column, in + i * from_step.column, Word);
      }
    }
  }
}

/// Rows of a few words are taken a column at a time, and few enough at once to stay in L1.
template <index Word>
void copy_short_rows(std::byte* to, byte_strides to_step, const std::byte* from,
                     byte_strides from_step, index rows, index columns) noexcept {
  constexpr index most = cpu_tuning::block_rows;
  for (index row = 0; row < rows; row += most) {
    copy_rows<Word>(to + row * to_step.row, {to_step.column, to_step.row},
                    from + row * from_step.row, {from_step.column, from_step.row}, columns,
                    std::min(most, rows - row));
  }
}

/// The words of each of the source's columns are consecutive. They are turned into a tile, so that
/// both sides are read and written in whole cache lines.
template <index Word>
void copy_transposed(std::byte* to, byte_strides to_step, const std::byte* from,
                     byte_strides from_step, index rows, index columns) noexcept {
  constexpr index width = cpu_tuning::short_block_bytes / Word / cpu_tuning::transpose_side;
  constexpr std::array of_size{dtype::uint8, dtype::uint16, dtype::uint32, dtype::uint64,
                               dtype::complex128};
  constexpr dtype type = of_size[std::countr_zero(std::size_t{Word})];
  const packer turn = packer_for(type, type);
  alignas(64) std::array<std::byte, cpu_tuning::short_block_bytes> tile;
  for (index column = 0; column < columns; column += width) {
    const index length = std::min(width, columns - column);
    turn({from + column * from_step.column, rows, length, 1, from_step.column / Word}, tile.data());
    copy_rows<Word>(to + column * to_step.column, to_step, tile.data(), {length * Word, Word}, rows,
                    length);
  }
}

template <index Word>
void copy_chunk(const copy_plan& plan, std::byte* to, const std::byte* from, index first,
                index count) noexcept {
  cursor walk(plan.loops, plan.walks, first, count);
  const byte_strides to_step{walk.row_stride(0), walk.column_stride(0)};
  const byte_strides from_step{walk.row_stride(1), walk.column_stride(1)};
  const bool transposes = is_transposing(plan);
  const index side = transposes ? cpu_tuning::transpose_side : count;
  while (!walk.done()) {
    const auto [rows, columns] = walk.next(count, side);
    const index* offset = walk.offsets();
    if (has_short_rows(rows, columns)) {
      copy_short_rows<Word>(to + offset[0], to_step, from + offset[1], from_step, rows, columns);
      continue;
    }
    if (transposes && from_step.row == Word && rows > 1) {
      copy_transposed<Word>(to + offset[0], to_step, from + offset[1], from_step, rows, columns);
      continue;
    }
    for (index column = 0; column < columns; column += side) {
      copy_rows<Word>(to + offset[0] + column * to_step.column, to_step,
                      from + offset[1] + column * from_step.column, from_step, rows,
                      std::min(side, columns - column));
    }
  }
}

/// Makes the source's fastest loop the second innermost, so that squares are local on both sides.
void pair_fastest_loops(copy_plan& plan) noexcept {
  if (plan.loops.rank < 3) return;
  const std::size_t second = plan.loops.rank - 2;
  const loop_values& stride = plan.walks[copy_plan::source].stride;
  if (std::abs(stride[second + 1]) <= plan.word) return;
  for (std::size_t loop = 0; loop != second; ++loop) {
    if (stride[loop] == 0 || std::abs(stride[loop]) >= std::abs(stride[second])) continue;
    std::swap(plan.loops.extent[loop], plan.loops.extent[second]);
    for (operand_walk& walk : plan.walks) std::swap(walk.stride[loop], walk.stride[second]);
  }
}

result<void> run(std::string_view operation, const cpu& space, copy_plan plan, std::byte* to,
                 const std::byte* from) {
  if (auto valid = check_threads(operation, space); !valid) return valid;
  pair_fastest_loops(plan);
  constexpr std::array by_word{copy_chunk<1>, copy_chunk<2>, copy_chunk<4>, copy_chunk<8>,
                               copy_chunk<16>};
  const auto kernel =
      by_word[static_cast<std::size_t>(std::countr_zero(static_cast<std::size_t>(plan.word)))];
  const index count = plan.loops.size();
  // A chunk of long rows must still hold whole squares.
  const index length = std::max(
      cpu_tuning::copy_chunk,
      is_transposing(plan) ? cpu_tuning::transpose_side * plan.loops.extent[plan.loops.rank - 1]
                           : 0);
  const index chunks = divide_up(count, length);
  for_each_chunk(chunks, threads_for(space, chunks, count, plan.word),
                 [&](index chunk, int /*worker*/) {
                   const index first = chunk * length;
                   kernel(plan, to, from, first, std::min(length, count - first));
                 });
  return {};
}

}  // namespace

result<void> backend<cpu>::map(std::string_view operation, const raw_view<cpu>& destination,
                               const raw_view<cpu>& source) const {
  const copy_plan plan = plan_copy(destination.shape, address_of(destination.data), source.shape,
                                   address_of(source.data), destination.element_size());
  return run(operation, space, plan, destination.data, source.data);
}

result<void> backend<cpu>::map(std::string_view operation, const raw_view<cpu>& destination,
                               const raw_value& value) const {
  // The host needs no alignment, so a word is always a whole element.
  const copy_plan plan = plan_fill(destination.shape, {}, destination.element_size());
  return run(operation, space, plan, destination.data, value.bytes.data());
}

}  // namespace sluice::detail
