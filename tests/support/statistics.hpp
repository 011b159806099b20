// The right answer of every built-in reduction, computed the plainest way.
#pragma once

#include <span>

#include "support/reference.hpp"

namespace test {

using sluice::detail::reducer_choice;
using sluice::detail::statistic;

struct expectation {
  number value;
  wide tolerance = 0;
};

sluice::dtype result_type_of(statistic what, sluice::dtype type);

/// The elements are in logical order, and only dot uses `y`. For extrema this is the minimum.
expectation reference_of(const reducer_choice& choice, sluice::dtype type,
                         std::span<const number> x, std::span<const number> y);

/// With no tolerance, the sign of a real zero counts only if `signed_zero`.
bool agrees(const number& actual, const expectation& expected, bool signed_zero);

/// Elements as bytes, and back.
std::vector<std::byte> encode(sluice::dtype type, std::span<const number> values);
std::vector<number> decode(sluice::dtype type, std::span<const std::byte> bytes);

}  // namespace test
