// What clip_norm multiplies by.
#pragma once

#include <sluice/reducers/portable.hpp>

namespace sluice::detail {

/// x * limit / total = x * first * second. The second is 1 unless the ratio would be subnormal.
template <class F>
struct clip_factors {
  F first;
  F second;

  SLUICE_PORTABLE clip_factors(double limit, double total) {
    constexpr double tiny = format<F>::smallest_normal;
    const double ratio = limit / total;
    first = static_cast<F>(ratio < tiny ? tiny : ratio);
    second = static_cast<F>(ratio < tiny ? limit / tiny / total : 1);
  }
};

SLUICE_PORTABLE bool needs_clipping(double limit, double total) {
  return total > limit && total <= format<double>::largest;
}

}  // namespace sluice::detail
