// Compares the results along an axis with the reference.
#pragma once

#include "conformance/suite.hpp"
#include "support/statistics.hpp"

namespace test {

template <class X>
std::vector<number> numbers_in(const X& x) {
  const auto values = elements_of(x);
  return {values.begin(), values.end()};
}

/// There must be a result for each `length` of the values.
inline void expect_each_line(const reducer_choice& choice, sl::dtype type,
                             std::span<const number> values, index length,
                             const std::vector<number>& results) {
  const auto each = static_cast<std::size_t>(length);
  ASSERT_EQ(results.size() * each, values.size());
  for (std::size_t i = 0; i != results.size(); ++i) {
    const expectation right = reference_of(choice, type, values.subspan(i * each, each), {});
    ASSERT_TRUE(agrees(results[i], right, true))
        << type << ", statistic " << static_cast<int>(choice.what) << ", p = " << choice.p << ": "
        << results[i] << " for " << right.value << " in line " << i;
  }
}

}  // namespace test
