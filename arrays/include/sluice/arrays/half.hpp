#pragma once

#include <bit>
#include <cstdint>
#include <sluice/arrays/half_bits.hpp>

namespace sluice {

/// IEEE binary16. Conversion from float rounds to nearest, ties to even.
struct float16 {
  std::uint16_t bits;

  float16() = default;
  constexpr float16(float value) noexcept : bits(round(std::bit_cast<std::uint32_t>(value))) {}
  constexpr operator float() const noexcept { return detail::widen_float16(bits); }

 private:
  static constexpr std::uint16_t round(std::uint32_t wide) noexcept {
    const std::uint32_t magnitude = wide & 0x7fffffffU;
    std::uint32_t narrow = 0;
    if (magnitude > 0x7f800000U) {
      narrow = 0x7e00;
    } else if (magnitude >= 0x47800000U) {  // 2^16 and above
      narrow = 0x7c00;
    } else if (magnitude >= 0x38800000U) {  // 2^-14 and above: normal
      narrow = detail::shift_to_nearest(magnitude - ((127U - 15U) << 23U), 13);
    } else if (magnitude >= 0x33000000U) {  // 2^-25 and above: subnormal
      narrow =
          detail::shift_to_nearest((magnitude & 0x7fffffU) | 0x800000U, 126 - (magnitude >> 23U));
    }
    return static_cast<std::uint16_t>(((wide >> 16U) & 0x8000U) | narrow);
  }
};

/// The upper half of a float. Conversion from float rounds to nearest, ties to even.
struct bfloat16 {
  std::uint16_t bits;

  bfloat16() = default;
  constexpr bfloat16(float value) noexcept : bits(round(std::bit_cast<std::uint32_t>(value))) {}
  constexpr operator float() const noexcept { return detail::widen_bfloat16(bits); }

 private:
  static constexpr std::uint16_t round(std::uint32_t wide) noexcept {
    const bool is_nan = (wide & 0x7fffffffU) > 0x7f800000U;
    return static_cast<std::uint16_t>(is_nan ? (wide >> 16U) | 0x40U
                                             : detail::shift_to_nearest(wide, 16));
  }
};

}  // namespace sluice
