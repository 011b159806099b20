// What the CPU backend promises beyond the common suite.
#include <sys/mman.h>

#include "conformance/suite.hpp"
#include "support/guarded_pages.hpp"

namespace test {
namespace {

TEST(Cpu, BitsDependNeitherOnThreadsNorOnAlignment) {
  generator random(11);
  constexpr index rows = 1000;
  constexpr index pitch = 1003;
  std::vector<double> values(rows * pitch);
  for (double& x : values) x = random.signed_unit();
  std::vector<double> moved(values.size() + 8);
  for (const auto strides : {std::array<index, 2>{500, 1}, {pitch, 1}, {pitch, 2}}) {
    for (const double p : {1.0, 2.0, 2.5}) {
      const auto alone = sl::norm(sl::view(values.data(), {rows, 500}, strides, sl::cpu{1}), p);
      ASSERT_OK(alone);
      for (int shift = 1; shift != 8; ++shift) {
        std::ranges::copy(values, moved.begin() + shift);
        const auto x = sl::view(moved.data() + shift, {rows, 500}, strides);
        EXPECT_VALUE(sl::norm(x, p, sl::on(sl::cpu{.threads = shift})), *alone);
      }
    }
  }
}

/// Loads are aligned where the instruction set allows, so every shift within a cache line differs.
TEST(Cpu, BitsOfRunsBlocksAndStreamsDoNotDependOnAlignment) {
  generator random(16);
  const auto compare = [&]<class F>(F scale, index rows, index columns, index pitch) {
    std::vector<F> values(static_cast<std::size_t>(2 * rows * pitch));
    for (F& x : values) x = static_cast<F>(random.signed_unit()) * scale;
    std::vector<F> moved(values.size() + 16);
    const auto results_at = [&](index shift) {
      std::ranges::copy(values, moved.begin() + shift);
      const auto x = sl::view(moved.data() + shift, {rows, columns}, {pitch, 1});
      const auto y = sl::view(moved.data() + shift + rows * pitch, {rows, columns}, {pitch, 1});
      std::vector<F> found = elements_of(sl::norm(x, sl::axes{1}));
      for (const double p : {1.0, 2.0, 3.0}) found.push_back(sl::norm(x, p).value());
      found.push_back(sl::sum(x).value());
      found.push_back(sl::norm(x - y).value());
      found.push_back(sl::dot(x, y).value());
      found.push_back(sl::stddev(x).value());
      found.push_back(sl::logsumexp(x).value());
      // A complex value need only be aligned as its parts are.
      const auto* pairs = reinterpret_cast<const std::complex<F>*>(moved.data() + shift);
      const std::complex<F> sum = sl::sum(sl::view(pairs, {rows, columns}, {pitch, 1})).value();
      found.insert(found.end(), {sum.real(), sum.imag()});
      return found;
    };
    const std::vector<F> first = results_at(0);
    for (index shift = 1; shift != 16; ++shift)
      ASSERT_EQ(results_at(shift), first) << rows << " x " << columns << ", moved by " << shift;
  };
  for (int round = 0; round != 30; ++round) {
    const index columns = random.between(1, random.pick({150, 700, 12000}));
    const index rows = random.between(1, columns > 700 ? 6 : 40);
    const index pitch = columns + random.between(0, 17);
    compare(random.pick({1.0F, 1.0F, 1e30F}), rows, columns, pitch);
    compare(1.0, rows, columns, pitch);
  }
}

TEST(Cpu, BitsAlongAxesDoNotDependOnThreads) {
  generator random(12);
  std::vector<float> values(index{1} << 20);
  for (float& x : values) x = static_cast<float>(random.signed_unit());
  for (const index columns : {4, 128, 1 << 18}) {
    const auto x = sl::reshape(values, {std::ssize(values) / columns, columns});
    for (const int axis : {0, 1}) {
      EXPECT_EQ(elements_of(sl::sum(x, sl::axes{axis}, sl::on(sl::cpu{1}))),
                elements_of(sl::sum(x, sl::axes{axis}, sl::on(sl::cpu{3}))));
    }
  }
}

TEST(Cpu, ASmallBlockGivesTheSameBitsToTheHostAsIntoMemory) {
  generator random(13);
  std::vector<float> values(100 * 100);
  for (float& x : values) x = static_cast<float>(random.signed_unit());
  values[50 * 100 + 7] = values[60 * 100 + 3] = -2;
  const auto x = sl::view(values.data() + 101, {98, 98}, {100, 1});
  EXPECT_VALUE(sl::iamax(x), 49 * 98 + 6);
  EXPECT_VALUE(sl::norm(x), elements_of(sl::norm(x, sl::keepdims)).at(0));
  EXPECT_VALUE(sl::sum(x), elements_of(sl::sum(x, sl::keepdims)).at(0));
}

/// Sums of small whole numbers are exact.
TEST(Cpu, FoldedRowsKeepTheirColumnsApart) {
  for (const index columns : {2, 3, 15, 16, 63}) {
    for (const index rows : {4096, 4097, 4127, 70001}) {
      std::vector<float> cells(static_cast<std::size_t>(rows * columns));
      std::vector<float> sums(static_cast<std::size_t>(columns));
      for (std::size_t i = 0; i != cells.size(); ++i)
        sums[i % sums.size()] += cells[i] = static_cast<float>(i % sums.size() + i % 7);
      const auto x = sl::reshape(cells, {rows, columns});
      const auto zeros = sl::zeros<float>({rows, columns});
      EXPECT_THAT((*sl::explain(sl::sum, x, sl::axes{0}))["kernel"], testing::HasSubstr("folded"));
      EXPECT_EQ(elements_of(sl::sum(x, sl::axes{0})), sums);
      EXPECT_EQ(elements_of(sl::norm(zeros - x, 1, sl::axes{0})), sums);
      EXPECT_EQ(elements_of(sl::sum(sl::abs(zeros - x) + zeros, sl::axes{0})), sums);
    }
  }
}

TEST(Cpu, IndicesGoBeyond32Bits) {
  constexpr index length = (index{1} << 32) + 100;
  // Pages that are only read are all the one page of zeros.
  void* zeros = mmap(nullptr, length, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  ASSERT_NE(zeros, MAP_FAILED);
  madvise(zeros, length, MADV_HUGEPAGE);
  auto* cells = static_cast<std::int8_t*>(zeros);
  cells[(index{1} << 32) + 3] = -5;
  EXPECT_VALUE(sl::iamax(sl::view(cells, {length})), (index{1} << 32) + 3);
  munmap(zeros, length);
}

TEST(Cpu, LambdasAndFunctionsWorkAndTheirExceptionsArrive) {
  const auto x = sl::full({1 << 20}, -2.0F, sl::cpu{2});
  const auto add = [](double a, double b) { return a + b; };
  const float weight = 3;
  EXPECT_VALUE(sl::mapreduce([&](float v) { return weight * v; }, add, x), -6 << 20);
  EXPECT_VALUE(sl::mapreduce(::fabsf, add, x, sl::norm(x)), (2 << 20) + 2048);
  const std::vector<std::complex<double>> turns(3, {0, 1});
  EXPECT_VALUE(sl::reduce(std::multiplies<>{}, turns), std::complex<double>(0, -1));
  const auto refuse = [](float) -> float { throw std::domain_error("no"); };
  EXPECT_THROW(static_cast<void>(sl::mapreduce(refuse, add, x)), std::domain_error);
}

TEST(Cpu, NothingIsReadBeforeTheFirstElementOrAfterTheLast) {
  const guarded_pages pages(4096);
  using types = boost::mp11::mp_list<float, double, sl::float16, sl::bfloat16, std::complex<float>>;
  boost::mp11::mp_for_each<types>([&]<class T>(T) {
    auto* begin = pages.begin<T>();
    auto* end = pages.end<T>();
    std::fill(begin, end, T(1.0F));
    for (index stride = 1; stride <= 5; ++stride) {
      for (index n = 1; n <= 70; ++n) {
        EXPECT_VALUE(sl::norm(sl::view(begin, {n}, {stride}), 1), n);
        EXPECT_VALUE(sl::norm(sl::view(end - 1, {n}, {-stride}), 1), n);
        for (index kept = 1; kept <= stride && n > 1; ++kept) {
          const auto channels = sl::view(end - 1, {n, kept}, {-stride, -1});
          EXPECT_THAT(elements_of(sl::asum(channels, sl::axes{0})), testing::Each(n));
          EXPECT_THAT(elements_of(sl::asum(channels, sl::axes{1})), testing::Each(kept));
          for (T* first : {begin, end - (n - 1) * stride - kept}) {
            const auto points = sl::view(first, {n, kept}, {stride, 1});
            EXPECT_THAT(elements_of(sl::norm(points, 1, sl::axes{0})), testing::Each(n));
            EXPECT_THAT(elements_of(sl::norm(points, 1, sl::axes{1})), testing::Each(kept));
            EXPECT_VALUE(sl::norm(points, 1), n * kept);
            EXPECT_VALUE(sl::iamax(points), 0);
          }
        }
      }
    }
  });
}

TEST(Cpu, LargeInputsUseTheThreadsAllowed) {
  const auto x = sl::zeros<float>({1 << 20}, sl::cpu{.threads = 3});
  EXPECT_THAT((*sl::explain(sl::norm, x))["steps"], testing::HasSubstr("16 chunks on 3 threads"));
  EXPECT_ERROR(sl::norm(x, sl::on(sl::cpu{.threads = -2})), invalid_argument, "-2");
}

}  // namespace
}  // namespace test
