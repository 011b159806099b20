// The right answer of every built-in reduction, computed the plainest way.
#pragma once

#include <sluice/reducer_choice.hpp>
#include <span>

#include "support/reference.hpp"

namespace test {

/// The reference tells kinds apart by their order here.
enum class statistic : std::uint8_t {
  norm,
  var,
  stddev,
  logsumexp,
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
};

struct statistic_case {
  statistic what;
  double p = 0;  ///< or a correction
};

/// The same, as backends take it.
sluice::detail::reducer_choice choice_for(const statistic_case& wanted);

struct expectation {
  number value;
  wide tolerance = 0;
};

sluice::dtype result_type_of(statistic what, sluice::dtype type);

/// The elements are in logical order, and only dot uses `y`. For extrema this is the minimum.
expectation reference_of(const statistic_case& choice, sluice::dtype type,
                         std::span<const number> x, std::span<const number> y);

/// With no tolerance, the sign of a real zero counts only if `signed_zero`.
bool agrees(const number& actual, const expectation& expected, bool signed_zero);

/// Elements as bytes, and back.
std::vector<std::byte> encode(sluice::dtype type, std::span<const number> values);
std::vector<number> decode(sluice::dtype type, std::span<const std::byte> bytes);

}  // namespace test
