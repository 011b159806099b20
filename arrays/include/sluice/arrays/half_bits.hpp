// Bit patterns of the 16-bit floating-point types. Kernels use this too, so it includes nothing.
#pragma once

#ifdef __CUDACC__
#define SLUICE_PORTABLE __host__ __device__ __forceinline__
#else
#define SLUICE_PORTABLE inline
#endif

namespace sluice::detail {

/// The low 16 bits of `bits` as a float16, exactly.
SLUICE_PORTABLE constexpr float widen_float16(unsigned bits) noexcept {
  const unsigned magnitude = (bits & 0x7fffU) << 13U;
  const unsigned sign = (bits & 0x8000U) << 16U;
  // Multiplying moves the exponent's bias from 15 to 127, and normalises a subnormal.
  return magnitude >= 0x0f800000U ? __builtin_bit_cast(float, sign | magnitude | 0x7f800000U)
                                  : __builtin_bit_cast(float, sign | magnitude) * 0x1p112F;
}

/// The low 16 bits of `bits` as a bfloat16, exactly.
SLUICE_PORTABLE constexpr float widen_bfloat16(unsigned bits) noexcept {
  return __builtin_bit_cast(float, bits << 16U);
}

/// `bits >> count`, rounded to nearest, ties to even.
SLUICE_PORTABLE constexpr unsigned shift_to_nearest(unsigned bits, unsigned count) noexcept {
  return (bits + (1U << (count - 1)) - 1 + ((bits >> count) & 1U)) >> count;
}

/// A float from which a second rounding, to half precision, gives what one rounding would have.
template <class Number>
SLUICE_PORTABLE constexpr float round_to_odd(Number x) noexcept {
  const auto nearest = static_cast<float>(x);
  const auto bits = __builtin_bit_cast(unsigned, nearest);
  if constexpr (requires { x % 2; }) {
    const bool is_negative = nearest < 0;
    const auto word = static_cast<unsigned long long>(x);
    const unsigned long long magnitude = is_negative ? 0 - word : word;
    const unsigned field = bits >> 23U & 0xffU;
    const unsigned long long last = 1ULL << (field > 150 ? field - 150 : 0);
    const unsigned long long dropped = magnitude & (last - 1);
    const auto kept = static_cast<float>((magnitude - dropped) | (dropped != 0 ? last : 0));
    return is_negative ? -kept : kept;
  } else {
    const Number back = nearest;
    const bool rounded_out = x > 0 ? back > x : back < x;
    return back == x ? nearest : __builtin_bit_cast(float, (bits - (rounded_out ? 1 : 0)) | 1U);
  }
}

/// The nearest float16, ties to even.
SLUICE_PORTABLE constexpr unsigned short narrow_to_float16(float value) noexcept {
  const auto wide = __builtin_bit_cast(unsigned, value);
  const unsigned magnitude = wide & 0x7fffffffU;
  unsigned narrow = 0;
  if (magnitude > 0x7f800000U) {
    narrow = 0x7e00;
  } else if (magnitude >= 0x47800000U) {  // 2^16 and above
    narrow = 0x7c00;
  } else if (magnitude >= 0x38800000U) {  // 2^-14 and above: normal
    narrow = shift_to_nearest(magnitude - ((127U - 15U) << 23U), 13);
  } else if (magnitude >= 0x33000000U) {  // 2^-25 and above: subnormal
    narrow = shift_to_nearest((magnitude & 0x7fffffU) | 0x800000U, 126 - (magnitude >> 23U));
  }
  return static_cast<unsigned short>(((wide >> 16U) & 0x8000U) | narrow);
}

/// The nearest bfloat16, ties to even.
SLUICE_PORTABLE constexpr unsigned short narrow_to_bfloat16(float value) noexcept {
  const auto wide = __builtin_bit_cast(unsigned, value);
  const bool is_nan = (wide & 0x7fffffffU) > 0x7f800000U;
  return static_cast<unsigned short>(is_nan ? (wide >> 16U) | 0x40U : shift_to_nearest(wide, 16));
}

}  // namespace sluice::detail
