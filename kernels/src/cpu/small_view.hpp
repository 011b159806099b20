// Finds the runs of a small view, more quickly than a plan would.
#pragma once

#include <bit>
#include <cstdlib>
#include <sluice/arrays/layout.hpp>
#include <utility>

namespace sluice::detail {

/// Planes of rows of consecutive elements. Strides are positive, and the planes' is the larger.
struct small_view {
  index offset = 0;  ///< of the lowest element
  index columns = 1;
  index rows = 1;
  index row_stride = 0;
  index planes = 1;
  index plane_stride = 0;

  [[nodiscard]] index size() const noexcept { return planes * rows * columns; }

  /// Makes each element two.
  void split() noexcept {
    for (index* each : {&offset, &columns, &row_stride, &plane_stride}) *each *= 2;
  }
};

[[gnu::always_inline]] inline bool move_alike(index_span extents, const index* strides,
                                              const index* others) noexcept {
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    if (extents[axis] > 1 && strides[axis] != others[axis]) return false;
  }
  return true;
}

struct one_run {
  index offset;  ///< of the lowest element
  index count;   ///< 0 if the view is empty, or is not one run
};

/// A quicker find_runs for the views that are one run, where the rank is known. It may miss one
/// that has an extent of 1. An empty view's other extents may be anything, so arithmetic wraps.
template <std::size_t Rank>
[[gnu::always_inline]] inline one_run as_one_run(const index* extents,
                                                 const index* strides) noexcept {
  std::array<std::size_t, Rank> unused;
  std::size_t offset = 0;
#pragma GCC unroll 4
  for (std::size_t axis = 0; axis != Rank; ++axis) {
    unused[axis] = static_cast<std::size_t>(strides[axis]);
    if (strides[axis] >= 0) continue;
    offset += static_cast<std::size_t>(extents[axis] - 1) * unused[axis];
    unused[axis] = -unused[axis];
  }
  std::size_t count = 1;
  const auto take = [&](std::size_t axis) {
    if (unused[axis] != count) return false;
    count *= static_cast<std::size_t>(extents[axis]);
    unused[axis] = 0;
    return true;
  };
  const bool took_all = [&]<std::size_t... Axis>(std::index_sequence<Axis...>) {
    const auto take_next = [&](std::size_t /*round*/) { return (take(Rank - 1 - Axis) || ...); };
    return (take_next(Axis) && ...);
  }(std::make_index_sequence<Rank>{});
  return {static_cast<index>(offset), took_all ? static_cast<index>(count) : 0};
}

/// Returns false for a view that is empty, or has no such form. One that is transposed, permuted or
/// reversed is still one run, in which each axis's stride is what the smaller strides span.
[[gnu::always_inline]] inline bool find_runs(index_span extents, const index* strides,
                                             small_view& found) noexcept {
  unsigned left = 0;
  for (std::size_t axis = 0; axis != extents.size(); ++axis) {
    if (extents[axis] == 0) return false;
    if (extents[axis] == 1) continue;
    left |= 1U << axis;
    if (strides[axis] < 0) found.offset += (extents[axis] - 1) * strides[axis];
  }
  for (unsigned untried = left; untried != 0;) {
    const auto axis = static_cast<std::size_t>(std::countr_zero(untried));
    untried &= untried - 1;
    if (strides[axis] != found.columns && strides[axis] != -found.columns) continue;
    found.columns *= extents[axis];
    untried = left &= ~(1U << axis);
  }
  for (; left != 0; left &= left - 1) {
    const auto axis = static_cast<std::size_t>(std::countr_zero(left));
    if (found.planes != 1 || strides[axis] == 0) return false;
    found.planes = std::exchange(found.rows, extents[axis]);
    found.plane_stride = std::exchange(found.row_stride, std::abs(strides[axis]));
  }
  if (found.planes != 1 && found.plane_stride < found.row_stride) {
    std::swap(found.planes, found.rows);
    std::swap(found.plane_stride, found.row_stride);
  }
  return true;
}

}  // namespace sluice::detail
