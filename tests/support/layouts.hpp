// Layouts for property tests, and the plainest way to walk one.
#pragma once

#include <initializer_list>
#include <random>
#include <sluice/arrays.hpp>
#include <string>
#include <vector>

namespace test {

using sluice::index;
using sluice::detail::layout;

/// Seeded, and the same with every standard library.
class generator {
 public:
  explicit generator(std::uint64_t seed) : engine_(seed) {}

  /// Both ends are included.
  index between(index low, index high) {
    return low + static_cast<index>(engine_() % static_cast<std::uint64_t>(high - low + 1));
  }
  bool one_in(index n) { return between(1, n) == 1; }
  /// In [-1, 1).
  double signed_unit() { return static_cast<double>(engine_() >> 11U) * 0x1p-52 - 1; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[between(0, static_cast<index>(choices.size()) - 1)];
  }

 private:
  std::mt19937_64 engine_;
};

layout make_layout(const std::vector<index>& extents, const std::vector<index>& strides,
                   index offset = 0);

/// Every element's offset, in logical order.
std::vector<index> offsets_of(const layout& x);

/// The length of the shortest buffer that holds the layout.
index buffer_length(const layout& x);

/// About `size` elements in all.
std::vector<index> random_extents(generator& random, std::size_t rank, index size);

/// Permuted, padded, stepped and flipped. With `may_overlap`, some strides are zero or arbitrary.
layout random_layout(generator& random, const std::vector<index>& extents, bool may_overlap);

std::string to_string(const layout& x);

/// The view of a rank-1 array with this layout, given leading axes of extent 1 up to Rank.
template <std::size_t Rank = sluice::max_rank, class Buffer>
auto view_with(Buffer& buffer, const layout& x) {
  std::array<index, Rank> extents{};
  std::array<index, Rank> strides{};
  extents.fill(1);
  for (std::size_t axis = 0; axis != x.rank; ++axis) {
    extents.at(Rank - x.rank + axis) = x.extent[axis];
    strides.at(Rank - x.rank + axis) = x.stride[axis];
  }
  return sluice::as_strided(buffer, extents, strides, x.offset);
}

}  // namespace test
