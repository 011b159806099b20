// A running sum of batch sums, precise enough that its error does not grow with their number.
#pragma once

#include <sluice/reducers/portable.hpp>

namespace sluice::detail {

template <class F>
struct total;

template <>
struct total<float> {
  double high;

  SLUICE_PORTABLE void add(double term) { high += term; }
  SLUICE_PORTABLE void add(const total& other) { high += other.high; }
  SLUICE_PORTABLE void multiply(double factor) { high *= factor; }
  SLUICE_PORTABLE void shift(int exponent) { high = math::ldexp(high, exponent); }
  [[nodiscard]] SLUICE_PORTABLE double value() const { return high; }
};

/// No type is wider than double, so each addition's rounding error is kept beside the sum.
template <>
struct total<double> {
  double high;
  double low;

  SLUICE_PORTABLE void add(double term) {
    const double sum = high + term;
    const double taken = sum - high;
    low += (high - (sum - taken)) + (term - taken);
    high = sum;
  }
  SLUICE_PORTABLE void add(const total& other) {
    add(other.high);
    low += other.low;
  }
  SLUICE_PORTABLE void multiply(double factor) {
    high *= factor;
    low *= factor;
  }
  SLUICE_PORTABLE void shift(int exponent) {
    high = math::ldexp(high, exponent);
    low = math::ldexp(low, exponent);
  }
  /// An infinite sum has left NaN in `low`.
  [[nodiscard]] SLUICE_PORTABLE double value() const {
    return math::abs(high) <= format<double>::largest ? high + low : high;
  }
};

}  // namespace sluice::detail
