#pragma once

#include <sluice/reducers/portable.hpp>

namespace sluice::detail {

/// The root of a sum that is safe or 0, in a form that the compiler can vectorise.
template <int Degree, class F>
[[gnu::always_inline]] inline F root_of(F sum) {
  if constexpr (Degree == 1) return sum;
  if constexpr (Degree == 2) return math::sqrt(sum);
  // A third of the leading bits is within 6% of the cube root, and each step of Halley's method
  // cubes that. Cubes are quartered, so that none overflows.
  using bits = typename format<F>::bits;
  constexpr int shift = 8 * sizeof(F) - 32;
  const auto third = [](F x) { return static_cast<u32>(to_bits(x) >> shift) / 3; };
  const F cube = sum == 0 ? 1 : sum;
  const F wanted = cube / 4;
  F root = from_bits<F>(bits{third(cube) + 2 * third(1)} << shift);
#pragma GCC unroll 3
  for (int step = 0; step != (sizeof(F) == 4 ? 2 : 3); ++step) {
    const F reached = (root * root) * (root / 4);
    root += root * ((wanted - reached) / (2 * reached + wanted));
  }
  return sum == 0 ? 0 : root;
}

}  // namespace sluice::detail
