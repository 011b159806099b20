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

}  // namespace sluice::detail
