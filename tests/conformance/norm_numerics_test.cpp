// Special values, range, accuracy and repeatability, on inputs chosen to be hard.
#include <cfloat>
#include <cmath>

#include "conformance/suite.hpp"

namespace test {
namespace {

using enum sl::dtype;

const std::vector<double> every_kind{0, 0.5, 1, 2, 2.5, 3, sl::inf, -0.5, -2, -sl::inf};

struct float_format {
  sl::dtype real;
  sl::dtype complex;
  wide tiniest;
  wide largest;
  wide epsilon;
};
constexpr std::array formats{float_format{float32, complex64, FLT_TRUE_MIN, FLT_MAX, FLT_EPSILON},
                             float_format{float64, complex128, DBL_TRUE_MIN, DBL_MAX, DBL_EPSILON}};

TEST(NormNumerics, SpecialValuesFollowTheTableWhereverTheyLie) {
  const std::array<wide, 4> kinds{0, -3, INFINITY, NAN};
  for (const sl::dtype type : {float16, bfloat16, float32, float64, complex64, complex128}) {
    for (const wide background : kinds) {
      for (const wide first : kinds) {
        for (const wide last : kinds) {
          std::vector<number> buffer(41, background);
          buffer.front() = first;
          buffer.back() = last;
          check_norms(type, buffer, every_kind);
        }
      }
    }
  }
}

TEST(NormNumerics, SpecialValuesSurviveEveryMerge) {
  for (const sl::dtype type : {float32, float64}) {
    for (const wide special : {wide{0}, wide{INFINITY}, wide{NAN}}) {
      for (const std::size_t position : {5U, 69999U}) {
        std::vector<number> buffer(70000, 1.5L);
        buffer[position] = special;
        check_norms(type, buffer, {1, 2, 2.5, sl::inf, -2, -sl::inf});
      }
    }
  }
}

TEST(NormNumerics, AnInfinitePartHidesANanPart) {
  for (const float_format& f : formats) {
    check_norms(f.complex, {{INFINITY, NAN}, {3, 4}, {NAN, -wide{INFINITY}}}, every_kind);
    check_norms(f.complex, {{INFINITY, NAN}, {0, NAN}}, every_kind);
  }
}

TEST(NormNumerics, EmptyViewsGiveZero) {
  for (const sl::dtype type : all_types()) {
    check_norms(type, {1}, make_layout({3, 0}, {0, 1}), every_kind);
  }
  EXPECT_VALUE(sl::norm(sl::zeros<float>({0}, space{}), -1), 0);
  EXPECT_VALUE(sl::norm(sl::view(sl::handle_t<space, float>{}, {0, 3}, space{})), 0);
}

TEST(NormNumerics, TheEndsOfTheRangeAreReached) {
  for (const float_format& f : formats) {
    for (const sl::dtype type : {f.real, f.complex}) {
      check_norms(type, {f.largest}, every_kind);
      check_norms(type, {f.largest}, {0.02, 0.005, 0.001, -0.001, -0.01, 1e-5});
      check_norms(type, {f.largest, 0, f.tiniest}, {1, 2, 2.5, 3, 1e6});
      check_norms(type, {f.largest, f.largest}, every_kind);
      check_norms(type, {f.largest, f.tiniest}, {0.01, -0.01, -1});
      check_norms(type, std::vector<number>(5000, f.tiniest), every_kind);
      check_norms(type, std::vector<number>(5000, f.largest / 8192), every_kind);
    }
    // These moduli do not fit the type, or round badly in it, though the norms are fine.
    check_norms(f.complex, std::vector<number>(4, {f.largest, f.largest}), {-1, -2, 0, sl::inf});
    check_norms(f.complex, std::vector<number>(5000, {f.tiniest, f.tiniest}), every_kind);
  }
}

TEST(NormNumerics, ScaleMayChangeAnywhereInEitherDirection) {
  for (const float_format& f : formats) {
    const std::array<wide, 5> levels{0, f.tiniest * 1024, std::sqrt(f.tiniest), 1,
                                     f.largest / 65536};
    for (const wide before : levels) {
      for (const wide after : levels) {
        std::vector<number> buffer(9000, before * 0.7L);
        buffer.resize(20000, after * 0.9L);
        check_norms(f.real, buffer, {1, 2, 3, 1.5, -1.5});
        check_norms(f.complex, buffer, {1, 2});
      }
    }
  }
}

TEST(NormNumerics, ErrorDoesNotGrowWithLength) {
  constexpr std::size_t n = 400000;
  for (const float_format& f : formats) {
    std::vector<number> rising(n);
    for (std::size_t i = 0; i != n; ++i) rising[i] = 1 + static_cast<wide>(i) / 7;
    check_norms(f.real, rising, {1, 2, 1.1, 0.3});
    std::ranges::reverse(rising);
    check_norms(f.real, rising, {-1.1});
    // Each small term is lost if it is added straight to the large one.
    std::vector<number> one_large(n, f.epsilon * 0.49L);
    one_large.front() = 1;
    check_norms(f.real, one_large, {1, 1.001});
  }
}

TEST(NormNumerics, RandomDataIsRightToAboutTwoEpsilons) {
  generator random(6);
  std::vector<float> values(100000);
  for (float& x : values) x = static_cast<float>(random.signed_unit());
  std::vector<wide> magnitudes(values.size());
  std::ranges::transform(values, magnitudes.begin(), magnitude_of<float>);
  for (const double p : {1, 2}) {
    const wide expected = reference_norm(magnitudes, p);
    EXPECT_LE(std::abs(sl::norm(upload(values), p).value() - expected), 2 * FLT_EPSILON * expected);
  }
}

TEST(NormNumerics, ExtremeOrders) {
  generator random(7);
  for (const float_format& f : formats) {
    for (const sl::dtype type : {f.real, f.complex}) {
      for (const wide centre : {wide{1}, std::sqrt(wide{2}), f.largest / 3, f.tiniest * 0x1p60L}) {
        std::vector<number> close(300);
        for (number& x : close) x = centre * (1 + 20 * f.epsilon * random.signed_unit());
        check_norms(type, close, {100, 1e4, 1e7, 1e10, 1e15, 1e19, 1e30, 1e300});
        check_norms(type, close, {-100, -1e7, -1e15, -1e19, -1e300});
      }
      check_norms(type, {f.tiniest * 5, f.tiniest * 9}, {0.008, 1e-3, 1e-4, 1e-30, -1e-3, -1e-30});
    }
  }
}

TEST(NormNumerics, ALoneElementIsItsOwnNormHoweverSmallP) {
  for (const double p : {1e-4, 1e-20, 1e-300}) {
    EXPECT_FLOAT_EQ(sl::norm(upload<float>({0, -1e-30F, 0}), p).value(), 1e-30F);
    EXPECT_DOUBLE_EQ(sl::norm(upload<double>({sl::inf, 7e200}), -p).value(), 7e200);
  }
}

TEST(NormNumerics, HugeBroadcastsAreCountedNotWalked) {
  auto pair = upload<double>({3, 4});
  const auto repeated = sl::broadcast_to(pair, {index{1} << 60, 2});
  EXPECT_VALUE(sl::norm(repeated, 2), 5 * 0x1p30);
  EXPECT_VALUE(sl::norm(repeated, 0), 0x1p61);
  EXPECT_TRUE(is_norm(sl::norm(repeated, 4), std::pow(337.0L, 0.25L) * 0x1p15L, 4));
}

TEST(NormNumerics, EveryHalfPrecisionValueIsWidenedExactly) {
  for (const sl::dtype type : {float16, bfloat16}) {
    std::vector<number> finite;
    for (unsigned bits = 1; bits < (type == float16 ? 0x7c00U : 0x7f80U); ++bits) {
      const unsigned mantissa_bits = type == float16 ? 10 : 7;
      const unsigned exponent = bits >> mantissa_bits;
      const unsigned mantissa =
          bits % (1U << mantissa_bits) + (exponent > 0 ? 1U << mantissa_bits : 0);
      finite.emplace_back(std::ldexp(
          wide(mantissa), static_cast<int>(std::max(exponent, 1U)) - (type == float16 ? 25 : 134)));
    }
    check_norms(type, finite, {0, 1, -1, sl::inf, -sl::inf});
  }
}

TEST(NormNumerics, RepeatsBitForBit) {
  generator random(8);
  std::vector<double> values(90000);
  for (double& x : values) x = random.signed_unit();
  auto x = upload(values);
  for (const double p : {1.0, 2.0, 2.5}) {
    const auto first = sl::norm(x, p);
    ASSERT_OK(first);
    for (int run = 0; run != 3; ++run) EXPECT_VALUE(sl::norm(x, p), *first);
  }
}

TEST(NormNumerics, ComplexElementsNeedOnlyTheirPartsAlignment) {
  auto parts = upload(std::vector<float>(2002, 1.0F));
  // An OpenCL handle counts whole elements, so there this is the buffer's start.
  // NOLINTNEXTLINE(readability-qualified-auto): there it is no pointer either
  const auto first = sl::detail::handle_cast<std::complex<float>>(parts->data() + 1);
  const auto x = sl::view(first, {1000}, space{});
  EXPECT_TRUE(is_norm(sl::norm(x, 1), 1000 * std::sqrt(2.0L), 1));
  EXPECT_OK(sl::fill(x, std::complex<float>(3, 4)));
  EXPECT_VALUE(sl::norm(x, 1), 5000);
  EXPECT_VALUE(sl::norm(parts, -sl::inf), 1);
}

}  // namespace
}  // namespace test
