#include "kernels/fast_math_caller.hpp"

#include <sluice/sluice.hpp>

namespace sl = sluice;

sl::result<float> fast_math::norm(const std::vector<float>& x, double p) { return sl::norm(x, p); }

sl::result<std::tuple<float, float>> fast_math::deferred_norm(const std::vector<float>& x,
                                                              double p) {
  return sl::in_one_pass(sl::defer(sl::norm, x, p), sl::defer(sl::sum, x));
}

std::string fast_math::facts_of(float x) {
  const sl::result<float> held = x;
  const auto word = [](const sl::answer& holds, const char* text) {
    return std::string(*holds ? text : "");
  };
  return word(sl::isnan(held), "nan ") + word(sl::isfinite(held), "finite ") +
         word(sl::not_equal(held, held), "unequal ") + word(sl::less(held, 1.0), "small ") +
         word(sl::logical_and(held, true), "true ");
}

sl::result<void> fast_math::fill_integers(double value) {
  std::array<int, 2> cells{};
  return sl::fill(cells, value);
}
