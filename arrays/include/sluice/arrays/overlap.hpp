// Whether views share memory. The answers are exact, except that a search which takes more than
// about a million steps gives up and says yes. Slices of one array take a handful.
#pragma once

#include <sluice/arrays/layout.hpp>

namespace sluice::detail {

/// Whether two positions of x are one element.
[[nodiscard]] bool overlaps_itself(const layout& x) noexcept;

/// From a view's lowest byte to just past its highest, counted from its first element.
struct byte_span {
  index first;
  index end;
};

/// Of a valid view. Both are 0 if it has no elements.
[[nodiscard]] byte_span bytes_spanned(index_span extents, index_span strides,
                                      std::size_t element_size) noexcept;

/// It refers to extents and strides that it does not own.
struct placed_layout {
  index_span extents;
  const index* strides;
  address first;
  std::size_t element_size;

  placed_layout(index_span sizes, const index* steps, address place, std::size_t size) noexcept
      : extents(sizes), strides(steps), first(place), element_size(size) {}
  placed_layout(const layout& shape, address place, std::size_t size) noexcept
      : placed_layout(shape.extents(), shape.stride.data(), place, size) {}
};

[[nodiscard]] bool share_bytes(const placed_layout& a, const placed_layout& b) noexcept;

}  // namespace sluice::detail
