#include "support/layouts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace test {

layout make_layout(const std::vector<index>& extents, const std::vector<index>& strides,
                   index offset) {
  layout x(extents, strides);
  x.offset = offset;
  return x;
}

std::vector<index> offsets_of(const layout& x) {
  std::vector<index> offsets{x.offset};
  for (std::size_t axis = 0; axis != x.rank; ++axis) {
    std::vector<index> finer;
    for (const index offset : offsets) {
      for (index i = 0; i != x.extent[axis]; ++i) finer.push_back(offset + i * x.stride[axis]);
    }
    offsets = std::move(finer);
  }
  return offsets;
}

index buffer_length(const layout& x) {
  index last = x.offset;
  for (std::size_t axis = 0; axis != x.rank; ++axis) {
    last += std::max<index>(0, (x.extent[axis] - 1) * x.stride[axis]);
  }
  return last + 1;
}

namespace {

template <class T>
void shuffle(generator& random, std::vector<T>& items) {
  for (std::size_t i = items.size(); i > 1; --i) {
    const index other = random.between(0, static_cast<index>(i) - 1);
    std::swap(items[i - 1], items[static_cast<std::size_t>(other)]);
  }
}

}  // namespace

std::vector<index> random_extents(generator& random, std::size_t rank, index size) {
  std::vector<index> extents;
  for (std::size_t left = rank; left != 0; --left) {
    const double even = std::pow(static_cast<double>(size), 1 / static_cast<double>(left));
    const index extent =
        left == 1 ? size : random.between(1, std::min(size, static_cast<index>(2 * even)));
    extents.push_back(extent);
    size /= extent;
  }
  shuffle(random, extents);
  return extents;
}

layout random_layout(generator& random, const std::vector<index>& extents, bool may_overlap) {
  layout x(extents, extents);
  std::vector<std::size_t> fastest_first(x.rank);
  std::iota(fastest_first.rbegin(), fastest_first.rend(), 0);
  if (random.one_in(2)) shuffle(random, fastest_first);
  x.offset = random.between(0, 16);
  auto step = random.pick<index>({1, 1, 1, 1, 1, 2, 3, 4, 7});
  for (const std::size_t axis : fastest_first) {
    index stride = step;
    step *= x.extent[axis] + (random.one_in(3) ? random.between(1, 3) : 0);
    if (may_overlap && random.one_in(8)) stride = random.between(0, 3);
    if (random.one_in(4)) {
      x.offset += (x.extent[axis] - 1) * stride;
      stride = -stride;
    }
    x.stride[axis] = stride;
  }
  return x;
}

std::string to_string(const layout& x) {
  return sluice::detail::concat(
      {"extents ", x.extents(), ", strides ", x.strides(), ", offset ", x.offset});
}

}  // namespace test
