// reduce and mapreduce with a user's functions and reducers. Each compiler that can build them for
// a space includes this once.
#pragma once

#include "conformance/operands.hpp"
#include "support/tunings.hpp"

#ifdef __CUDACC__
#define BOTH_SIDES __host__ __device__
#else
#define BOTH_SIDES
#endif

namespace functors {

struct square {
  BOTH_SIDES double operator()(float x) const { return double{x} * x; }
};

struct larger {
  template <class T>
  BOTH_SIDES T operator()(T a, T b) const {
    return a < b ? b : a;
  }
};

/// The variance, by Welford's update and Chan's merge.
struct variance {
  struct state {
    double count;
    double mean;
    double squares;
  };
  double correction;

  BOTH_SIDES static state identity() { return {}; }
  BOTH_SIDES static void accumulate(state& s, double x) { s = merge(s, {1, x, 0}); }
  BOTH_SIDES static state merge(const state& a, const state& b) {
    const double count = a.count + b.count;
    if (count == 0) return a;
    const double gap = b.mean - a.mean;
    return {count, a.mean + gap * b.count / count,
            a.squares + b.squares + gap * gap * a.count * b.count / count};
  }
  [[nodiscard]] BOTH_SIDES double finish(const state& s) const {
    return s.squares / (s.count - correction);
  }
};

/// Where the positive elements begin and end. Its result is no element type.
struct span_of_positives {
  struct state {
    sl::index first = INT64_MAX;
    sl::index last = -1;
    short unused = 0;
  };

  BOTH_SIDES static state identity() { return {}; }
  BOTH_SIDES static void accumulate(state& s, int x, sl::index at) {
    if (x > 0) s = merge(s, {at, at, 0});
  }
  BOTH_SIDES static state merge(const state& a, const state& b) {
    return {a.first < b.first ? a.first : b.first, larger{}(a.last, b.last), 0};
  }
  BOTH_SIDES static state finish(const state& s) { return s; }
};

}  // namespace functors

namespace test {

using testing::Each;
using testing::ElementsAre;

TEST(Functors, AnInitIsFoldedInExactlyOnce) {
  for (const step_choice steps : every_step_choice) {
    const forced_steps forced(steps);
    EXPECT_VALUE(sl::reduce(std::plus<>{}, upload<int>({1, 2, 3}), 10), 16);
    EXPECT_VALUE(sl::reduce(std::plus<>{}, sl::full({100000}, 1, space{}), 10), 100010);
    EXPECT_VALUE(sl::reduce(std::plus<>{}, sl::zeros<int>({0}, space{}), 10), 10);
    for (const index width : {3, 7, 64, 101}) {
      const auto ones = sl::full({600, width}, 1, space{});
      EXPECT_THAT(elements_of(sl::reduce(std::plus<>{}, ones, 10, sl::axes{0})), Each(610));
      EXPECT_THAT(elements_of(sl::reduce(std::plus<>{}, ones, 10, sl::axes{1})), Each(width + 10));
    }
  }
}

TEST(Functors, PartialResultsAreNotMappedAgain) {
  const auto twos = sl::full({100000}, 2.0F, space{});
  EXPECT_VALUE(sl::mapreduce(functors::square{}, std::plus<>{}, twos), 400000);
  EXPECT_VALUE(
      sl::mapreduce(functors::square{}, std::plus<>{}, sl::broadcast_to(sl::slice(twos, 0), {9})),
      36);
}

TEST(Functors, MatchTheReferenceOnRandomViewsAndAxes) {
  generator random(27);
  for (std::size_t round = 0; round != 60; ++round) {
    const forced_steps forced(every_step_choice.at(round % 3));
    const auto extents = random_extents(random, 3, random.between(1, 3000));
    operand<float> x(random, random_layout(random, extents, true));
    const auto reduced = static_cast<unsigned>(random.between(0, 7));
    SCOPED_TRACE(to_string(x.view) + ", axes " + std::to_string(reduced));
    std::vector<float> sums;
    std::vector<double> squares;
    for (const auto& line : group(x.values(extents), extents, reduced)) {
      sums.push_back(10);
      squares.push_back(0);
      for (const number& each : line) {
        sums.back() += static_cast<float>(each.real());
        squares.back() += static_cast<double>(each.real() * each.real());
      }
    }
    const auto axes = axes_for(reduced);
    ASSERT_EQ(elements_of(sl::reduce(std::plus<>{}, x.get(), 10.0F, axes)), sums);
    ASSERT_EQ(elements_of(sl::mapreduce(functors::square{}, std::plus<>{}, x.get(), axes)),
              squares);
  }
}

TEST(Functors, NeedNoIdentity) {
  const auto x = upload<std::int8_t>({-7, -3, -9});
  auto out = sl::zeros<std::int8_t>({}, space{});
  EXPECT_VALUE(sl::reduce(functors::larger{}, x), -3);
  EXPECT_OK(sl::reduce(functors::larger{}, sl::flip(x, 0), sl::into(out)));
  EXPECT_THAT(elements_of(out), ElementsAre(-3));
  EXPECT_ERROR(sl::reduce(functors::larger{}, sl::slice(x, sl::range_slice{0, 0})), empty,
               "reduce");
}

TEST(Functors, AReducerKeepsItsOwnState) {
  std::vector<sl::float16> cells;
  for (int i = 0; i != 80000; ++i) cells.emplace_back(i % 4 < 2 ? 999.0F : 1001.0F);
  const auto x = upload(cells);
  EXPECT_NEAR(sl::reduce(functors::variance{0}, x).value(), 1, 1e-9);
  EXPECT_THAT(
      elements_of(sl::reduce(functors::variance{1}, sl::reshape(x, {20000, 4}), sl::axes{1})),
      Each(testing::DoubleNear(4.0 / 3, 1e-9)));
}

TEST(Functors, AReducerCanAskForLogicalIndices) {
  std::vector<int> cells(200 * 300);
  cells[3 * 300 + 250] = cells[150 * 300 + 10] = 1;
  const auto buffer = upload(cells);
  const auto found = sl::reduce(functors::span_of_positives{},
                                sl::flip(sl::transpose(sl::reshape(buffer, {200, 300})), 0));
  ASSERT_OK(found);
  EXPECT_EQ(found->first, 49 * 200 + 3);
  EXPECT_EQ(found->last, 289 * 200 + 150);
}

}  // namespace test
