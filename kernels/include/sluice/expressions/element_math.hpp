// The arithmetic of expressions, on each type that values are carried in. Integers wrap, and
// nothing here is undefined for any input. Kernels use this too, so it includes no standard header.
#pragma once

#include <sluice/reducers/values.hpp>

namespace sluice::detail {

template <class F>
SLUICE_PORTABLE bool operator==(complex_pair<F> a, complex_pair<F> b) {
  return a.re == b.re && a.im == b.im;
}

namespace math {

#define SLUICE_FROM_LIBM(name)                                            \
  SLUICE_PORTABLE float name(float x) { return SLUICE_LIBM(name##f)(x); } \
  SLUICE_PORTABLE double name(double x) { return SLUICE_LIBM(name)(x); }
SLUICE_FROM_LIBM(exp)
SLUICE_FROM_LIBM(expm1)
SLUICE_FROM_LIBM(log)
SLUICE_FROM_LIBM(log1p)
SLUICE_FROM_LIBM(sin)
SLUICE_FROM_LIBM(cos)
SLUICE_FROM_LIBM(tan)
SLUICE_FROM_LIBM(asin)
SLUICE_FROM_LIBM(acos)
SLUICE_FROM_LIBM(atan)
SLUICE_FROM_LIBM(sinh)
SLUICE_FROM_LIBM(cosh)
SLUICE_FROM_LIBM(tanh)
#undef SLUICE_FROM_LIBM

SLUICE_PORTABLE float pow(float x, float y) { return SLUICE_LIBM(powf)(x, y); }
SLUICE_PORTABLE double pow(double x, double y) { return SLUICE_LIBM(pow)(x, y); }
SLUICE_PORTABLE float atan2(float y, float x) { return SLUICE_LIBM(atan2f)(y, x); }
SLUICE_PORTABLE double atan2(double y, double x) { return SLUICE_LIBM(atan2)(y, x); }

using detail::conjugate;

template <class T>
SLUICE_PORTABLE bool equal(T a, T b) {
  return a == b;
}

template <class T>
inline constexpr bool is_signed_word = is_same<T, int> || is_same<T, i64>;

/// The type in which T's arithmetic wraps.
template <class T>
using wrapping = if_else<is_same<T, int>, u32, if_else<is_same<T, i64>, u64, T>>;

template <class T>
SLUICE_PORTABLE T plus(T a, T b) {
  return static_cast<T>(static_cast<wrapping<T>>(a) + static_cast<wrapping<T>>(b));
}
template <class T>
SLUICE_PORTABLE T times(T a, T b) {
  return static_cast<T>(static_cast<wrapping<T>>(a) * static_cast<wrapping<T>>(b));
}
/// A real factor scales each part, so an infinite part does not make the other NaN.
template <class F>
SLUICE_PORTABLE complex_pair<F> times(complex_pair<F> a, complex_pair<F> b) {
  return b.im == 0 ? a * b.re : a.im == 0 ? b * a.re : a * b;
}
template <class T>
SLUICE_PORTABLE T negative(T a) {
  if constexpr (is_complex_value<T>) {
    return {-a.re, -a.im};
  } else if constexpr (is_word<T>) {
    return static_cast<T>(wrapping<T>{0} - static_cast<wrapping<T>>(a));
  } else {
    return -a;
  }
}

/// Integers round toward zero, and a division by zero gives 0.
template <class T>
SLUICE_PORTABLE T quotient(T a, T b) {
  if constexpr (is_word<T>) {
    if (b == 0) return 0;
    if constexpr (is_signed_word<T>) {
      if (b == -1) return negative(a);
    }
  }
  return a / b;
}

/// Smith's method, which squares neither part.
template <class F>
SLUICE_PORTABLE complex_pair<F> quotient(complex_pair<F> a, complex_pair<F> b) {
  if (b.im == 0) return {a.re / b.re, a.im / b.re};
  if (max(largest_part(a), largest_part(b)) > format<F>::largest / 2) {
    a = a * F{0.5};
    b = b * F{0.5};
  }
  if (abs(b.re) < abs(b.im)) {
    a = {a.im, -a.re};
    b = {b.im, -b.re};
  }
  const F ratio = b.im / b.re;
  const F size = b.re + b.im * ratio;
  return {(a.re + a.im * ratio) / size, (a.im - a.re * ratio) / size};
}

template <class T>
SLUICE_PORTABLE auto magnitude(T a) {
  if constexpr (is_signed_word<T>) {
    return a < 0 ? negative(a) : a;
  } else if constexpr (is_word<T>) {
    return a;
  } else {
    return modulus(a);
  }
}

template <class T>
SLUICE_PORTABLE real_of<T> real_part(T a) {
  if constexpr (is_complex_value<T>) {
    return a.re;
  } else {
    return a;
  }
}
template <class T>
SLUICE_PORTABLE real_of<T> imaginary_part(T a) {
  if constexpr (is_complex_value<T>) {
    return a.im;
  } else {
    return 0;
  }
}

template <class T>
SLUICE_PORTABLE bool is_nan(T a) {
  if constexpr (is_complex_value<T>) {
    return is_nan(a.re) || is_nan(a.im);
  } else if constexpr (is_word<T>) {
    return false;
  } else {
    return !(abs(a) <= infinity<T>());
  }
}
template <class T>
SLUICE_PORTABLE bool is_finite(T a) {
  if constexpr (is_word<T>) {
    return true;
  } else {
    return largest_part(a) < infinity<real_of<T>>();
  }
}

template <class F>
SLUICE_PORTABLE complex_pair<F> exp(complex_pair<F> z) {
  if (z.im == 0) return {exp(z.re), z.im};
  const F root = exp(z.re / 2);  // the parts may fit where the modulus does not
  return {root * cos(z.im) * root, root * sin(z.im) * root};
}
template <class F>
SLUICE_PORTABLE complex_pair<F> log(complex_pair<F> z) {
  const F large = largest_part(z);
  const F small = min(abs(z.re), abs(z.im));
  const F scale = large > format<F>::largest / 2 ? F{0.5} : F{1};
  const bool near_one = large > F{0.5} && large < 2;
  return {near_one ? log1p((large - 1) * (large + 1) + small * small) / 2
                   : log(modulus(z * scale)) - log(scale),
          atan2(z.im, z.re)};
}
template <class F>
SLUICE_PORTABLE complex_pair<F> sqrt(complex_pair<F> z) {
  if (z.re == 0 && z.im == 0) return {0, z.im};
  if (abs(z.im) == infinity<F>()) return {infinity<F>(), z.im};
  const F scale = largest_part(z) > 1 ? F{0.25} : F{16};
  const F root = sqrt((abs(z.re * scale) + modulus(z * scale)) / 2) / sqrt(scale);
  const F other = abs(z.im) / (2 * root);
  const F im = z.re >= 0 ? other : root;
  return {z.re >= 0 ? root : other, to_bits(z.im) == to_bits(abs(z.im)) ? im : -im};
}

template <class F>
SLUICE_PORTABLE F logistic(F x) {
  const F small = exp(-abs(x));
  return (x < 0 ? small : F{1}) / (1 + small);
}

/// To a bool, which is carried as a byte, it is a test for zero. To an integer, a fraction is
/// dropped, what does not fit saturates, and NaN is 0.
template <class To, class From>
SLUICE_PORTABLE To convert(From x) {
  if constexpr (is_same<To, unsigned char>) {
    return static_cast<To>(!(x == From{}));
  } else if constexpr (is_complex_value<To>) {
    return {static_cast<real_of<To>>(real_part(x)), static_cast<real_of<To>>(imaginary_part(x))};
  } else if constexpr (is_word<To> && !is_word<From>) {
    constexpr auto lowest = static_cast<To>(is_signed_word<To> ? top_bit<wrapping<To>> : 0);
    constexpr auto highest = static_cast<To>(~lowest);
    if (x >= static_cast<From>(highest)) return highest;
    return x > static_cast<From>(lowest) ? static_cast<To>(x) : x < 0 ? lowest : 0;
  } else {
    return static_cast<To>(x);
  }
}

/// A float from which a second rounding, to half precision, gives what one rounding would have.
SLUICE_PORTABLE float round_to_odd(double x) {
  const auto nearest = static_cast<float>(x);
  const u32 toward_zero = to_bits(nearest) - static_cast<u32>(abs(double{nearest}) > abs(x));
  return double{nearest} == x ? nearest : from_bits<float>(toward_zero | 1U);
}

/// The nearest value that an element of Bits bits can hold. An integer wraps unless it Saturates.
/// For a float, Bits is the mantissa's.
template <int Bits, bool Saturates, class T>
SLUICE_PORTABLE T narrow(T x) {
  if constexpr (is_same<T, float>) {
    return Bits == 10 ? widen_float16(narrow_to_float16(x)) : widen_bfloat16(narrow_to_bfloat16(x));
  } else {
    constexpr T lowest = is_signed_word<T> ? static_cast<T>(-(1 << (Bits - 1))) : 0;
    constexpr T mask = (1 << Bits) - 1;
    if constexpr (Saturates) return max<T>(lowest, min<T>(lowest + mask, x));
    return (plus(x, negative(lowest)) & mask) + lowest;
  }
}

}  // namespace math
}  // namespace sluice::detail
