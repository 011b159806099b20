// States of parts, some on the host and some in the space under test, against the whole.
#include <cmath>

#include "conformance/suite.hpp"

namespace test {
namespace {

using sl::range_slice;

static_assert(std::is_trivially_copyable_v<sl::partial_result<sl::norm_fn, float>>);

/// The reduction of values that are cut into pieces of this length, which alternate in space.
template <class T, class Function, class... Args>
auto in_pieces(const std::vector<T>& values, index length, Function function, const Args&... args) {
  const auto there = upload(values);
  auto all = sl::partial(function, sl::slice(there, range_slice{0, 0}), args...);
  for (index first = 0; first < std::ssize(values); first += length) {
    const range_slice piece{first, std::min(first + length, std::ssize(values))};
    all = sl::merge(all, first / length % 2 == 0
                             ? sl::partial(function, sl::slice(there, piece), args...)
                             : sl::partial(function, sl::slice(values, piece), args...));
  }
  return sl::finish(all);
}

template <class T>
void expect_norms(const std::vector<T>& values, index length, const std::vector<double>& orders) {
  std::vector<wide> magnitudes(values.size());
  std::ranges::transform(values, magnitudes.begin(), magnitude_of<T>);
  for (const double p : orders) {
    EXPECT_TRUE(is_norm(in_pieces(values, length, sl::norm, p), reference_norm(magnitudes, p), p,
                        p == 0 || std::isinf(p)))
        << testing::PrintToString(values).substr(0, 80) << " by " << length;
  }
}

const std::vector<double> every_kind{0, 0.05, 1, 2, 2.5, 3, 1e9, sl::inf, -0.5, -2, -sl::inf};

TEST(Partial, NormsFollowTheTableOfSpecialValues) {
  const std::array<float, 4> kinds{0, -3, INFINITY, NAN};
  for (const float a : kinds) {
    for (const float b : kinds) {
      for (const float c : kinds) expect_norms<float>({a, b, c}, 1, every_kind);
    }
  }
  expect_norms<float>({}, 1, every_kind);
}

template <class F>
void check_range() {
  using limits = std::numeric_limits<F>;
  expect_norms<F>({0, limits::max(), 0}, 1, every_kind);
  expect_norms<F>({limits::max(), limits::max()}, 1, every_kind);
  expect_norms<F>({limits::max(), limits::denorm_min(), 1}, 1, {0.01, -0.01, -1, 2});
  expect_norms<F>({0, limits::max()}, 1, {1e-5, 1e-300});
  // Each piece's own norm is subnormal, and would round badly.
  expect_norms(std::vector<F>(600, limits::denorm_min()), 2, {2, 3, 2.5});
  generator random(42);
  std::vector<F> values(3000);
  for (F& x : values)
    x = std::ldexp(static_cast<F>(random.signed_unit()), static_cast<int>(random.between(90, 110)));
  expect_norms(values, 7, every_kind);
}

TEST(Partial, NormsKeepTheirRangeAndAccuracy) {
  check_range<float>();
  check_range<double>();
}

TEST(Partial, ErrorDoesNotGrowWithTheNumberOfMerges) {
  const auto x = upload<double>({0.1});
  auto squares = sl::partial(sl::norm, upload<double>({1}));
  auto sums = sl::partial(sl::sum, x);
  const auto one_square = sl::partial(sl::norm, x);
  const auto one_term = sums;
  for (int i = 1; i != 1000000; ++i) {
    squares = sl::merge(squares, one_square);
    sums = sl::merge(sums, one_term);
  }
  EXPECT_DOUBLE_EQ(sl::finish(squares).value(), std::sqrt(10000.99));
  EXPECT_DOUBLE_EQ(sl::finish(sums).value(), 100000);
}

template <class T, class... Functions>
void expect_as_whole(const std::vector<T>& values, Functions... functions) {
  for (const index length : {1, 2, 5}) {
    const auto check = [&](auto function) {
      EXPECT_VALUE(in_pieces(values, length, function), function(values).value())
          << function.name << " of " << sl::dtype_of<T> << " by " << length;
    };
    (check(functions), ...);
  }
}

TEST(Partial, OtherReductionsMatchTheWhole) {
  expect_as_whole<float>({2, -8, 0.5F, 8, -0.5F, 1, 4, 1}, sl::sum, sl::sum_sq, sl::asum, sl::prod,
                         sl::mean, sl::count, sl::any, sl::all, sl::minimum, sl::maximum,
                         sl::extrema, sl::argmin, sl::argmax, sl::iamin, sl::iamax);
  expect_as_whole<std::int8_t>({5, -128, 0, 127, -128, 127, -3, 1}, sl::sum, sl::prod, sl::all,
                               sl::extrema, sl::argmin, sl::argmax, sl::iamin, sl::iamax);
  expect_as_whole<std::uint16_t>({5, 65535, 0, 65535, 0}, sl::argmin, sl::argmax, sl::iamax);
  expect_as_whole<std::int64_t>({INT64_MAX - 1, INT64_MAX, 3}, sl::sum, sl::prod, sl::maximum);
  expect_as_whole<sl::float16>({1.5F, -2.0F, 2.0F}, sl::maximum, sl::iamax);
  expect_as_whole<std::complex<float>>({{1, 2}, {0, -4}, {2, 2}, {0.5F, 0}}, sl::sum, sl::prod,
                                       sl::iamax, sl::iamin);
  expect_as_whole<float>({1, NAN, 9, NAN}, sl::argmin, sl::iamax);
  EXPECT_TRUE(std::isnan(in_pieces<float>({1, NAN, 9}, 1, sl::maximum).value()));
  EXPECT_TRUE(std::signbit(in_pieces<float>({0.0F, -0.0F, 0.0F}, 1, sl::minimum).value()));
  EXPECT_FALSE(std::signbit(in_pieces<float>({-0.0F, 0.0F, -0.0F}, 1, sl::maximum).value()));
  std::vector<float> factors(400, 0x1p100F);
  factors.resize(800, 0x1p-100F);
  EXPECT_VALUE(in_pieces(factors, 1, sl::prod), 1);
}

TEST(Partial, TakesDotProductsExpressionsAndOtherElementTypes) {
  const auto a = upload<float>({4, 6, 1});
  const auto b = upload<float>({1, 2, 1});
  const auto twelve = upload<sl::float16>({12.0F});
  EXPECT_VALUE(sl::finish(sl::merge(sl::partial(sl::norm, a - b), sl::partial(sl::norm, twelve))),
               13);
  EXPECT_VALUE(sl::finish(sl::merge(sl::partial(sl::dot, a, b), sl::partial(sl::dot, a - b, b),
                                    sl::partial(sl::sum, b, sl::on(space{})))),
               32);
}

TEST(Partial, PositionsCanBePlacedAndCountedFromOne) {
  const auto x = upload<float>({1, 7});
  const auto state = sl::partial(sl::iamax, x).value();
  const auto from = [&](index first) { return state.placed([=](index i) { return first + i; }); };
  EXPECT_VALUE(sl::finish(sl::merge(from(50), from(10), from(30))), 11);
  EXPECT_ERROR(sl::merge(state, from(10)), invalid_argument, "placed");
  const auto counted = sl::partial(sl::iamax, x, sl::one_based);
  EXPECT_VALUE(sl::finish(sl::merge(decltype(state){}, counted)), 2);
  EXPECT_ERROR(sl::merge(state, counted), invalid_argument, "one_based");
}

TEST(Partial, ErrorsPassThrough) {
  const auto x = upload<float>({3, 4});
  const auto good = sl::partial(sl::norm, x);
  EXPECT_ERROR(sl::finish(sl::merge(good, sl::partial(sl::norm, sl::flip(x, 3)))), out_of_bounds,
               "flip");
  EXPECT_ERROR(sl::merge(good, sl::partial(sl::norm, x, 1)), invalid_argument, "p = 2", "p = 1");
  EXPECT_ERROR(sl::partial(sl::norm, x, NAN), invalid_argument, "NaN");
  EXPECT_ERROR(in_pieces<float>({}, 1, sl::maximum), empty, "maximum");
  EXPECT_ERROR(in_pieces<float>({}, 1, sl::mean), empty, "mean");
  EXPECT_VALUE(in_pieces<float>({}, 1, sl::all), true);
  const auto huge = sl::partial(sl::sum, sl::broadcast_to(sl::slice(x, 0), {index{1} << 62}));
  EXPECT_ERROR(sl::merge(huge, huge), too_large, "merge");
}

}  // namespace
}  // namespace test
