// Comparisons are exact, conversions round once, and a bool is any byte.
#include <iomanip>

#include "conformance/suite.hpp"

namespace test {
namespace {

using sl::bfloat16;
using std::int64_t;
using std::uint64_t;
using testing::ElementsAre;

/// The ends of each integer type and of each mantissa, and their neighbours.
std::vector<wide> awkward_numbers() {
  constexpr wide infinite = std::numeric_limits<wide>::infinity();
  std::vector<wide> all{std::numeric_limits<wide>::quiet_NaN(),
                        infinite,
                        -infinite,
                        0,
                        0.5L,
                        -2.5L,
                        1e30L,
                        2e7L,
                        20000001};
  for (const int power : {0, 8, 24, 31, 32, 53, 60, 63, 64}) {
    for (const wide step : {-1.0L, 0.0L, 1.0L}) {
      all.push_back(std::ldexp(1.0L, power) + step);
      all.push_back(-all.back());
    }
  }
  return all;
}

template <class T>
std::vector<T> awkward_values() {
  std::vector<T> all;
  for (const wide x : awkward_numbers()) {
    if constexpr (std::integral<T>) {
      if (!(x >= std::numeric_limits<T>::min() && x <= std::numeric_limits<T>::max())) continue;
    }
    all.push_back(static_cast<T>(x));
  }
  return all;
}

/// One bit for each comparison.
auto all_comparisons(const auto& a, const auto& b) {
  const auto bit = [](auto truth, int weight) { return sl::cast<int>(std::move(truth)) * weight; };
  return bit(sl::less(a, b), 1) + bit(sl::less_equal(a, b), 2) + bit(sl::greater(a, b), 4) +
         bit(sl::greater_equal(a, b), 8) + bit(sl::equal(a, b), 16) + bit(sl::not_equal(a, b), 32);
}

int expected_bits(wide a, wide b) {
  return a < b ? 1 + 2 + 32 : a > b ? 4 + 8 + 32 : a == b ? 2 + 8 + 16 : 32;
}

template <class A, class B>
void check_arrays() {
  const auto as = awkward_values<A>();
  const auto bs = awkward_values<B>();
  const auto a = upload(as);
  const auto b = upload(bs);
  const auto found = elements_of(all_comparisons(sl::reshape(a, {as.size(), 1}), b));
  ASSERT_EQ(found.size(), as.size() * bs.size());
  for (std::size_t i = 0; i != found.size(); ++i) {
    const auto x = static_cast<wide>(as[i / bs.size()]);
    const auto y = static_cast<wide>(bs[i % bs.size()]);
    ASSERT_EQ(found[i], expected_bits(x, y))
        << std::setprecision(21) << x << " as " << sl::dtype_of<A> << " and " << y << " as "
        << sl::dtype_of<B>;
  }
}

template <class A, class Scalar>
void check_scalars() {
  const auto as = awkward_values<A>();
  const auto a = upload(as);
  for (const Scalar scalar : awkward_values<Scalar>()) {
    const auto found = elements_of(all_comparisons(scalar, a));
    ASSERT_EQ(found.size(), as.size());
    for (std::size_t i = 0; i != as.size(); ++i) {
      const auto x = static_cast<wide>(as[i]);
      ASSERT_EQ(found[i], expected_bits(static_cast<wide>(scalar), x))
          << std::setprecision(21) << scalar << " and " << x << " as " << sl::dtype_of<A>;
    }
  }
}

TEST(MixedTypes, ArraysCompareExactly) {
  check_arrays<int64_t, uint64_t>();
  check_arrays<uint64_t, std::int8_t>();
  check_arrays<int, float>();
  check_arrays<bfloat16, std::uint32_t>();
  check_arrays<uint64_t, float>();
  check_arrays<double, int64_t>();
  const auto z = upload<std::complex<float>>({2e7F, 2e7F, {2e7F, 1}});
  const auto n = upload<int>({20000001, 20000000, 20000000});
  EXPECT_THAT(elements_of(sl::equal(z, n)), ElementsAre(false, true, false));
  EXPECT_THAT(elements_of(sl::not_equal(n, z)), ElementsAre(true, false, true));
}

TEST(MixedTypes, ScalarsCompareExactly) {
  check_scalars<std::uint8_t, int64_t>();
  check_scalars<uint64_t, wide>();
  check_scalars<float, int64_t>();
  EXPECT_THAT(elements_of(sl::equal(upload<float>({0.1F, 0.2F}), 0.1)), ElementsAre(true, false));
  EXPECT_VALUE(sl::all(sl::greater(upload<uint64_t>({0, ~0ULL}), -3)), true);

  const sl::result<int64_t> above = (int64_t{1} << 60) + 1;
  EXPECT_VALUE(sl::equal(above, sl::result<uint64_t>(uint64_t{1} << 60U)), false);
  EXPECT_VALUE(sl::greater(above, 0x1p60), true);
  EXPECT_VALUE(sl::less(sl::result<std::uint8_t>(255), 256), true);
  EXPECT_VALUE(sl::less(sl::result<float>(2e7F), 20000001), true);
  EXPECT_VALUE(sl::equal(sl::result<float>(0.1F), 0.1), true);
}

/// Just above, at and just below the midpoints between bfloat16s, which one float cannot tell
/// apart.
template <class T>
void check_rounding_to_bfloat16() {
  std::vector<T> values;
  std::vector<float> expected;
  for (int power = 25; power < std::numeric_limits<T>::digits; ++power) {
    const wide base = std::ldexp(1.0L, power);
    const wide unit = base / 128;
    const wide sign = std::is_signed_v<T> && power % 2 != 0 ? -1 : 1;
    for (const auto& [x, rounded] : {std::pair(base + unit / 2 + 1, base + unit),
                                     {base + unit / 2, base},
                                     {base + 3 * unit / 2 - 1, base + unit},
                                     {2 * base - 1, 2 * base}}) {
      values.push_back(static_cast<T>(sign * x));
      expected.push_back(static_cast<float>(sign * rounded));
    }
  }
  const auto x = upload(values);
  EXPECT_THAT(elements_of(sl::cast<float>(sl::cast<bfloat16>(x))),
              testing::ElementsAreArray(expected));
  auto out = sl::zeros<bfloat16>({values.size()}, space{});
  EXPECT_OK(sl::assign(out, x));
  EXPECT_THAT(elements_of(out), testing::ElementsAreArray(expected));
  for (std::size_t i = 0; i != values.size(); ++i) ASSERT_EQ(bfloat16(values[i]), expected[i]);
}

TEST(MixedTypes, ConversionsRoundOnce) {
  check_rounding_to_bfloat16<int>();
  check_rounding_to_bfloat16<int64_t>();
  check_rounding_to_bfloat16<uint64_t>();
  constexpr int64_t n = (1 << 30) + (1 << 22) + 1;
  EXPECT_THAT(elements_of(sl::constant<bfloat16>(n, {1}, space{})), ElementsAre(0x1.02p30F));
  EXPECT_THAT(elements_of(sl::full<bfloat16>({1}, n, space{})), ElementsAre(0x1.02p30F));
  constexpr double above_midpoint = 1 + 0x1p-11 + 0x1p-40;
  EXPECT_EQ(sl::float16(above_midpoint), 1 + 0x1p-10F);
  EXPECT_THAT(elements_of(sl::constant<sl::float16>(above_midpoint, {1}, space{})),
              ElementsAre(1 + 0x1p-10F));
  EXPECT_THAT(elements_of(sl::constant<float>(1 + 0x1p-24L + 0x1p-60L, {1}, space{})),
              ElementsAre(1 + 0x1p-23F));
  EXPECT_THAT(elements_of(sl::full<int64_t>({1}, 0x1p60L + 1, space{})),
              ElementsAre((int64_t{1} << 60) + 1));
}

TEST(MixedTypes, AnyByteButZeroIsTrue) {
  std::vector<std::uint8_t> bytes(12000);
  for (std::size_t i = 0; i != bytes.size(); ++i)
    bytes[i] = std::array<std::uint8_t, 6>{2, 255, 0, 128, 1, 0}[i % 6];
  const auto held = sl::to(space{}, sl::view(reinterpret_cast<const bool*>(bytes.data()), {12000}));
  const auto x = sl::reshape(held, {100, 120});
  EXPECT_VALUE(sl::norm(sl::slice(held, sl::range_slice{0, 150})), 10);
  EXPECT_VALUE(sl::norm(x, 1), 8000);
  EXPECT_VALUE(sl::norm(x, sl::inf), 1);
  EXPECT_VALUE(sl::sum(x), 8000);
  EXPECT_VALUE(sl::count(x), 8000);
  EXPECT_VALUE(sl::dot(x, x), 8000);
  EXPECT_VALUE(sl::argmax(x), 0);
  EXPECT_VALUE(sl::prod(sl::slice(held, sl::range_slice{0, 2})), 1);
  EXPECT_VALUE(sl::mean(sl::slice(held, sl::range_slice{1, 12000, 6})), 1);
  EXPECT_VALUE(sl::total_norm(std::array{x, x}, 1), 16000);
  EXPECT_THAT(elements_of(sl::sum(x, sl::axes{1})), testing::Each(80));
  EXPECT_VALUE(sl::sum(sl::sum_sq(x, sl::axes{0})), 8000);
  EXPECT_VALUE(sl::sum(x + 1), 20000);
  EXPECT_VALUE(sl::count(sl::logical_and(x, sl::flip(x, 1))), 4000);
  EXPECT_VALUE(sl::count(sl::equal(x, true)), 8000);
  const sl::allow_scalar permit;
  EXPECT_EQ(int{sl::get(held, 1).value()}, 1);
  EXPECT_THAT(elements_of(sl::slice(held, sl::range_slice{0, 3})), ElementsAre(true, true, false));
}

}  // namespace
}  // namespace test
