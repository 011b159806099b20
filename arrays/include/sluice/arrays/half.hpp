#pragma once

#include <concepts>
#include <cstdint>
#include <sluice/arrays/half_bits.hpp>

namespace sluice {
namespace detail {

template <class T>
concept more_precise_than_float =
    std::integral<T> || (std::floating_point<T> && sizeof(T) > sizeof(float));

}  // namespace detail

/// IEEE binary16. A conversion to it rounds once, to nearest, ties to even.
struct float16 {
  std::uint16_t bits;

  float16() = default;
  constexpr float16(float value) noexcept : bits(detail::narrow_to_float16(value)) {}
  template <detail::more_precise_than_float T>
  constexpr float16(T value) noexcept : float16(detail::round_to_odd(value)) {}
  constexpr operator float() const noexcept { return detail::widen_float16(bits); }
};

/// The upper half of a float. A conversion to it rounds once, to nearest, ties to even.
struct bfloat16 {
  std::uint16_t bits;

  bfloat16() = default;
  constexpr bfloat16(float value) noexcept : bits(detail::narrow_to_bfloat16(value)) {}
  template <detail::more_precise_than_float T>
  constexpr bfloat16(T value) noexcept : bfloat16(detail::round_to_odd(value)) {}
  constexpr operator float() const noexcept { return detail::widen_bfloat16(bits); }
};

}  // namespace sluice
