// Runs that the CPU reads as the integers that their bits are.
#include <numeric>

#include "conformance/lines.hpp"
#include "support/guarded_pages.hpp"

namespace test {
namespace {

/// The winner moves along the run, with its equals behind it. They alternate in sign.
TEST(Cpu, ASearchFindsItsWinnerAtAnyPlaceInEitherDirection) {
  const guarded_pages pages(1 << 13);
  const auto check = [&]<class T>(T, index count, index step) {
    SCOPED_TRACE(testing::Message() << sl::dtype_of<T> << ", " << count << " by " << step);
    for (T* lowest : {pages.begin<T>(), pages.end<T>() - count}) {
      T* first = step > 0 ? lowest : lowest + count - 1;
      const auto x = sl::view(first, {count}, {step}).value();
      std::fill_n(lowest, count, T(7));
      for (index i = count; i-- != 0;) {
        first[i * step] = static_cast<T>(i % 2 == 0 ? 5 : -5);
        ASSERT_VALUE(sl::iamin(x), i);
        if (i % 2 != 0) {
          ASSERT_VALUE(sl::argmin(x), i);
        }
      }
      // Magnitudes tie, but values do not.
      ASSERT_VALUE(sl::argmin(x), count > 1 ? 1 : 0);
    }
  };
  for (const index count : {1, 7, 16, 63, 200}) {
    for (const index step : {1, -1}) {
      check(std::int8_t{}, count, step);
      check(sl::bfloat16{}, count, step);
      check(sl::float16{}, count, step);
      check(float{}, count, step);
      check(std::int64_t{}, count, step);
    }
  }
}

TEST(Cpu, ASearchOfARunTakesBothZerosForOneAndAnyNanForAnother) {
  const auto check = []<class T>(T) {
    std::vector<T> run(1000, T(-1.0F));
    run[500] = T(-0.0F);
    run[700] = T(0.0F);
    EXPECT_VALUE(sl::argmax(run), 500);
    run[800] = T(NAN);
    run[600] = T(-NAN);
    EXPECT_VALUE(sl::argmax(run), 600);
    EXPECT_VALUE(sl::argmin(sl::view(&run.back(), {1000}, {-1})), 199);
  };
  check(sl::bfloat16{});
  check(sl::float16{});
  check(double{});
}

/// The upper half of such a NaN is that of infinity.
TEST(Cpu, TheInfNormOfDoublesSeesANanWithOnlyItsLowestBit) {
  const auto nan = std::bit_cast<double>(0x7ff0'0000'0000'0001U);
  for (const std::size_t count : {3U, 100U, 70000U}) {
    for (const std::size_t place : {std::size_t{0}, count / 2, count - 1}) {
      // A lower half that would be NaN if it were an upper one.
      std::vector<double> run(count, std::bit_cast<double>(0x3ff0'0000'7fff'ffffU));
      EXPECT_VALUE(sl::norm(run, sl::inf), run[0]);
      run[place] = -sl::inf;
      EXPECT_VALUE(sl::norm(run, sl::inf), sl::inf);
      run[place] = -nan;
      EXPECT_THAT(sl::norm(run, sl::inf).value(), testing::IsNan()) << place << " of " << count;
    }
  }
}

TEST(Cpu, SumsMeansAndCountsOfBytesAreExactAtEitherEndOfTheirRange) {
  generator random(43);
  const auto check = [&]<class T>(T, std::size_t count) {
    using limits = std::numeric_limits<T>;
    std::vector<T> run(count, limits::min());
    EXPECT_VALUE(sl::sum(run), std::ssize(run) * limits::min()) << count;
    std::ranges::fill(run, limits::max());
    EXPECT_VALUE(sl::sum(run), std::ssize(run) * limits::max()) << count;
    if (count % 64 == 0) {
      const auto columns = sl::reshape(run, {64, std::ssize(run) / 64});
      EXPECT_THAT(elements_of(sl::mean(columns, sl::axes{0})), testing::Each(limits::max()));
      EXPECT_THAT(elements_of(sl::count(columns, sl::axes{0})), testing::Each(64));
    }
    for (T& x : run) x = static_cast<T>(random.one_in(3) ? 0 : random.between(0, 255));
    const index sum = std::accumulate(run.begin(), run.end(), index{0});
    EXPECT_VALUE(sl::sum(run), sum) << count;
    EXPECT_VALUE(sl::mean(run), static_cast<double>(sum) / static_cast<double>(count)) << count;
    EXPECT_VALUE(sl::count(run), std::ssize(run) - std::ranges::count(run, 0)) << count;
  };
  for (const std::size_t count : {15U, 64U, 1001U, 6400U, 32767U, 140003U}) {
    check(std::int8_t{}, count);
    check(std::uint8_t{}, count);
  }
}

/// Two neighbours share a lane of the vector that they are loaded in, and must not mix.
TEST(Cpu, DotProductsAndDistancesOfHalvesPairEachElementWithItsOwn) {
  generator random(44);
  const auto check = [&]<class T>(T, std::size_t count) {
    std::vector<T> x(count);
    std::vector<T> y(count);
    float dot = 0;
    float squares = 0;
    for (std::size_t i = 0; i != count; ++i) {
      x[i] = static_cast<float>(random.between(-4, 4));
      y[i] = static_cast<float>(random.between(-4, 4));
      dot += x[i] * y[i];
      squares += (x[i] - y[i]) * (x[i] - y[i]);
    }
    EXPECT_VALUE(sl::dot(x, y), dot) << count;
    EXPECT_VALUE(sl::sum_sq(sl::view(x) - sl::view(y)), squares) << count;
  };
  for (const std::size_t count : {5U, 64U, 333U, 70001U}) {
    check(sl::bfloat16{}, count);
    check(sl::float16{}, count);
  }
}

}  // namespace
}  // namespace test
