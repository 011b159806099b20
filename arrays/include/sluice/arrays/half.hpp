#pragma once

#include <cstdint>
#include <sluice/arrays/half_bits.hpp>

namespace sluice {

/// IEEE binary16. Conversion from float rounds to nearest, ties to even.
struct float16 {
  std::uint16_t bits;

  float16() = default;
  constexpr float16(float value) noexcept : bits(detail::narrow_to_float16(value)) {}
  constexpr operator float() const noexcept { return detail::widen_float16(bits); }
};

/// The upper half of a float. Conversion from float rounds to nearest, ties to even.
struct bfloat16 {
  std::uint16_t bits;

  bfloat16() = default;
  constexpr bfloat16(float value) noexcept : bits(detail::narrow_to_bfloat16(value)) {}
  constexpr operator float() const noexcept { return detail::widen_bfloat16(bits); }
};

}  // namespace sluice
