// Complex arithmetic over the whole range, against long double.
#include "conformance/suite.hpp"

namespace test {
namespace {

template <class F>
class ComplexRange : public testing::Test {
 protected:
  using value = std::complex<F>;
  using limits = std::numeric_limits<F>;
  static constexpr F t = limits::denorm_min();
  static constexpr F infinite = limits::infinity();
  static constexpr F not_a_number = limits::quiet_NaN();

  /// Half of them have parts of like size, which is where terms cancel.
  std::vector<value> across_all_exponents(std::size_t count) {
    constexpr index lowest = limits::min_exponent - limits::digits;
    const auto any_exponent = [&] {
      const index edge = random_.between(0, 30);
      return random_.pick({lowest + edge, limits::max_exponent - edge, edge - 15,
                           random_.between(lowest, limits::max_exponent)});
    };
    const auto part = [&](index exponent) {
      return static_cast<F>(std::ldexp(random_.signed_unit() * 0.999, static_cast<int>(exponent)));
    };
    std::vector<value> all(count);
    for (value& z : all) {
      const index exponent = any_exponent();
      const F re = part(exponent);
      z = {re, part(random_.one_in(2) ? exponent : any_exponent())};
      if (z == value{}) z = {t, -t};
    }
    return all;
  }

  /// Within 8 eps of the modulus, and one subnormal. A part beyond the range must be infinite.
  template <class Reference>
  static void expect_close(const std::vector<value>& found, std::size_t count,
                           Reference expected_at) {
    ASSERT_EQ(found.size(), count);
    for (std::size_t i = 0; i != count; ++i) {
      const number expected = expected_at(i);
      const wide bound = 8 * limits::epsilon() * std::abs(expected) + t;
      const auto is_close = [&](F part, wide right) {
        if (std::isinf(part)) return std::copysign(wide{1}, part) * right + bound >= limits::max();
        return std::abs(part - right) <= bound;
      };
      ASSERT_TRUE(is_close(found[i].real(), expected.real()) &&
                  is_close(found[i].imag(), expected.imag()))
          << "element " << i << " is " << found[i] << ", not " << expected;
    }
  }

  static bool is_infinite(value z) { return std::isinf(z.real()) || std::isinf(z.imag()); }
  static bool is_nan(value z) { return !is_infinite(z) && std::isnan(std::abs(z)); }

 private:
  generator random_{11};
};

using precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(ComplexRange, precisions);

TYPED_TEST(ComplexRange, FunctionsAreWithinEightEps) {
  constexpr TypeParam t = TestFixture::t;
  auto a = this->across_all_exponents(3000);
  auto b = this->across_all_exponents(3000);
  a[0] = {3 * t, t};
  b[0] = {t, 2 * t};
  a[1] = {t, t};
  const auto x = upload(a);
  const auto y = upload(b);
  const auto expect = [&](const auto& found, auto reference) {
    this->expect_close(elements_of(found), a.size(),
                       [&](std::size_t i) { return reference(number(a[i]), number(b[i])); });
  };
  expect(x * y, std::multiplies<>{});
  expect(x / y, std::divides<>{});
  expect(sl::sqrt(x), [](number z, number) { return std::sqrt(z); });
  expect(sl::log(x), [](number z, number) { return std::log(z); });

  generator random(5);
  const double reach = 1 - std::log(static_cast<double>(t));
  for (auto& z : a) z.real(static_cast<TypeParam>(reach * random.signed_unit()));
  expect(sl::exp(upload(a)), [](number z, number) { return std::exp(z); });
}

TYPED_TEST(ComplexRange, InfinitiesAreThoseOfAnnexG) {
  using value = typename TestFixture::value;
  constexpr TypeParam infinite = TestFixture::infinite;
  constexpr TypeParam nan = TestFixture::not_a_number;
  const std::vector<value> infinities{
      {infinite, infinite}, {-infinite, 3}, {0, infinite}, {nan, -infinite}, {infinite, nan}};
  const auto boundless = upload(infinities);
  const auto all = [&](value z) { return upload(std::vector(infinities.size(), z)); };
  const auto are_infinite = testing::Each(testing::Truly(TestFixture::is_infinite));
  const auto are_nan = testing::Each(testing::Truly(TestFixture::is_nan));
  for (const value finite :
       {value(2, 3), value(0, -TestFixture::t), value(TestFixture::limits::max(), 1)}) {
    EXPECT_THAT(elements_of(all(finite) * boundless), are_infinite);
    EXPECT_THAT(elements_of(boundless / all(finite)), are_infinite);
    EXPECT_THAT(elements_of(all(finite) / boundless), testing::Each(value(0)));
    EXPECT_THAT(elements_of(all(finite) / all(0)), are_infinite);
  }
  EXPECT_THAT(elements_of(all({infinite, -infinite}) * boundless), are_infinite);
  EXPECT_THAT(elements_of(all(0) * boundless), are_nan);
  EXPECT_THAT(elements_of(all({infinite, 1}) / boundless), are_nan);

  const auto powers = elements_of(sl::exp(upload<value>({{-infinite, infinite},
                                                         {-infinite, nan},
                                                         {-infinite, 1},
                                                         {infinite, infinite},
                                                         {infinite, nan},
                                                         {1, infinite}})));
  ASSERT_EQ(powers.size(), 6);
  EXPECT_THAT(std::vector(powers.begin(), powers.begin() + 3), testing::Each(value(0)));
  EXPECT_TRUE(std::isinf(powers[3].real()) && std::isinf(powers[4].real()) &&
              this->is_nan(powers[5]));

  for (const std::size_t count : {1U, 5U, 3000U}) {
    std::vector factors(count, value(0.5, 1));
    factors[count / 2] = {infinite, 3};
    EXPECT_TRUE(this->is_infinite(sl::prod(upload(factors)).value())) << count;
    factors.emplace_back(0);
    EXPECT_TRUE(this->is_nan(sl::prod(upload(factors)).value())) << count;
  }
  auto state = sl::partial(sl::prod, boundless);
  EXPECT_TRUE(this->is_infinite(sl::finish(sl::merge(state, state)).value()));
}

TYPED_TEST(ComplexRange, NormalizeScalesBeforeItTakesAModulus) {
  using value = typename TestFixture::value;
  const auto expected = [](std::size_t) { return number(std::sqrt(0.5L), std::sqrt(0.5L)); };
  for (const TypeParam part : {TestFixture::limits::max(), TypeParam{3}, TestFixture::t}) {
    const auto x = upload(std::vector(1600, value(part, part)));
    const auto matrix = sl::reshape(x, {40, 40});
    for (const double p : {sl::inf, -sl::inf}) {
      SCOPED_TRACE(testing::Message() << part << ", p = " << p);
      this->expect_close(elements_of(sl::normalize(sl::slice(matrix, 0, sl::range_slice{0, 1}), p)),
                         1, expected);
      this->expect_close(elements_of(sl::normalize(x, p)), 1600, expected);
      for (const index axis : {0, 1})
        this->expect_close(elements_of(sl::normalize(matrix, p, sl::axes{axis})), 1600, expected);
    }
  }
}

}  // namespace
}  // namespace test
