// var, stddev and logsumexp. reduction_property_test.cpp has them on every layout and type.
#include <cmath>

#include "conformance/lines.hpp"

namespace test {
namespace {

/// Whole, as the rows and the columns of a matrix, and merged from parts in two spaces.
template <class T, class Function>
void expect_statistic(Function function, statistic what, const std::vector<T>& values) {
  SCOPED_TRACE(testing::PrintToString(values).substr(0, 70));
  const std::vector<number> numbers(values.begin(), values.end());
  const expectation right = reference_of({what}, sl::dtype_of<T>, numbers, {});
  const auto expect = [&](sl::norm_t<T> found, std::string_view how) {
    EXPECT_TRUE(agrees(found, right, false))
        << function.name << ' ' << how << " is " << found << ", not " << right.value;
  };
  const index count = std::ssize(values);
  const auto x = upload(values).value();
  expect(function(x).value(), "whole");

  const auto first = sl::view(values.data(), {count / 3}).value();
  const auto rest = sl::slice(x, sl::range_slice{count / 3, count}).value();
  expect(sl::finish(sl::merge(sl::partial(function, first), sl::partial(function, rest))).value(),
         "of parts");

  if (count > 5000) return;
  constexpr index copies = 19;
  std::vector<T> by_rows;
  std::vector<T> by_columns;
  for (index i = 0; i != copies * count; ++i) {
    by_rows.push_back(values[static_cast<std::size_t>(i % count)]);
    by_columns.push_back(values[static_cast<std::size_t>(i / copies)]);
  }
  for (const index axis : {0, 1}) {
    const auto cells = upload(axis == 0 ? by_columns : by_rows).value();
    const auto matrix =
        sl::reshape(cells, axis == 0 ? std::array{count, copies} : std::array{copies, count});
    for (const auto found : elements_of(function(matrix.value(), sl::axes{axis})))
      expect(found, axis == 0 ? "of columns" : "of rows");
  }
}

template <class T>
void expect_spread(const std::vector<T>& values) {
  expect_statistic(sl::var, statistic::var, values);
  expect_statistic(sl::stddev, statistic::stddev, values);
}

template <class F>
void check_spreads() {
  using limits = std::numeric_limits<F>;
  generator random(51);
  for (const std::size_t count : {1U, 2U, 3U, 40U, 700U, 70000U}) {
    for (const F center : {F{0}, F{1} / 3, F{-1e7}, limits::max() / 4, limits::min() * 1024}) {
      std::vector<F> values(count, center);
      expect_spread(values);
      // One unit in the last place, once and then often.
      values[count / 2] = std::nextafter(center, limits::max());
      expect_spread(values);
      for (F& x : values) x = random.one_in(2) ? center : std::nextafter(center, limits::max());
      expect_spread(values);
      for (F& x : values) x = center + center / 4096 * static_cast<F>(random.signed_unit());
      values[0] = -center;
      expect_spread(values);
    }
  }
  std::vector<F> rising(20000);
  for (std::size_t i = 0; i != rising.size(); ++i) {
    const auto exponent = static_cast<int>(i) * (2 * limits::max_exponent - 4) / 20000;
    rising[i] = std::ldexp(static_cast<F>(random.signed_unit()), limits::min_exponent + exponent);
  }
  expect_spread(rising);
  expect_spread<F>({limits::max(), -limits::max()});
  expect_spread<F>({0, 0, 0, 6 * limits::denorm_min()});
  for (const F special : {limits::infinity(), -limits::infinity(), limits::quiet_NaN()}) {
    expect_spread<F>({special});
    expect_spread<F>({1, 2, special, 3});
  }
}

TEST(Variance, IsRightHoweverLargeTheMeanAndOverTheWholeRange) {
  check_spreads<float>();
  check_spreads<double>();
}

TEST(Variance, OfComplexValuesIsOfModuli) {
  const auto z = upload<std::complex<float>>({{1e6F + 3, 4}, {1e6F - 3, -4}});
  EXPECT_VALUE(sl::var(z), 25);
  EXPECT_VALUE(sl::finish(sl::partial(sl::stddev, z)), 5);
}

TEST(Variance, OfOnePartIsKeptBesideAHugeConstantPart) {
  EXPECT_VALUE(sl::var(upload<std::complex<float>>({{1e30F, 1}, {1e30F, -1}})), 1);
  EXPECT_DOUBLE_EQ(sl::stddev(upload<std::complex<double>>({{1e-200, 1}, {-1e-200, 1}})).value(),
                   1e-200);
  const auto one = sl::partial(sl::var, upload<std::complex<double>>({{1e300, 3}}));
  const auto other = sl::partial(sl::var, std::vector<std::complex<double>>{{1e300, 7}});
  EXPECT_VALUE(sl::finish(sl::merge(one, other)), 4);
}

TEST(Variance, FiveLargeStatesShareOnePass) {
  std::vector<double> values(3000, 1);
  std::fill_n(values.begin(), 1500, 5);
  const auto x = upload(values).value();
  const auto spread = sl::defer(sl::var, x);
  const auto all =
      sl::in_one_pass(spread, spread, spread, spread, sl::defer(sl::stddev, x)).value();
  EXPECT_NEAR(std::get<3>(all), 4, 4 * 128 * 0x1p-52);
  EXPECT_NEAR(std::get<4>(all), 2, 2 * 128 * 0x1p-52);
}

TEST(Variance, TakesACorrection) {
  const auto x = upload<float>({1, 2, 3, 6}).value();
  EXPECT_VALUE(sl::var(x), 3.5);
  EXPECT_VALUE(sl::var(x, sl::correction{2}), 7);
  EXPECT_VALUE(sl::stddev(x, sl::correction{0.5}), 2);
  EXPECT_TRUE(std::isnan(sl::var(x, sl::correction{4}).value()));
  EXPECT_TRUE(std::isnan(sl::stddev(x, sl::correction{9}).value()));
  EXPECT_ERROR(sl::var(x, sl::correction{NAN}), invalid_argument, "correction", "NaN");
  EXPECT_THAT(elements_of(sl::var(sl::reshape(x, {2, 2}), sl::correction{1}, sl::axes{1})),
              testing::ElementsAre(0.5, 4.5));

  const auto sample = sl::partial(sl::var, x, sl::correction{1});
  EXPECT_VALUE(sl::finish(sl::merge(sample, sample)), 4);
  EXPECT_ERROR(sl::merge(sample, sl::partial(sl::var, x)), invalid_argument, "correction = 1");
}

TEST(Statistics, OfNoElements) {
  const auto none = upload<float>({}).value();
  EXPECT_ERROR(sl::var(none), empty, "var");
  EXPECT_ERROR(sl::stddev(none), empty, "stddev");
  EXPECT_ERROR(sl::finish(sl::partial(sl::var, none)), empty, "var");
  EXPECT_VALUE(sl::logsumexp(none), -sl::inf);
  EXPECT_VALUE(sl::finish(sl::partial(sl::logsumexp, none)), -sl::inf);
}

TEST(Statistics, CountRepeatsAndJoinOnePass) {
  const auto x = upload<float>({1, 3}).value();
  const auto repeated = sl::broadcast_to(x, {index{1} << 40, 2});
  EXPECT_VALUE(sl::var(repeated), 1);
  EXPECT_FLOAT_EQ(sl::logsumexp(repeated).value(),
                  40 * std::log(2.0F) + std::log(std::exp(1.0F) + std::exp(3.0F)));
  const auto [spread, softened] =
      sl::in_one_pass(sl::defer(sl::var, 2 * x, sl::correction{1}), sl::defer(sl::logsumexp, 0 * x))
          .value();
  EXPECT_EQ(spread, 8);
  EXPECT_FLOAT_EQ(softened, std::log(2.0F));
}

template <class F>
void check_logsumexp() {
  using limits = std::numeric_limits<F>;
  const auto expect = [](const std::vector<F>& values) {
    expect_statistic(sl::logsumexp, statistic::logsumexp, values);
  };
  const std::array<F, 6> kinds{limits::infinity(), -limits::infinity(), limits::quiet_NaN(),
                               limits::max(),      -limits::max(),      0};
  for (const F a : kinds) {
    expect({a});
    for (const F b : kinds) expect({a, b, a});
  }
  generator random(52);
  for (const std::size_t count : {5U, 300U, 100000U}) {
    for (const F center : {F{0}, F{1000}, F{-1e5}, F{1e30F}, -std::log(static_cast<F>(count))}) {
      std::vector<F> values(count);
      for (F& x : values) x = center + static_cast<F>(random.signed_unit());
      expect(values);
      // Every batch has a new maximum.
      for (std::size_t i = 0; i != count; ++i) values[i] = center + static_cast<F>(i) / 16384;
      expect(values);
      std::fill_n(values.begin(), count - 2, -limits::infinity());
      expect(values);
    }
  }
}

TEST(Logsumexp, NeitherOverflowsNorDrifts) {
  check_logsumexp<float>();
  check_logsumexp<double>();
}

}  // namespace
}  // namespace test
