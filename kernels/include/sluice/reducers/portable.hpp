// Arithmetic for code that runs on the host and in kernels. Like every header that a kernel uses,
// it includes no standard header.
#pragma once

#include <sluice/arrays/half_bits.hpp>

#ifdef __CUDA_ARCH__
#define SLUICE_LIBM(function) ::function
#define SLUICE_UNROLL _Pragma("unroll")
#define SLUICE_KEEP_LOOP _Pragma("unroll 1")
#else
#define SLUICE_LIBM(function) __builtin_##function
#define SLUICE_UNROLL
#define SLUICE_KEEP_LOOP
#endif

namespace sluice::detail {

using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

/// The few type traits that these headers need.
template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <bool First, class A, class B>
struct choice_of {
  using type = B;
};
template <class A, class B>
struct choice_of<true, A, B> {
  using type = A;
};
template <bool First, class A, class B>
using if_else = typename choice_of<First, A, B>::type;

/// && and ||, without the branch that they may cost.
SLUICE_PORTABLE bool both_hold(bool a, bool b) {
  return (static_cast<int>(a) & static_cast<int>(b)) != 0;
}
SLUICE_PORTABLE bool either_holds(bool a, bool b) {
  return (static_cast<int>(a) | static_cast<int>(b)) != 0;
}

namespace math {

SLUICE_PORTABLE float abs(float x) { return SLUICE_LIBM(fabsf)(x); }
SLUICE_PORTABLE double abs(double x) { return SLUICE_LIBM(fabs)(x); }
SLUICE_PORTABLE float sqrt(float x) { return SLUICE_LIBM(sqrtf)(x); }
SLUICE_PORTABLE double sqrt(double x) { return SLUICE_LIBM(sqrt)(x); }
SLUICE_PORTABLE float fma(float a, float b, float c) { return SLUICE_LIBM(fmaf)(a, b, c); }
SLUICE_PORTABLE double fma(double a, double b, double c) { return SLUICE_LIBM(fma)(a, b, c); }
SLUICE_PORTABLE float rint(float x) { return SLUICE_LIBM(rintf)(x); }
SLUICE_PORTABLE double rint(double x) { return SLUICE_LIBM(rint)(x); }
SLUICE_PORTABLE double exp2(double x) { return SLUICE_LIBM(exp2)(x); }
SLUICE_PORTABLE float cbrt(float x) { return SLUICE_LIBM(cbrtf)(x); }
SLUICE_PORTABLE double cbrt(double x) { return SLUICE_LIBM(cbrt)(x); }
SLUICE_PORTABLE double ldexp(double x, int n) { return SLUICE_LIBM(ldexp)(x, n); }

/// For x in [1/2, 2], where the hardware's absolute error is at most 2^-22.
SLUICE_PORTABLE float log2_near_one(float x) {
#ifdef __CUDA_ARCH__
  asm("lg2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return __builtin_log2f(x);
#endif
}
SLUICE_PORTABLE double log2_near_one(double x) { return SLUICE_LIBM(log2)(x); }

/// 2^x, or possibly zero where that is subnormal.
SLUICE_PORTABLE float exp2_normal(float x) {
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return __builtin_exp2f(x);
#endif
}
SLUICE_PORTABLE double exp2_normal(double x) { return exp2(x); }

template <class T>
SLUICE_PORTABLE T max(T a, T b) {
  return a < b ? b : a;
}
template <class T>
SLUICE_PORTABLE T min(T a, T b) {
  return b < a ? b : a;
}

}  // namespace math

template <class F>
struct format;

template <>
struct format<float> {
  using bits = u32;
  static constexpr int mantissa = 23;
  static constexpr int bias = 127;
  static constexpr float epsilon = 0x1p-23F;
  static constexpr float smallest_normal = 0x1p-126F;
  static constexpr float largest = 0x1.fffffep127F;
  static constexpr bits infinity_bits = 0x7f800000U;
};

template <>
struct format<double> {
  using bits = u64;
  static constexpr int mantissa = 52;
  static constexpr int bias = 1023;
  static constexpr double epsilon = 0x1p-52;
  static constexpr double smallest_normal = 0x1p-1022;
  static constexpr double largest = 0x1.fffffffffffffp1023;
  static constexpr bits infinity_bits = 0x7ff0000000000000ULL;
};

template <class F>
SLUICE_PORTABLE typename format<F>::bits to_bits(F x) {
  return __builtin_bit_cast(typename format<F>::bits, x);
}
template <class F>
SLUICE_PORTABLE F from_bits(typename format<F>::bits bits) {
  return __builtin_bit_cast(F, bits);
}

template <class F>
SLUICE_PORTABLE F infinity() {
  return from_bits<F>(format<F>::infinity_bits);
}

template <class F>
SLUICE_PORTABLE F not_a_number() {
  return from_bits<F>(format<F>::infinity_bits | format<F>::infinity_bits >> 1U);
}

/// 2^n, for n in the range of normal numbers.
template <class F>
SLUICE_PORTABLE F power_of_two(int n) {
  using bits = typename format<F>::bits;
  return from_bits<F>(static_cast<bits>(n + format<F>::bias) << format<F>::mantissa);
}

/// floor(log2(x)) for a normal x > 0; one below the normal range for zero and subnormals.
template <class F>
SLUICE_PORTABLE int exponent_of(F x) {
  return static_cast<int>(to_bits(x) >> format<F>::mantissa) - format<F>::bias;
}

/// x * 2^n rounded to F. A value that passes F's largest by no more than the rounding errors of a
/// reduction, magnified by `sensitivity`, becomes the largest, because the true result may well
/// fit.
template <class F>
SLUICE_PORTABLE F scale_to(double x, int n, double sensitivity = 1) {
  const auto rounded = static_cast<F>(n == 0 ? x : math::ldexp(x, n));
  if (!(rounded > format<F>::largest)) return rounded;
  const double lowered = math::ldexp(x * (1 - 8 * sensitivity * double{format<F>::epsilon}), n);
  return lowered <= double{format<F>::largest} ? format<F>::largest : rounded;
}

}  // namespace sluice::detail
