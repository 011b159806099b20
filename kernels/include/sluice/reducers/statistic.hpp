// What a reduction is asked to compute.
#pragma once

namespace sluice::detail {

enum class statistic : unsigned char {
  norm,
  divisor,  ///< the norm as a norm_divisor
  mean,
  sum,
  sum_sq,
  asum,
  count,
  any,
  all,
  prod,
  dot,
  minimum,
  maximum,
  extrema,
  argmin,
  argmax,
  iamin,
  iamax,
  first_false,  ///< the position of the first false in a bool array, or -1
};

/// A built-in reduction. Each backend turns it into a reducer through choose.hpp.
struct reducer_choice {
  statistic what;
  double p = 0;    ///< of a norm; not NaN
  int origin = 0;  ///< what an index counts from
};

}  // namespace sluice::detail
