// opnorm and normalize, on seeded random views and axis sets.
#include <cmath>

#include "conformance/operands.hpp"
#include "support/tunings.hpp"

namespace test {
namespace {

wide norm_of(const std::vector<number>& line, double p) {
  std::vector<wide> magnitudes(line.size());
  std::ranges::transform(line, magnitudes.begin(), [](const number& x) { return std::abs(x); });
  return reference_norm(magnitudes, p);
}

/// Of small integers, with p = 1 or inf, these are exact.
std::vector<double> norms_along(const std::vector<double>& values,
                                const std::vector<index>& extents, unsigned axis, double p) {
  std::vector<double> norms;
  for (const auto& line : group(values, extents, 1U << axis))
    norms.push_back(static_cast<float>(norm_of(line, p)));
  return norms;
}

TEST(Opnorm, MatchesTheReferenceOnRandomViewsAndAxes) {
  generator random(25);
  for (std::size_t round = 0; round != 60; ++round) {
    const forced_steps forced(every_step_choice.at(round % 3));
    auto extents = random_extents(random, 3, random.between(1, 3000));
    operand<float> x(random, random_layout(random, extents, true));
    const auto rows = static_cast<unsigned>(random.between(0, 2));
    const unsigned columns = (rows + static_cast<unsigned>(random.between(1, 2))) % 3;
    const double p = random.pick({1.0, sl::inf});
    const unsigned summed = p == 1 ? rows : columns;
    const auto sums = norms_along(x.values(extents), extents, summed, 1);
    extents[summed] = 1;
    const auto actual = elements_of(sl::opnorm(x.get(), p, sl::axes{3 + rows, 3 + columns}));
    ASSERT_EQ(std::vector<double>(actual.begin(), actual.end()),
              norms_along(sums, extents, rows + columns - summed, sl::inf))
        << to_string(x.view) << ", axes " << rows << " and " << columns << ", p = " << p;
  }
}

TEST(Normalize, MatchesTheReferenceOnRandomViewsAndAxes) {
  generator random(26);
  for (std::size_t round = 0; round != 60; ++round) {
    const forced_steps forced(every_step_choice.at(round % 3));
    const auto extents = random_extents(random, 3, random.between(1, 3000));
    operand<float> x(random, random_layout(random, extents, true));
    const auto reduced = static_cast<unsigned>(random.between(0, 7));
    const double p = random.pick({1.0, 2.0, 2.5, sl::inf});
    const auto actual = elements_of(sl::normalize(x.get(), p, axes_for(reduced)));
    ASSERT_EQ(std::ssize(actual), x.view.size());
    const auto quotients = group({actual.begin(), actual.end()}, extents, reduced);
    const auto lines = group(x.values(extents), extents, reduced);
    for (std::size_t k = 0; k != lines.size(); ++k) {
      const wide norm = norm_of(lines[k], p);
      for (std::size_t i = 0; i != lines[k].size(); ++i) {
        const number expected = norm == 0 ? lines[k][i] : lines[k][i] / norm;
        // The norm's bound, and one rounding.
        ASSERT_LE(std::abs(quotients[k][i] - expected), 33 * 0x1p-23 * std::abs(expected))
            << to_string(x.view) << ", axes " << reduced << ", p = " << p;
      }
    }
  }
}

}  // namespace
}  // namespace test
