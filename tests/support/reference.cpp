#include "support/reference.hpp"

#include <algorithm>
#include <cmath>
#include <iomanip>

namespace test {

wide reference_norm(const std::vector<wide>& magnitudes, double p) {
  if (magnitudes.empty()) return 0;
  if (p == 0)
    return static_cast<wide>(std::ranges::count_if(magnitudes, [](wide m) { return m != 0; }));
  if (std::ranges::any_of(magnitudes, [](wide m) { return std::isnan(m); })) return NAN;
  const wide scale = p > 0 ? std::ranges::max(magnitudes) : std::ranges::min(magnitudes);
  if (std::isinf(p) || std::isinf(scale) || scale == 0) return scale;
  wide sum = 0;
  wide lost = 0;
  for (const wide m : magnitudes) {
    const wide ratio = m / scale;
    const wide term = p == 1 ? ratio : p == 2 ? ratio * ratio : std::exp2(p * std::log2(ratio));
    const wide next = sum + (term - lost);
    lost = (next - sum) - (term - lost);
    sum = next;
  }
  return scale * std::pow(sum, 1 / wide{p});
}

template <class F>
testing::AssertionResult is_norm(const sluice::result<F>& actual, wide expected, double p,
                                 bool exact) {
  using limits = std::numeric_limits<F>;
  if (!actual) return testing::AssertionFailure() << actual.error();
  const auto rounded = static_cast<F>(expected);
  if (*actual == rounded || (std::isnan(*actual) && std::isnan(rounded))) {
    return testing::AssertionSuccess();
  }
  const wide error = std::abs(*actual - expected);
  const wide factor = p == 0 ? 1 : std::max<wide>(1, 1 / std::abs(wide{p}));
  const bool has_slack = !exact && std::isfinite(rounded) && expected != 0;
  if (has_slack && error <= 32 * limits::epsilon() * factor * expected + limits::denorm_min()) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure()
         << std::setprecision(20) << "p = " << p << ": got " << *actual << ", expected " << expected
         << ", off by " << error / expected / limits::epsilon() << " eps";
}

template testing::AssertionResult is_norm(const sluice::result<float>&, wide, double, bool);
template testing::AssertionResult is_norm(const sluice::result<double>&, wide, double, bool);

}  // namespace test
