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
};
template <class F>
struct value_traits<complex_pair<F>> {
  using real = F;
  static constexpr int parts = 2;
};
template <class Value>
struct value_traits<operand_pair<Value>> : value_traits<Value> {};

template <class Value>
using real_of = typename value_traits<Value>::real;

template <class Value>
inline constexpr bool is_complex_value = value_traits<Value>::parts == 2;

template <class Value>
inline constexpr bool is_word =
    !is_single<real_of<Value>> && !is_same<scalar_of<real_of<Value>>, double>;

template <class Word>
inline constexpr scalar_of<Word> top_bit =
    static_cast<scalar_of<Word>>(scalar_of<Word>{1} << (8 * sizeof(scalar_of<Word>) - 1));

template <class Word>
inline constexpr scalar_of<Word> all_ones = static_cast<scalar_of<Word>>(~u64{0});

/// All ones if the condition holds.
template <class Word, class Condition>
SLUICE_LANEWISE Word mask_if(Condition condition) {
  if constexpr (custom_number<Condition>) {
    return math::select(condition, Word(all_ones<Word>), Word(0));
  } else {
    using word = scalar_of<Word>;
    return Word(static_cast<word>(word{0} - static_cast<word>(condition)));
  }
}

/// All ones if the top bit of a word of 32 or 64 bits is set.
template <class Word>
SLUICE_LANEWISE Word sign_mask(Word x) {
  using signed_word = like<Word, if_else<sizeof(scalar_of<Word>) == 4, int, i64>>;
  return static_cast<Word>(static_cast<signed_word>(x) >> (8 * int{sizeof(scalar_of<Word>)} - 1));
}

/// -x where the mask is all ones.
template <class Word>
SLUICE_LANEWISE Word negate_where(Word mask, Word x) {
  return static_cast<Word>((x ^ mask) - mask);
}

/// Reads a word as a signed or an unsigned integer, which is decided at run time.
template <class Word>
struct signedness {
  Word sign_bit;  // zero if unsigned

  SLUICE_PORTABLE explicit signedness(bool is_signed)
      : sign_bit(is_signed ? top_bit<Word> : scalar_of<Word>{0}) {}

  template <class Wide>
  [[nodiscard]] SLUICE_PORTABLE Wide widen(Word x) const {
    if constexpr (is_same<Word, Wide>) {
      return x;
    } else {
      return static_cast<Wide>(static_cast<Word>(x ^ sign_bit)) - static_cast<Wide>(sign_bit);
    }
  }
  template <class X>
  [[nodiscard]] SLUICE_LANEWISE X magnitude(X x) const {
    return negate_where(mask_if<X>((x & X(sign_bit)) != X(0)), x);
  }
};

template <class F>
SLUICE_LANEWISE complex_pair<F> operator+(complex_pair<F> a, complex_pair<F> b) {
  return {a.re + b.re, a.im + b.im};
}
template <class F>
SLUICE_LANEWISE complex_pair<F> operator-(complex_pair<F> a, complex_pair<F> b) {
  return {a.re - b.re, a.im - b.im};
}
template <class F>
SLUICE_LANEWISE complex_pair<F> operator*(complex_pair<F> a, complex_pair<F> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}
template <class F>
SLUICE_LANEWISE complex_pair<F> operator*(complex_pair<F> z, F factor) {
  return {z.re * factor, z.im * factor};
}

/// Converts a real value, or each part of a complex one, to F.
template <class F, class From>
SLUICE_LANEWISE F with_parts(From x) {
  return static_cast<F>(x);
}
template <class F, class From>
SLUICE_LANEWISE complex_pair<F> with_parts(complex_pair<From> z) {
  return {static_cast<F>(z.re), static_cast<F>(z.im)};
}

/// A value that is real or complex as Value is, and has parts of type F.
template <class Value, class F>
using with_parts_t = if_else<is_complex_value<Value>, complex_pair<F>, F>;

template <class Value>
SLUICE_LANEWISE Value from_real(scalar_of<real_of<Value>> x) {
  if constexpr (is_complex_value<Value>) {
    return {real_of<Value>(x), real_of<Value>(0)};
  } else {
    return Value(x);
  }
}

template <class F>
SLUICE_LANEWISE F conjugate(F x) {
  return x;
}
template <class F>
SLUICE_LANEWISE complex_pair<F> conjugate(complex_pair<F> z) {
  return {z.re, -z.im};
}

/// The larger of two magnitudes, or NaN if either is. Their bits are in that order.
template <class F>
SLUICE_LANEWISE F larger_magnitude(F a, F b) {
  using word = like<F, if_else<is_single<F>, int, i64>>;
  const word larger = math::max(static_cast<word>(to_bits(a)), static_cast<word>(to_bits(b)));
  return from_bits<F>(static_cast<bits_of<F>>(larger));
}

/// The larger part's magnitude. It is zero, infinite or NaN exactly when the modulus is.
template <class F>
SLUICE_LANEWISE F largest_part(F x) {
  return math::abs(x);
}
template <class F>
SLUICE_LANEWISE F largest_part(complex_pair<F> z) {
  const F re = math::abs(z.re);
  const F im = math::abs(z.im);
  const F infinite = infinity<F>();
  return math::select(either_holds(re == infinite, im == infinite), infinite,
                      larger_magnitude(re, im));
}

/// The same, where a part that is infinite or NaN counts as zero.
template <class F>
SLUICE_LANEWISE F largest_finite_part(F x) {
  return math::select(is_in_range(math::abs(x)), math::abs(x), F(0));
}
template <class F>
SLUICE_LANEWISE F largest_finite_part(complex_pair<F> z) {
  return math::max(largest_finite_part(z.re), largest_finite_part(z.im));
}

/// |re| + |im|
template <class F>
SLUICE_LANEWISE F sum_of_parts(F x) {
  return math::abs(x);
}
template <class F>
SLUICE_LANEWISE F sum_of_parts(complex_pair<F> z) {
  return math::abs(z.re) + math::abs(z.im);
}

template <class F>
SLUICE_LANEWISE F squared_modulus(complex_pair<F> z) {
  return math::multiply_add(z.re, z.re, z.im * z.im);
}

/// sum + |x|^2
template <class F>
SLUICE_LANEWISE F add_square(F sum, F x) {
  return math::multiply_add(x, x, sum);
}
template <class F>
SLUICE_LANEWISE F add_square(F sum, complex_pair<F> z) {
  return sum + squared_modulus(z);
}

/// Parts beyond 2^+-limit are scaled by 2^-+shift, after which their squares are normal numbers.
template <class F>
struct modulus_scaling {
  using integer = like<F, int>;
  static constexpr int limit = is_single<F> ? 50 : 450;
  static constexpr int shift = is_single<F> ? 100 : 700;

  /// The power of two that was taken out of a number whose larger part is `largest`.
  SLUICE_PORTABLE static integer exponent_for(F largest) {
    return math::select(
        largest > power_of_two<F>(limit), integer(shift),
        math::select(largest < power_of_two<F>(-limit), integer(-shift), integer(0)));
  }
};

/// A modulus as scaled * 2^exponent, where `scaled` is not subnormal.
template <class F>
struct split_modulus {
  F scaled;
  like<F, int> exponent;

  SLUICE_PORTABLE explicit split_modulus(complex_pair<F> z) {
    const F largest = largest_part(z);
    exponent = modulus_scaling<F>::exponent_for(largest);
    const F root = math::sqrt(squared_modulus(z * power_of_two<F>(-exponent)));
    scaled = math::select(is_in_range(largest), root, largest);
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
