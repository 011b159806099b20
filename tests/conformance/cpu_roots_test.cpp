// The CPU refines estimates of roots, where that is quicker than its divider.
#include "conformance/suite.hpp"

namespace test {
namespace {

/// A cube root starts from a guess that depends on the exponent.
TEST(Cpu, TheThreeNormOfOneValueIsThatValueOverTheWholeRange) {
  generator random(16);
  const auto check = [&]<class F>(F) {
    using limits = std::numeric_limits<F>;
    for (int exponent = limits::min_exponent; exponent != limits::max_exponent; ++exponent) {
      const F x = std::ldexp(static_cast<F>(1.5 + random.signed_unit() / 2), exponent - 1);
      const std::vector<F> column(20, x);
      const F found = elements_of(sl::norm(sl::reshape(column, {1, 20}), 3, sl::axes{0})).at(19);
      ASSERT_NEAR(found / x, 1, 2 * limits::epsilon()) << x;
      ASSERT_NEAR(sl::norm(std::vector{-x}, 3).value() / x, 1, 2 * limits::epsilon()) << x;
    }
  };
  check(float{});
  check(double{});
}

/// 3^3 + 4^3 + 5^3 = 6^3, and the sums for multiples of those are exact.
TEST(Cpu, ACubeRootThatIsWholeIsExact) {
  const auto check = [&]<class F>(F, int most) {
    for (const int exponent : {-27, -1, 0, 1, 30}) {
      std::vector<F> points;
      std::vector<F> norms;
      for (int k = 0; k <= most; ++k) {
        const F unit = std::ldexp(static_cast<F>(k), exponent);
        points.insert(points.end(), {3 * unit, -4 * unit, 5 * unit});
        norms.push_back(6 * unit);
        ASSERT_EQ(sl::norm(std::span(points).last(3), 3).value(), norms.back());
      }
      EXPECT_EQ(elements_of(sl::norm(sl::reshape(points, {most + 1, 3}), 3, sl::axes{1})), norms);
    }
  };
  check(float{}, 42);
  check(double{}, 3000);
}

/// Sums of squares of whole numbers are exact. Some are zero, and some are squares themselves.
TEST(Cpu, SquareRootsOfShortLinesAreCorrectlyRounded) {
  generator random(33);
  const auto check = [&]<class F>(F, int exponent) {
    constexpr index count = 2000;
    constexpr index most = index{1} << (std::numeric_limits<F>::digits - 1) / 2;
    std::vector<F> cells(2 * count);
    for (F& x : cells)
      x = random.one_in(8) ? 0 : std::ldexp(static_cast<F>(random.between(-most, most)), exponent);
    const auto columns = sl::reshape(cells, {2, count}).value();
    std::vector<F> norms;
    for (index c = 0; c != count; ++c)
      norms.push_back(std::sqrt(columns(0, c) * columns(0, c) + columns(1, c) * columns(1, c)));
    ASSERT_EQ(elements_of(sl::norm(columns, sl::axes{0})), norms) << exponent;
    ASSERT_EQ(elements_of(sl::norm(sl::eval(sl::transpose(columns)), sl::axes{1})), norms)
        << exponent;
  };
  for (int exponent = -45; exponent <= 50; exponent += 5) {
    check(float{}, exponent);
    check(double{}, 8 * exponent);
  }
}

}  // namespace
}  // namespace test
