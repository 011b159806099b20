// The values that docs/numerics.md promises of the reductions other than a whole norm.
#include <cmath>

#include "conformance/suite.hpp"
#include "support/cases.hpp"
#include "support/tunings.hpp"

namespace test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::FloatEq;
using testing::FloatNear;

TEST(Iamax, MatchesEveryCaseInTheFile) {
  for (const bool largest : {true, false}) {
    const auto cases = read_cases(largest ? "iamax" : "iamin");
    ASSERT_FALSE(cases.empty());
    for (const reduction_case& row : cases) {
      with_element_type(row.type, [&]<class T>() {
        auto host = sl::zeros<T>({row.buffer.size()});
        std::ranges::transform(row.buffer, host->data(), to_element<T>);
        const auto buffer = sl::to(space{}, host);
        const auto x = view_with(buffer, row.view);
        for (const step_choice steps : every_step_choice) {
          const forced_steps forced(steps);
          EXPECT_VALUE(largest ? sl::iamax(x) : sl::iamin(x), row.expected) << row.name;
        }
      });
    }
  }
}

TEST(Iamax, TiesAndNanGoByLogicalIndex) {
  for (const float special : {7.0F, NAN}) {
    std::vector<float> cells(200 * 300, 1);
    cells[3 * 300 + 250] = special;
    cells[150 * 300 + 10] = special;
    const auto buffer = upload(cells);
    const auto x = sl::reshape(buffer, {200, 300});
    EXPECT_VALUE(sl::iamax(x), 3 * 300 + 250);
    EXPECT_VALUE(sl::argmax(sl::transpose(x)), 10 * 200 + 150);
    EXPECT_VALUE(sl::iamax(sl::flip(x, 0)), 49 * 300 + 10);
    EXPECT_VALUE(sl::argmax(sl::flip(sl::transpose(x), 0)), 49 * 200 + 3);
    EXPECT_VALUE(sl::argmin(sl::flip(x, 0)), std::isnan(special) ? 49 * 300 + 10 : 0);
  }
}

TEST(Iamax, OfASmallViewToTheHostIsTheFirstOfItsTies) {
  generator random(28);
  for (int round = 0; round != 300; ++round) {
    const auto extents = random_extents(random, static_cast<std::size_t>(random.between(1, 4)),
                                        random.between(1, random.pick({50, 3000, 30000})));
    const layout view = random_layout(random, extents, false);
    std::vector<float> cells(static_cast<std::size_t>(buffer_length(view)), NAN);
    index first = -1;
    float total = 0;
    for (index i = 0; const index offset : offsets_of(view)) {
      const bool is_peak = random.one_in(view.size() / 3 + 1);
      total += cells[static_cast<std::size_t>(offset)] = is_peak ? -2 : 1;
      if (is_peak && first < 0) first = i;
      ++i;
    }
    const auto buffer = upload(cells);
    ASSERT_VALUE(sl::iamax(view_with(buffer, view)), std::max<index>(first, 0)) << to_string(view);
    ASSERT_VALUE(sl::sum(view_with(buffer, view)), total) << to_string(view);
  }
}

/// Each pair is a value, and the next that loses to it. They come in every order within a batch.
TEST(Argmax, TellsTiesFromTheNextLowerValueInEveryLayout) {
  constexpr float tiny = std::numeric_limits<float>::denorm_min();
  constexpr float huge = std::numeric_limits<float>::max();
  constexpr index side = 70;
  generator random(51);
  for (const auto& [best, lower] : {std::pair{1.0F, 1 - 0x1p-24F},
                                    {tiny, 0.0F},
                                    {0.0F, -tiny},
                                    {-0.0F, -tiny},
                                    {-1.0F, -1 - 0x1p-23F},
                                    {INFINITY, huge},
                                    {NAN, INFINITY},
                                    {-huge, -INFINITY},
                                    {-INFINITY, -INFINITY}}) {
    for (const layout& shape :
         {make_layout({side, side}, {side, 1}, 1), make_layout({side, side}, {1, side}),
          make_layout({side, side}, {side + 1, -1}, side - 1),
          make_layout({side, side}, {-side, -1}, side * side - 1)}) {
      const index first = best == lower ? 0 : random.between(0, side * side - 1);
      std::vector<float> cells(static_cast<std::size_t>(buffer_length(shape)), NAN);
      for (index i = 0; const index offset : offsets_of(shape)) {
        cells.begin()[offset] = i == first || (i > first && random.one_in(2)) ? best : lower;
        ++i;
      }
      const auto placed = upload(cells);
      EXPECT_VALUE(sl::argmax(view_with<2>(placed, shape)), first)
          << best << ", " << to_string(shape);
    }
  }
}

