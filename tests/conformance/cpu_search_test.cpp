// The CPU's quick ways to iamax, which find the largest magnitude first and its place afterwards.
#include "conformance/suite.hpp"
#include "support/guarded_pages.hpp"

namespace test {
namespace {

/// The gaps hold the largest magnitude too, and every later element ties.
TEST(Cpu, ASearchOfRowsSkipsTheirGapsAndStaysWithinTheirEnds) {
  const guarded_pages pages(1 << 16);
  const auto check = [&]<class F>(F, const layout& shape) {
    SCOPED_TRACE(to_string(shape));
    const std::vector<index> offsets = offsets_of(shape);
    const index span = offsets.back() + 1;
    for (F* first : {pages.begin<F>(), pages.end<F>() - span}) {
      std::fill_n(first, span, F(-2.0F));
      const auto x = sl::view(first, {shape.extent[0], shape.extent[1], shape.extent[2]},
                              {shape.stride[0], shape.stride[1], shape.stride[2]});
      for (std::size_t i = 0; i != offsets.size(); ++i) {
        ASSERT_EQ(sl::iamax(x).value(), static_cast<index>(i));
        first[offsets[i]] = F(1.0F);
      }
    }
  };
  for (const layout& shape :
       {make_layout({1, 70, 1}, {0, 2, 1}), make_layout({1, 45, 1}, {0, 3, 1}),
        make_layout({1, 43, 3}, {0, 4, 1}), make_layout({1, 3, 2}, {0, 3, 1}),
        make_layout({1, 5, 16}, {0, 18, 1}), make_layout({1, 3, 83}, {0, 90, 1}),
        make_layout({3, 4, 19}, {100, 21, 1}), make_layout({4, 3, 8}, {30, 8, 1}),
        make_layout({1, 71, 1}, {0, 16, 1}), make_layout({1, 37, 2}, {0, 9, 1}),
        make_layout({1, 2, 1}, {0, 5, 1})}) {
    check(float{}, shape);
    check(double{}, shape);
    check(sl::bfloat16{}, shape);
    check(std::complex<float>{}, shape);
    check(std::complex<double>{}, shape);
  }
}

TEST(Cpu, ASearchOfFarApartElementsFindsTheFirstInAnyStretch) {
  generator random(33);
  const auto check = [&]<class T>(T, index count, index stride) {
    std::vector<T> cells(static_cast<std::size_t>(count * stride), T(NAN));
    const auto at = [&](index i) -> T& { return cells[static_cast<std::size_t>(i * stride)]; };
    for (index i = 0; i != count; ++i) at(i) = T(0);
    const auto x = sl::view(cells.data(), {count}, {stride});
    EXPECT_VALUE(sl::iamax(x), 0);
    for (const float best : {1e-40F, 3.0F, INFINITY, NAN}) {
      index first = count;
      for (const index place :
           {count - 1, random.between(0, count - 1), random.between(0, count - 1)}) {
        at(place) = T(place % 2 == 0 ? best : -best);
        first = std::min(first, place);
        EXPECT_VALUE(sl::iamax(x), first) << count << " x " << stride << ", " << best;
      }
    }
  };
  for (const index count : {33, 1000, 2307}) {
    for (const index stride : {3, 7, 16}) {
      check(float{}, count, stride);
      check(double{}, count, stride);
      check(std::complex<float>{}, count, stride);
      check(std::complex<double>{}, count, stride);
    }
  }
}

TEST(Cpu, ASearchOfRowsThatOverlapGoesInLogicalOrder) {
  std::vector<float> cells(200, 1);
  cells[40] = 2;
  EXPECT_VALUE(sl::iamax(sl::view(cells.data(), {2, 2, 32}, {32, 20, 1})), 32 + 20);
  EXPECT_VALUE(sl::iamax(sl::view(cells.data(), {30, 32}, {3, 1})), 3 * 32 + 31);
}

TEST(Cpu, AComplexSearchRanksSumsThatOverflowAndNaN) {
  const auto check = []<class F>(F, std::size_t count) {
    using limits = std::numeric_limits<F>;
    constexpr F large = limits::max();
    std::vector<std::complex<F>> z(count, {3, -3});
    const std::array<std::complex<F>, 6> rising{{{-2, 5},
                                                 {large, 0},
                                                 {large / 2, -large},
                                                 {-large, large},
                                                 {0, -limits::infinity()},
                                                 {limits::infinity(), -limits::quiet_NaN()}}};
    EXPECT_VALUE(sl::iamax(z), 0);
    for (const index gap : {5, 490}) {
      std::ranges::fill(z, std::complex<F>(3, -3));
      index place = 0;
      for (const std::complex<F>& next : rising) {
        place += gap;
        z[static_cast<std::size_t>(place)] = z[static_cast<std::size_t>(place) + 2] = next;
        EXPECT_VALUE(sl::iamax(z), place) << next;
        EXPECT_VALUE(sl::iamax(sl::view(z.data(), {600}, {5})), place / 5) << next;
        if (gap == 5) {
          EXPECT_VALUE(sl::iamax(sl::view(z.data(), {3, 40}, {50, 1})), place) << next;
        }
      }
    }
  };
  for (const std::size_t count : {3000U, 70000U}) {
    check(float{}, count);
    check(double{}, count);
  }
}

/// A thread carries its best from chunk to chunk, but not from one result to the next.
TEST(Cpu, ASearchOfManyChunksFindsTheFirstOfEachRowOnAnyNumberOfThreads) {
  constexpr index length = 330000;
  std::vector<float> cells(3 * length, 1);
  const auto put = [&](index row, index column, float x) {
    cells[static_cast<std::size_t>(row * length + column)] = x;
  };
  for (const index column : {70000, 140000, 320000}) {
    put(0, column, -9);
    put(1, column + 1, 5);
    put(2, column + 2, 9);
  }
  for (const int threads : {1, 2, 4}) {
    const sl::cpu space{threads};
    const auto x = sl::view(cells.data(), {3, length}, {length, 1}, space);
    const auto backwards = sl::view(&cells.back(), {3, length}, {-length, -1}, space);
    EXPECT_THAT(elements_of(sl::iamax(x, sl::axes{1})), testing::ElementsAre(70000, 70001, 70002));
    EXPECT_THAT(elements_of(sl::iamax(backwards, sl::axes{1})),
                testing::ElementsAre(9997, 9998, 9999));
    EXPECT_VALUE(sl::iamax(x), 70000);
    EXPECT_VALUE(sl::iamax(backwards), 9997);
  }
}

/// Chunks whose inf-norm is beaten are not searched. Each is 65,536 elements here.
TEST(Cpu, AScreenedSearchFindsTheFirstOfTheLargestInLogicalOrder) {
  generator random(31);
  const auto compare = [&]<class T>(T, const layout& shape) {
    SCOPED_TRACE(to_string(shape));
    const std::vector<index> offsets = offsets_of(shape);
    const index count = std::ssize(offsets);
    std::vector<T> cells(static_cast<std::size_t>(buffer_length(shape)), T(NAN));
    const auto at = [&](index i) -> T& {
      return cells[static_cast<std::size_t>(offsets[static_cast<std::size_t>(i)])];
    };
    const auto expect_at = [&](index first) {
      for (const int threads : {1, 3}) {
        const auto x = view_with<3>(cells, shape);
        EXPECT_VALUE(sl::iamax(x, sl::on(sl::cpu{threads})), first);
      }
    };
    for (index i = 0; i != count; ++i) at(i) = T(0.0F);
    expect_at(0);
    // The largest of each chunk rises, until the screen gives up.
    for (index i = 1; i != 33; ++i) at(count / 33 * i) = T(static_cast<float>(i));
    expect_at(count / 33 * 32);
    for (index i = 1; i != 33; ++i) at(count / 33 * i) = T(1.0F);
    for (const float best : {40.0F, INFINITY, NAN}) {
      index first = count;
      for (int ties = 0; ties != 5; ++ties) {
        const index place = random.between(0, count - 1);
        at(place) = T(ties % 2 == 0 ? -best : best);
        first = std::min(first, place);
        expect_at(first);
      }
    }
  };
  compare(float{}, make_layout({130, 90, 100}, {100, 13000, 1}));
  compare(double{}, make_layout({100, 90, 130}, {-1, 100, 9000}, 99));
  compare(float{}, make_layout({1, 1, 1100000}, {0, 0, 2}));
  compare(float{}, make_layout({1, 1, 1100000}, {0, 0, 9}));
  compare(double{}, make_layout({1, 1, 1100000}, {0, 0, 3}));
  compare(float{}, make_layout({1, 370000, 3}, {0, -4, 1}, index{4} * 369999));
  compare(sl::bfloat16{}, make_layout({1, 1, 1100000}, {0, 0, 1}));
  compare(sl::float16{}, make_layout({1, 1000, 1100}, {0, 1, 1003}));
}

/// With no indices to keep, the first and last axes of these become one loop, in another order.
TEST(Cpu, ASearchOfInterleavedAxesIsNotScreenedInAnotherOrder) {
  for (const layout& shape :
       {make_layout({4096, 4, 64}, {64, 2, 1}), make_layout({4096, 2, 256}, {512, 3, 2})}) {
    const std::vector<index> offsets = offsets_of(shape);
    std::vector<float> cells(static_cast<std::size_t>(buffer_length(shape)));
    for (const std::size_t place : {100000U, 200002U}) {
      cells[place] = static_cast<float>(place);
      EXPECT_VALUE(sl::iamax(view_with<3>(cells, shape), sl::on(sl::cpu{1})),
                   std::ranges::find(offsets, static_cast<index>(place)) - offsets.begin());
    }
  }
}

}  // namespace
}  // namespace test
