// A running sum of batch sums, precise enough that its error does not grow with their number.
#pragma once

#include <sluice/reducers/portable.hpp>

namespace sluice::detail {

template <class F>
struct total {
  using wide = wide_of<F>;

  wide high;

  SLUICE_PORTABLE static total of(wide x) { return {x}; }
  SLUICE_PORTABLE void add(wide term) { high = high + term; }
  SLUICE_PORTABLE void add(const total& other) { add(other.high); }
  SLUICE_PORTABLE void multiply(wide factor) { high = high * factor; }
  SLUICE_PORTABLE void shift(like<F, int> exponent) { high = math::ldexp(high, exponent); }
  [[nodiscard]] SLUICE_PORTABLE wide value() const { return high; }
};

/// No type is wider than double, so each addition's rounding error is kept beside the sum.
template <class F>
  requires(!is_single<F>)
struct total<F> {
  F high;
  F low;

  SLUICE_PORTABLE static total of(F x) { return {x, F(0)}; }
  SLUICE_PORTABLE void add(F term) {
    const F sum = high + term;
    const F taken = sum - high;
    low = low + ((high - (sum - taken)) + (term - taken));
    high = sum;
  }
  SLUICE_PORTABLE void add(const total& other) {
    add(other.high);
    low = low + other.low;
  }
  SLUICE_PORTABLE void multiply(F factor) {
    high = high * factor;
    low = low * factor;
  }
  SLUICE_PORTABLE void shift(like<F, int> exponent) {
    high = math::ldexp(high, exponent);
    low = math::ldexp(low, exponent);
  }
  /// An infinite sum has left NaN in `low`.
  [[nodiscard]] SLUICE_PORTABLE F value() const {
    return math::select(is_in_range(math::abs(high)), high + low, high);
  }
};

/// A batch's sum may be as large as 2^highest, so that 2^63 of them fit a total. Below 2^lowest,
/// what underflowed in it may matter. A pair of floats has only a float's range.
template <class F>
struct safe_sums {
  static constexpr bool has_room = format<wide_of<F>>::bias > format<F>::bias;
  static constexpr int highest = !is_single<F> ? 900 : has_room ? 127 : 60;
  static constexpr int lowest = !is_single<F> ? -900 : has_room ? -90 : -60;
};

/// One sum, or the two parts of a complex one, times 2^exponent.
template <class F, int Count = 1>
struct scaled_total {
  total<F> sum[Count];
  like<F, int> exponent;

  SLUICE_PORTABLE static scaled_total merge(scaled_total a, scaled_total b) {
    if (a.exponent != b.exponent) {
      // The one that is zero, or else has the lower exponent, moves to the other's.
      const auto moves =
          either_holds(a.is_zero(), both_hold(a.exponent < b.exponent, !b.is_zero()));
      const like<F, int> common = math::select(moves, b.exponent, a.exponent);
      SLUICE_UNROLL
      for (int k = 0; k < Count; ++k) {
        a.sum[k].shift(a.exponent - common);
        b.sum[k].shift(b.exponent - common);
      }
      a.exponent = common;
    }
    SLUICE_UNROLL
    for (int k = 0; k < Count; ++k) a.sum[k].add(b.sum[k]);
    return a;
  }

  [[nodiscard]] SLUICE_PORTABLE auto is_zero() const {
    return both_hold(sum[0].value() == wide_of<F>(0.0), sum[Count - 1].value() == wide_of<F>(0.0));
  }
};

}  // namespace sluice::detail