TEST(Iamax, ComparesExactlyWhereMagnitudesWouldNotFit) {
  EXPECT_VALUE(sl::iamax(upload<std::int64_t>({INT64_MAX, INT64_MIN, -INT64_MAX})), 1);
  EXPECT_VALUE(sl::iamin(upload<std::uint64_t>({UINT64_MAX, UINT64_MAX - 1})), 1);
  EXPECT_VALUE(sl::iamax(upload<std::complex<float>>({{2e38F, 2e38F}, {3e38F, -3e38F}})), 1);
  EXPECT_VALUE(sl::iamax(upload<std::complex<float>>({{3e38F, 3e38F}, {0, INFINITY}})), 1);
  EXPECT_VALUE(sl::iamax(upload<std::complex<float>>({{5, 0}, {3, 3}})), 1);
}

TEST(Extremes, OrderTheZerosButTheirPositionsDoNot) {
  const auto zeros = upload<float>({0.0F, -0.0F, 0.0F});
  EXPECT_TRUE(std::signbit(sl::minimum(zeros).value()));
  EXPECT_FALSE(std::signbit(sl::maximum(zeros).value()));
  EXPECT_VALUE(sl::argmin(zeros), 0);
}

TEST(Sums, PartialSumsOfSquaresAreNotSquaredAgain) {
  for (const step_choice steps : every_step_choice) {
    const forced_steps forced(steps);
    const auto twos = sl::full({2, 100000}, 2.0F, space{});
    const auto upright = sl::full({100000, 2}, 2, space{});
    EXPECT_VALUE(sl::sum_sq(sl::slice(twos, 0, sl::full_extent)), 400000);
    EXPECT_THAT(elements_of(sl::sum_sq(twos, sl::axes{1})), ElementsAre(400000, 400000));
    EXPECT_THAT(elements_of(sl::sum_sq(upright, sl::axes{0})), ElementsAre(400000, 400000));
  }
}

TEST(Sums, ColumnsAreAsAccurateAsRows) {
  // A plain float sum of these is off by more than 1000 eps.
  constexpr index n = 30000;
  const auto close = Each(FloatNear(static_cast<float>(n * double{0.1F}), n * 0.1F * 4 * 0x1p-23F));
  for (const index width : {3, 20}) {
    EXPECT_THAT(elements_of(sl::sum(sl::full({n, width}, 0.1F, space{}), sl::axes{0})), close);
    EXPECT_THAT(elements_of(sl::asum(sl::full({n, width}, 0.1F, space{}), sl::axes{0})), close);
    EXPECT_THAT(elements_of(sl::sum(sl::full({width, n}, 0.1F, space{}), sl::axes{1})), close);
  }
}

TEST(Sums, IntegersWrapAndDotConjugates) {
  EXPECT_VALUE(sl::sum(upload<std::int64_t>({INT64_MAX, 1})), INT64_MIN);
  EXPECT_VALUE(sl::mean(upload<std::int64_t>({INT64_MAX, INT64_MAX})), 0x1p63);
  const auto bytes = sl::full<std::uint8_t>({70000}, 255, space{});
  EXPECT_VALUE(sl::dot(bytes, bytes), 70000LL * 255 * 255);
  const auto i = upload<std::complex<float>>({{0, 1}});
  EXPECT_VALUE(sl::dot(i, upload<std::complex<float>>({{2, 0}})), std::complex<float>(0, -2));
}

