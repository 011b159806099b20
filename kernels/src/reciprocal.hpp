// Kernels divide by an extent with a multiplication and a shift.
#pragma once

#include <bit>
#include <cstdint>

namespace sluice::detail {

/// n / value = (high half of 2 n * multiplier) >> shift, for n with its top bit clear.
template <class Unsigned>
struct reciprocal {
  Unsigned multiplier;
  unsigned shift;
};

template <class Unsigned>
constexpr reciprocal<Unsigned> reciprocal_of(std::uint64_t value) noexcept {
  if (value <= 1) return {Unsigned{1} << (8 * sizeof(Unsigned) - 1), 0};
  const auto shift = static_cast<unsigned>(std::bit_width(value - 1));
  const __uint128_t power = __uint128_t{1} << (8 * sizeof(Unsigned) - 1 + shift);
  return {static_cast<Unsigned>((power + value - 1) / value), shift};
}

}  // namespace sluice::detail
