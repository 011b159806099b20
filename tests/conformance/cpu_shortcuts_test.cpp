// The CPU's loops for whole reductions of small inputs, at the sizes where one gives way to
// another.
#include "conformance/lines.hpp"
#include "conformance/suite.hpp"
#include "support/statistics.hpp"

namespace test {
namespace {

/// They are found without a plan, unless they go into memory.
TEST(Cpu, SmallRunsInAnyOrderGiveTheBitsOfThePlannedWay) {
  generator random(14);
  const auto compare = [&]<class F>(F scale) {
    const auto rank = static_cast<std::size_t>(random.between(1, 4));
    const layout shape = random_layout(
        random, random_extents(random, rank, random.between(1, random.pick({40, 5000, 70000}))),
        true);
    SCOPED_TRACE(to_string(shape));
    std::vector<F> cells(static_cast<std::size_t>(buffer_length(shape)));
    for (F& x : cells) x = static_cast<F>(random.signed_unit()) * scale;
    const auto x = view_with<4>(cells, shape);
    for (const double p : {1.0, 2.0, 3.0, sl::inf})
      EXPECT_VALUE(sl::norm(x, p), elements_of(sl::norm(x, p, sl::keepdims)).at(0)) << p;
    EXPECT_VALUE(sl::sum(x), elements_of(sl::sum(x, sl::keepdims)).at(0));
  };
  for (int round = 0; round != 300; ++round) {
    compare(random.pick({1.0F, 1.0F, 1e30F, 1e-30F, 0.0F}));
    compare(random.pick({1.0, 1.0, 1e300, 1e-300}));
  }
}

TEST(Cpu, RunsOfAFewVectorsGiveTheBitsOfThePlannedWay) {
  generator random(21);
  const auto compare = [&]<class F>(F) {
    for (std::vector<F> x; x.size() != 40;) {
      x.push_back(static_cast<F>(random.signed_unit()));
      for (const double p : {1.0, 2.0, 3.0, sl::inf})
        EXPECT_VALUE(sl::norm(x, p), elements_of(sl::norm(x, p, sl::keepdims)).at(0)) << x.size();
      EXPECT_VALUE(sl::sum(x), elements_of(sl::sum(x, sl::keepdims)).at(0)) << x.size();
    }
  };
  compare(float{});
  compare(double{});
}

TEST(Cpu, OtherReductionsOfRunsGiveTheBitsOfThePlannedWay) {
  generator random(37);
  const auto compare = [&]<class F>(F scale, index length) {
    SCOPED_TRACE(length);
    std::vector<F> cells(2 * static_cast<std::size_t>(length));
    const auto shift = random.pick<double>({0, 2, -2});
    for (F& x : cells) x = static_cast<F>(random.signed_unit() + shift) * scale;
    const auto x = sl::view(cells.data(), {length}).value();
    const auto y = sl::view(cells.data() + length, {length}).value();
    const auto z =
        sl::view(reinterpret_cast<const std::complex<F>*>(cells.data()), {length}).value();
    const auto expect = [](auto function, const auto& input) {
      EXPECT_VALUE(function(input), elements_of(function(input, sl::keepdims)).at(0))
          << function.name;
    };
    const auto expect_sums = [&](const auto& input) {
      expect(sl::asum, input);
      expect(sl::sum_sq, input);
      expect(sl::mean, input);
    };
    expect_sums(x);
    expect_sums(x - y);
    expect_sums(z);
    expect(sl::maximum, x - y);
    EXPECT_VALUE(sl::maximum(x), *std::max_element(x.data(), y.data()));
    EXPECT_VALUE(sl::minimum(x), *std::min_element(x.data(), y.data()));
  };
  for (index length = 1; length < 70000; length += 1 + length / 8) {
    compare(random.pick({1.0F, 1.0F, 1e-21F, 0.0F}), length);
    compare(random.pick({1.0, 1.0, 1e-160, 1e150}), length);
  }
}

TEST(Cpu, AsumOfComplexLinesAddsPartsAndNotModuli) {
  const std::vector<std::complex<float>> cells(60, {3, -4});
  EXPECT_THAT(elements_of(sl::asum(sl::reshape(cells, {20, 3}), sl::axes{1})), testing::Each(21));
  const auto parts = sl::view(reinterpret_cast<const float*>(cells.data()), {20, 6});
  EXPECT_THAT(elements_of(sl::asum(parts, sl::axes{1})), testing::Each(21));
}

/// A shortcut returns the lowest value when it has found nothing.
TEST(Cpu, ASumMayBeTheLowestValue) {
  const auto check = []<class F>(F) {
    constexpr F lowest = std::numeric_limits<F>::lowest();
    EXPECT_VALUE(sl::sum(std::vector<F>{lowest / 2, 0, lowest / 2}), lowest);
  };
  check(float{});
  check(double{});
  const std::complex<float> lowest = std::numeric_limits<float>::lowest();
  EXPECT_VALUE(sl::sum(std::vector{lowest / 2.0F, lowest / 2.0F}), lowest);
}

TEST(Cpu, StridesThatRepeatOrDoNotMatterAreNotTakenForOneRun) {
  const std::vector<float> cells{1, 2, 4, 8, 16, 32, 64, 128};
  EXPECT_VALUE(sl::sum(sl::view(cells.data(), {2, 2}, {1, 1})), 9.0F);
  EXPECT_VALUE(sl::sum(sl::view(cells.data(), {2, 2, 2}, {2, 2, 1})), 75.0F);
  EXPECT_VALUE(sl::sum(sl::view(cells.data(), {3, 2}, {0, 1})), 9.0F);
  EXPECT_VALUE(sl::sum(sl::view(cells.data(), {1, 3}, {1, 1})), 7.0F);
  EXPECT_VALUE(sl::sum(sl::view(cells.data(), {1, 3}, {1, 3})), 73.0F);
  EXPECT_VALUE(sl::sum(sl::view(cells.data(), {3, 1}, {1, -500})), 7.0F);
  EXPECT_VALUE(sl::sum(sl::view(cells.data(), {0, 3}, {3, 1})), 0.0F);
}

TEST(Cpu, SmallRunsAndBlocksMatchTheReference) {
  generator random(18);
  const auto compare = [&]<class T>(T) {
    const auto rank = static_cast<std::size_t>(random.between(1, 4));
    const auto extents = random_extents(random, rank, random.between(1, random.pick({70, 5000})));
    layout shape = layout::dense(extents);
    if (random.one_in(2) && rank > 1) {
      std::vector<index> wider = extents;
      for (index& extent : wider) extent += random.between(0, 2);
      shape.stride = layout::dense(wider).stride;
    }
    for (std::size_t axis = 0; axis != rank; ++axis) {
      const auto other = static_cast<std::size_t>(random.between(0, static_cast<index>(axis)));
      std::swap(shape.extent[axis], shape.extent[other]);
      std::swap(shape.stride[axis], shape.stride[other]);
      if (!random.one_in(4)) continue;
      shape.offset += (shape.extent[other] - 1) * shape.stride[other];
      shape.stride[other] = -shape.stride[other];
    }
    SCOPED_TRACE(to_string(shape));
    const std::vector<T> cells = cells_of_lines<T>(random, shape, shape.size());
    const auto check = [&](const auto& x, const auto& values) {
      expect_lines(values, shape.size(), [&](const statistic_case& choice) {
        if (choice.what == statistic::sum) return std::vector{number(sl::sum(x).value())};
        if (choice.what == statistic::iamax) return std::vector{number(sl::iamax(x).value())};
        return std::vector{number(sl::norm(x, choice.p).value())};
      });
    };
    const auto x = view_with<4>(cells, shape);
    check(x, values_at(cells, shape));
    const std::vector<T> others = ordinary_cells<T>(random, shape);
    check(x - view_with<4>(others, shape),
          differences(values_at(cells, shape), values_at(others, shape)));
  };
  for (int round = 0; round != 300; ++round) for_each_floating_type(compare);
}

}  // namespace
}  // namespace test