TEST(Prod, DoesNotOverflowOnTheWay) {
  std::vector<float> cells;
  for (int i = 0; i != 5000; ++i) cells.insert(cells.end(), {0x1p100F, 0x1p-140F, -0x1p40F, 1});
  EXPECT_VALUE(sl::prod(upload(cells)), 1);
  EXPECT_VALUE(sl::prod(upload<float>({1e30F, 1e30F})), INFINITY);
  EXPECT_VALUE(sl::prod(upload<float>({1e30F, 0, 1e30F})), 0);
  EXPECT_TRUE(std::isnan(sl::prod(upload<float>({INFINITY, 0})).value()));
  const auto two = upload<float>({-2});
  EXPECT_VALUE(sl::prod(sl::broadcast_to(two, {11})), -2048);
  EXPECT_VALUE(sl::prod(sl::broadcast_to(two, {index{1} << 62})), INFINITY);
}

TEST(Norms, KeepTheirRangeAlongEveryAxis) {
  // Neighbouring results have scales from zero and subnormal to nearly the largest.
  constexpr std::array scales{0.0F, 0x1p-147F, 0x1p-80F, 1.0F, 0x1p80F, 0x1p120F};
  for (const index results : {3, 36, 300}) {
    for (const index root : {2, 8, 30}) {
      std::vector<float> cells;
      std::vector<float> expected;
      for (index i = 0; i != results; ++i) {
        const float scale = scales.at(static_cast<std::size_t>(i * 5 % 6));
        cells.insert(cells.end(), static_cast<std::size_t>(root * root), -scale);
        expected.push_back(scale * static_cast<float>(root));
      }
      const auto buffer = upload(cells);
      const auto rows = sl::reshape(buffer, {results, root * root});
      EXPECT_EQ(elements_of(sl::norm(rows, sl::axes{1})), expected);
      EXPECT_EQ(elements_of(sl::norm(sl::to(space{}, sl::transpose(rows)), sl::axes{0})), expected);
    }
  }
}

TEST(Normalize, WorksAtBothEndsOfTheRange) {
  const float half_root = std::sqrt(0.5F);
  for (const float size : {0x1p-149F, 1e-40F, 1.0F, 3e38F}) {
    const auto x = upload<float>({size, -size});
    EXPECT_THAT(elements_of(sl::normalize(x)),
                ElementsAre(FloatEq(half_root), FloatEq(-half_root)));
    EXPECT_THAT(elements_of(sl::normalize(x, 1)), ElementsAre(0.5F, -0.5F));
    EXPECT_THAT(elements_of(sl::normalize(x, sl::inf)), ElementsAre(1, -1));
    EXPECT_THAT(elements_of(sl::normalize(x, 0.5)), ElementsAre(FloatEq(0.25F), FloatEq(-0.25F)));
  }
  EXPECT_THAT(elements_of(sl::normalize(upload<double>({0x1p-1074, 0x3p-1074}), 1)),
              ElementsAre(0.25, 0.75));
  EXPECT_THAT(elements_of(sl::normalize(upload<float>({0, 0}))), ElementsAre(0, 0));
  EXPECT_THAT(elements_of(sl::normalize(upload<float>({1, NAN}))), Each(testing::IsNan()));
}

TEST(Normalize, TakesAxesAndEveryKindOfElement) {
  const auto cells = upload<std::int8_t>({3, -4, 0, 0, 0, 7});
  const auto x = sl::reshape(cells, {3, 2});
  EXPECT_THAT(elements_of(sl::normalize(x, sl::axes{1})), ElementsAre(0.6, -0.8, 0, 0, 0, 1));
  auto out = sl::zeros<double>({2, 3}, space{});
  EXPECT_OK(sl::normalize(sl::flip(x, 0), sl::inf, sl::axes{0}, sl::into(sl::transpose(out))));
  EXPECT_THAT(elements_of(out), ElementsAre(0, 0, 1, 1, 0, -4.0 / 7));
  EXPECT_THAT(elements_of(sl::normalize(upload<sl::float16>({1.0F, 3.0F}), 1)),
              ElementsAre(0.25F, 0.75F));
  EXPECT_THAT(elements_of(sl::normalize(upload<sl::bfloat16>({1.0F, 3.0F}), 1)),
              ElementsAre(0.25F, 0.75F));
  EXPECT_THAT(elements_of(sl::normalize(upload<std::complex<float>>({{3, 4}}))),
              ElementsAre(std::complex<float>(0.6F, 0.8F)));
  EXPECT_THAT(elements_of(sl::normalize(sl::full({300, 400}, 3.0F, space{}), sl::axes{1})),
              Each(0.05F));
}

}  // namespace
}  // namespace test
