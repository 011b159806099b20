#pragma once

#include <sluice/reducers/portable.hpp>

namespace sluice::detail {

/// The root of a sum that is safe or 0, in a form that the compiler can vectorise.
template <int Degree, class F>
[[gnu::always_inline]] inline F root_of(F sum) {
  if constexpr (Degree == 1) return sum;
  if constexpr (Degree == 2) return math::sqrt(sum);
  // A third of the leading bits is within 6% of the cube root, and each Newton step squares that.
  using bits = typename format<F>::bits;
  constexpr int shift = 8 * sizeof(F) - 32;
  const auto third = [](F x) { return static_cast<u32>(to_bits(x) >> shift) / 3; };
  F root = from_bits<F>(bits{third(sum) + 2 * third(1)} << shift);
#pragma GCC unroll 4
  for (int step = 0; step != (sizeof(F) == 4 ? 3 : 4); ++step)
    root -= (root - sum / (root * root)) * (F{1} / 3);
  return sum == 0 ? 0 : root;
}

}  // namespace sluice::detail
