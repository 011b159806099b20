// prod. Exponents are kept apart, because lanes and threads multiply in an order in which
// 1e30, 1e-30, 1e30, 1e-30 would otherwise be infinity times zero.
#pragma once

#include <sluice/reducers/reducer.hpp>

namespace sluice::detail {

/// mantissa * 2^exponent. Zero, infinity and NaN stay in the mantissa.
template <class Mantissa, class Exponent>
struct split_number {
  Mantissa mantissa;
  Exponent exponent;
};

template <class Value>
class float_product {
  using real = real_of<Value>;
  using wide = wide_of<real>;
  using integer = like<real, int>;
  using count_type = like<real, i64>;

  template <class X, class F = real_of<X>>
  using part_of = split_number<X, like<F, if_else<is_single<F>, int, i64>>>;

 public:
  using value_type = Value;
  using part = part_of<Value>;
  using state = split_number<with_parts_t<Value, wide>, count_type>;
  static constexpr const char* name = "product";
  static constexpr bool is_heavy = true;

  SLUICE_PORTABLE static part neutral() { return {from_real<Value>(1), 0}; }

  /// A subnormal's mantissa comes out small, but normal, and its products are too.
  template <class X>
  SLUICE_LANEWISE static part_of<X> term(X x) {
    using F = real_of<X>;
    using bits = bits_of<F>;
    using exponent = decltype(part_of<X>::exponent);
    constexpr auto lowest = scalar_of<bits>{1} << format<F>::mantissa;
    constexpr auto highest = (2 * format<F>::bias - 1) * lowest;
    const bits field =
        math::max(bits(lowest),
                  math::min(bits(highest), to_bits(largest_part(x)) & format<F>::infinity_bits));
    return {x * from_bits<F>(bits(highest + lowest) - field),
            static_cast<exponent>(field >> format<F>::mantissa) - format<F>::bias};
  }
  template <class Part>
  SLUICE_LANEWISE static Part join(Part a, Part b) {
    const Part product = term(times(a.mantissa, b.mantissa));
    return {product.mantissa, a.exponent + b.exponent + product.exponent};
  }
  SLUICE_PORTABLE static void settle(state& s, part p, integer /*count*/) {
    s = merge(s, {with_parts<wide>(p.mantissa), static_cast<count_type>(p.exponent)});
  }

  SLUICE_PORTABLE static state identity() {
    return {with_parts<wide>(from_real<Value>(1)), count_type(0)};
  }
  SLUICE_PORTABLE static state merge(state a, state b) {
    const auto product = times(a.mantissa, b.mantissa);
    const auto taken = term(with_parts<real>(product)).exponent;
    return {product * static_cast<wide>(power_of_two<real>(-static_cast<integer>(taken))),
            math::within(a.exponent + b.exponent + static_cast<count_type>(taken), i64{1} << 61)};
  }

  SLUICE_PORTABLE static auto finish(const state& s, count_type /*count*/) {
    const auto exponent = static_cast<integer>(math::within(s.exponent, 8192));
    if constexpr (is_complex_value<Value>) {
      return outcome_of(with_parts<real>(complex_pair<wide>{math::ldexp(s.mantissa.re, exponent),
                                                            math::ldexp(s.mantissa.im, exponent)}));
    } else {
      return outcome_of(static_cast<real>(math::ldexp(s.mantissa, exponent)));
    }
  }

 private:
  /// An infinity times anything but zero or NaN is an infinity, though both parts may come out NaN.
  template <class X>
  SLUICE_LANEWISE static X times(X a, X b) {
    X product = a * b;
    if constexpr (is_complex_value<X>) {
      // In a state, it is enough to look at the mantissas as they would be rounded.
      using F = if_else<is_same<real_of<X>, wide>, real, real_of<X>>;
      const F size = largest_part(with_parts<F>(a)) * largest_part(with_parts<F>(b));
      const auto is_lost =
          both_hold(size == infinity<F>(), !(math::abs(static_cast<F>(product.re)) <= size));
      product.re = math::select(is_lost, static_cast<real_of<X>>(size), product.re);
    }
    return product;
  }
};

/// Modulo 2^64.
template <class Word>
struct integer_product {
  using value_type = Word;
  using state = Word;
  using part = Word;
  static constexpr const char* name = "product";
  static constexpr bool is_heavy = true;
  static constexpr bool is_scalar_only = true;

  SLUICE_PORTABLE static part neutral() { return part(1); }
  SLUICE_PORTABLE static part term(Word x) { return x; }
  SLUICE_PORTABLE static part join(part a, part b) { return a * b; }
  SLUICE_PORTABLE static void settle(state& s, part p, like<Word, int> /*count*/) { s = s * p; }

  SLUICE_PORTABLE static state identity() { return state(1); }
  SLUICE_PORTABLE static state merge(state a, state b) { return a * b; }
  SLUICE_PORTABLE static auto finish(state s, like<Word, i64> /*count*/) { return outcome_of(s); }
};

struct prod_reduction : reduction_defaults {
  template <class Value, class Use>
  static auto with_reducer(const reducer_params& /*params*/, Use use) {
    if constexpr (is_word<Value>) {
      return use(integer_product<like<Value, u64>>{});
    } else {
      return use(float_product<Value>{});
    }
  }
};

}  // namespace sluice::detail
