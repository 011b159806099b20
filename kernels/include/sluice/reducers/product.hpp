// prod. Exponents are kept apart, because lanes and threads multiply in an order in which
// 1e30, 1e-30, 1e30, 1e-30 would otherwise be infinity times zero.
#pragma once

#include <sluice/reducers/outcome.hpp>

namespace sluice::detail {

/// The merge of `count` copies of a state.
template <class Reducer, class State>
SLUICE_PORTABLE State repeated(const Reducer& reducer, State once, i64 count) {
  if (count == 1) return once;
  State all = reducer.identity();
  SLUICE_KEEP_LOOP
  for (; count != 0; count /= 2) {
    if (count % 2 != 0) all = reducer.merge(all, once);
    once = reducer.merge(once, once);
  }
  return all;
}

template <class Value>
class float_product {
  using real = real_of<Value>;
  using wide = if_else<is_complex_value<Value>, complex_pair<double>, double>;

  /// mantissa * 2^exponent. Zero, infinity and NaN stay in the mantissa.
  template <class Mantissa, class Exponent>
  struct split_number {
    Mantissa mantissa;
    Exponent exponent;
  };

 public:
  using value_type = Value;
  using part = split_number<Value, if_else<sizeof(real) == 4, int, i64>>;
  using state = split_number<wide, i64>;
  static constexpr const char* name = "product";
  static constexpr bool is_heavy = true;

  SLUICE_PORTABLE static part neutral() { return {one<Value>(), 0}; }
  SLUICE_PORTABLE static part term(Value x) { return split<part>(x, 0); }
  SLUICE_PORTABLE static part join(part a, part b) {
    return split<part>(times(a.mantissa, b.mantissa), a.exponent + b.exponent);
  }
  SLUICE_PORTABLE static void settle(state& s, part p) {
    s = merge(s, {convert<wide>(p.mantissa, 0), p.exponent});
  }

  SLUICE_PORTABLE static state identity() { return {one<wide>(), 0}; }
  SLUICE_PORTABLE static state merge(state a, state b) {
    return split<state>(times(a.mantissa, b.mantissa),
                        within(a.exponent + b.exponent, i64{1} << 61U));
  }

  [[nodiscard]] SLUICE_PORTABLE outcomes<1> finish(const state& s, i64 repeats) const {
    const state all = repeated(*this, s, repeats);
    return outcome_of(convert<Value>(all.mantissa, static_cast<int>(within(all.exponent, 8192))));
  }

 private:
  template <class Number>
  SLUICE_PORTABLE static Number one() {
    if constexpr (is_complex_value<Number>) {
      return {1, 0};
    } else {
      return 1;
    }
  }

  /// An infinity times anything but zero or NaN is an infinity, though both parts may come out NaN.
  template <class Number>
  SLUICE_PORTABLE static Number times(Number a, Number b) {
    Number product = a * b;
    if constexpr (is_complex_value<Number>) {
      const auto size = largest_part(a) * largest_part(b);
      const bool is_lost =
          both_hold(size == infinity<real_of<Number>>(), !(math::abs(product.re) <= size));
      product.re = is_lost ? size : product.re;
    }
    return product;
  }

  SLUICE_PORTABLE static i64 within(i64 n, i64 limit) {
    return math::max(-limit, math::min(limit, n));
  }

  /// A subnormal's mantissa comes out small, but normal, and its products are too.
  template <class Split, class Number>
  SLUICE_PORTABLE static Split split(Number x, decltype(Split::exponent) exponent) {
    using F = real_of<Number>;
    using bits = typename format<F>::bits;
    constexpr bits highest = bits{2 * format<F>::bias - 1} << format<F>::mantissa;
    constexpr bits lowest = bits{1} << format<F>::mantissa;
    const bits field = math::max(
        +lowest, math::min(+highest, to_bits(largest_part(x)) & format<F>::infinity_bits));
    const auto taken = static_cast<decltype(exponent)>(field >> format<F>::mantissa);
    return {x * from_bits<F>(highest + lowest - field), exponent + taken - format<F>::bias};
  }

  template <class To, class From>
  SLUICE_PORTABLE static To convert(From x, int exponent) {
    if constexpr (is_complex_value<From>) {
      return {convert<real_of<To>>(x.re, exponent), convert<real_of<To>>(x.im, exponent)};
    } else {
      return static_cast<To>(exponent == 0 ? x : math::ldexp(x, exponent));
    }
  }
};

/// Modulo 2^64.
struct integer_product {
  using value_type = u64;
  using state = u64;
  using part = u64;
  static constexpr const char* name = "product";
  static constexpr bool is_heavy = true;

  SLUICE_PORTABLE static part neutral() { return 1; }
  SLUICE_PORTABLE static part term(u64 x) { return x; }
  SLUICE_PORTABLE static part join(part a, part b) { return a * b; }
  SLUICE_PORTABLE static void settle(state& s, part p) { s *= p; }

  SLUICE_PORTABLE static state identity() { return 1; }
  SLUICE_PORTABLE static state merge(state a, state b) { return a * b; }
  [[nodiscard]] SLUICE_PORTABLE outcomes<1> finish(state s, i64 repeats) const {
    return outcome_of(repeated(*this, s, repeats));
  }
};

}  // namespace sluice::detail
