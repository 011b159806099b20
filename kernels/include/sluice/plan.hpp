// From layouts to loops. Host code, shared by every backend.
#pragma once

#include <array>
#include <sluice/arrays/iteration_space.hpp>
#include <sluice/arrays/layout.hpp>

namespace sluice::detail {

/// The loops of a reduction over a whole array: at least one, all with positive strides.
struct reduce_plan {
  loop_nest loops;
  operand_walk walk;  ///< in elements
  index repeats = 1;  ///< how often the array holds what the loops visit, through strides of 0

  /// The innermost loop.
  [[nodiscard]] index run_length() const noexcept { return loops.extent[loops.rank - 1]; }
  [[nodiscard]] index run_stride() const noexcept { return walk.stride[loops.rank - 1]; }
};

inline reduce_plan plan_run(index length) noexcept {
  return {.loops = {.rank = 1, .extent = {length}}, .walk = {.stride = {1}}};
}

/// Any strides: flips, sorts and merges the axes.
[[nodiscard]] reduce_plan plan_strided(index_span extents, index_span strides) noexcept;

/// The last stride is 1. Rows that follow one another in memory need no sorting.
[[nodiscard]] reduce_plan plan_subarray(index_span extents, index_span strides) noexcept;

/// Row-major with no gaps: one run, whatever the rank.
inline reduce_plan plan_dense(index_span extents, index_span /*strides*/) noexcept {
  index length = 1;
  for (const index extent : extents) length *= extent;
  return plan_run(length);
}

/// The loops of a copy: at least one. They move words, the widest pieces that both sides allow.
struct copy_plan {
  static constexpr std::size_t destination = 0;
  static constexpr std::size_t source = 1;

  loop_nest loops;
  std::array<operand_walk, 2> walks;  ///< in bytes
  index word = 1;                     ///< 1, 2, 4, 8 or 16 bytes

  [[nodiscard]] bool is_one_run() const noexcept {
    return loops.rank == 1 && walks[destination].stride[0] == word &&
           walks[source].stride[0] == word;
  }
};

/// The layouts have the same extents, and the destination does not overlap itself.
[[nodiscard]] copy_plan plan_copy(const layout& destination, address destination_first,
                                  const layout& source, address source_first,
                                  std::size_t element_size) noexcept;

/// A copy from one element, which is aligned to its size.
[[nodiscard]] copy_plan plan_fill(const layout& destination, address destination_first,
                                  std::size_t element_size) noexcept;

}  // namespace sluice::detail
