// What reducers are fed: float, double, a complex pair of them, or an integer's bits in an unsigned
// word.
#pragma once

#include <sluice/reducers/portable.hpp>

namespace sluice::detail {

template <class F>
struct complex_pair {
  F re;
  F im;
};

/// An element of each of two arrays.
template <class Value>
struct operand_pair {
  Value x;
  Value y;
};

template <class Value>
struct value_traits {
  using real = Value;
  static constexpr int parts = 1;
  SLUICE_PORTABLE static Value filled_with(real x) { return x; }
};
template <class F>
struct value_traits<complex_pair<F>> {
  using real = F;
  static constexpr int parts = 2;
  SLUICE_PORTABLE static complex_pair<F> filled_with(F x) { return {x, x}; }
};

template <class Value>
using real_of = typename value_traits<Value>::real;

template <class Value>
inline constexpr bool is_complex_value = value_traits<Value>::parts == 2;

template <class Value>
inline constexpr bool is_word = !is_same<real_of<Value>, float> && !is_same<real_of<Value>, double>;

template <class Word>
inline constexpr Word top_bit = static_cast<Word>(Word{1} << (8 * sizeof(Word) - 1));

/// All ones if the condition holds.
template <class Word>
SLUICE_PORTABLE Word mask_if(bool condition) {
  return static_cast<Word>(Word{0} - static_cast<Word>(condition));
}

/// -x where the mask is all ones.
template <class Word>
SLUICE_PORTABLE Word negate_where(Word mask, Word x) {
  return static_cast<Word>((x ^ mask) - mask);
}

template <class F>
SLUICE_PORTABLE complex_pair<F> operator+(complex_pair<F> a, complex_pair<F> b) {
  return {a.re + b.re, a.im + b.im};
}
template <class F>
SLUICE_PORTABLE complex_pair<F> operator*(complex_pair<F> a, complex_pair<F> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
template <class F>
SLUICE_PORTABLE complex_pair<F> operator*(complex_pair<F> z, F factor) {
  return {z.re * factor, z.im * factor};
}

template <class F>
SLUICE_PORTABLE F conjugate(F x) {
  return x;
}
template <class F>
SLUICE_PORTABLE complex_pair<F> conjugate(complex_pair<F> z) {
  return {z.re, -z.im};
}

/// The larger of two magnitudes, or NaN if either is.
template <class F>
SLUICE_PORTABLE F larger_magnitude(F a, F b) {
  return from_bits<F>(math::max(to_bits(a), to_bits(b)));
}

/// The larger part's magnitude. It is zero, infinite or NaN exactly when the modulus is.
template <class F>
SLUICE_PORTABLE F largest_part(F x) {
  return math::abs(x);
}
template <class F>
SLUICE_PORTABLE F largest_part(complex_pair<F> z) {
  const F re = math::abs(z.re);
  const F im = math::abs(z.im);
  return re == infinity<F>() || im == infinity<F>() ? infinity<F>() : larger_magnitude(re, im);
}

template <class F>
SLUICE_PORTABLE F squared_modulus(complex_pair<F> z, F scale) {
  const F re = z.re * scale;
  const F im = z.im * scale;
  return re * re + im * im;
}

/// Parts beyond 2^+-limit are scaled by 2^-+shift, after which their squares are normal numbers.
template <class F>
struct modulus_scaling {
  static constexpr int limit = sizeof(F) == 4 ? 50 : 450;
  static constexpr int shift = sizeof(F) == 4 ? 100 : 700;

  /// The power of two that was taken out of a number whose larger part is `largest`.
  SLUICE_PORTABLE static int exponent_for(F largest) {
    if (largest > power_of_two<F>(limit)) return shift;
    return largest < power_of_two<F>(-limit) ? -shift : 0;
  }
};

/// A modulus as scaled * 2^exponent, where `scaled` is not subnormal.
template <class F>
struct split_modulus {
  F scaled;
  int exponent;

  SLUICE_PORTABLE explicit split_modulus(complex_pair<F> z) {
    const F largest = largest_part(z);
    exponent = modulus_scaling<F>::exponent_for(largest);
    const F root = math::sqrt(squared_modulus(z, power_of_two<F>(-exponent)));
    scaled = largest <= format<F>::largest ? root : largest;
  }

  [[nodiscard]] SLUICE_PORTABLE F rounded() const { return scaled * power_of_two<F>(exponent); }
};

template <class F>
SLUICE_PORTABLE F modulus(F x) {
  return math::abs(x);
}
template <class F>
SLUICE_PORTABLE F modulus(complex_pair<F> z) {
  return split_modulus<F>(z).rounded();
}

}  // namespace sluice::detail
