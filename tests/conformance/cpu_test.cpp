// What the CPU backend promises beyond the common suite.
#include <sys/mman.h>
#include <unistd.h>

#include "conformance/suite.hpp"
#include "support/statistics.hpp"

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
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  auto* pages =
      static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  ASSERT_EQ(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
  using types = boost::mp11::mp_list<float, double, sl::float16, std::complex<float>>;
  boost::mp11::mp_for_each<types>([&]<class T>(T) {
    auto* begin = reinterpret_cast<T*>(pages + page);
    auto* end = reinterpret_cast<T*>(pages + 2 * page);
    std::fill(begin, end, T(1.0F));
    for (index stride = 1; stride <= 5; ++stride) {
      for (index n = 1; n <= 70; ++n) {
        EXPECT_VALUE(sl::norm(sl::view(begin, {n}, {stride}), 1), n);
        EXPECT_VALUE(sl::norm(sl::view(end - 1, {n}, {-stride}), 1), n);
        for (index kept = 1; kept <= stride && n > 1; ++kept) {
          const auto channels = sl::view(end - 1, {n, kept}, {-stride, -1});
          EXPECT_THAT(elements_of(sl::asum(channels, sl::axes{0})), testing::Each(n));
          EXPECT_THAT(elements_of(sl::asum(channels, sl::axes{1})), testing::Each(kept));
        }
      }
    }
  });
  munmap(pages, 3 * page);
}

/// They are found without a plan, unless they go into memory.
TEST(Cpu, SmallRunsInAnyOrderGiveTheBitsOfThePlannedWay) {
  generator random(14);
  const auto compare = [&]<class F>(F scale) {
    const auto rank = static_cast<std::size_t>(random.between(1, 4));
    const layout shape = random_layout(
        random, random_extents(random, rank, random.between(1, random.pick({40, 5000}))), true);
    SCOPED_TRACE(to_string(shape));
    std::vector<F> cells(static_cast<std::size_t>(buffer_length(shape)));
    for (F& x : cells) x = static_cast<F>(random.signed_unit()) * scale;
    const auto x = view_with<4>(cells, shape);
    std::vector<index> offsets = offsets_of(shape);
    std::ranges::sort(offsets);
    const auto apart = [](index a, index b) { return a + 1 != b; };
    // Any other view may be added in another order.
    const F slack = std::ranges::adjacent_find(offsets, apart) == offsets.end()
                        ? 0
                        : 64 * std::numeric_limits<F>::epsilon();
    for (const double p : {1.0, 2.0, 3.0, sl::inf}) {
      const F planned = elements_of(sl::norm(x, p, sl::keepdims)).at(0);
      EXPECT_NEAR(sl::norm(x, p).value(), planned, slack * planned) << p;
    }
    EXPECT_NEAR(sl::sum(x).value(), elements_of(sl::sum(x, sl::keepdims)).at(0),
                slack * sl::asum(x).value());
  };
  for (int round = 0; round != 300; ++round) {
    compare(random.pick({1.0F, 1.0F, 1e30F, 1e-30F, 0.0F}));
    compare(random.pick({1.0, 1.0, 1e300, 1e-300}));
  }
}

/// Short columns are finished a vector at a time, unless one of them is special.
TEST(Cpu, ShortColumnsMatchTheReferenceOverTheWholeRange) {
  generator random(15);
  const auto compare = [&]<class T>(T, int range) {
    constexpr sl::dtype type = sl::dtype_of<T>;
    const index rows = random.pick({1, 2, 3, 4, 7, 32, 33});
    const index columns = random.between(16, 50);
    const int spread = random.pick({0, 20, range / 4, range});
    std::vector<number> values;
    for (index i = 0; i != rows * columns; ++i) {
      const wide scale = std::ldexp(wide{1}, static_cast<int>(random.between(-spread, spread)));
      values.push_back(number(random.signed_unit(), random.signed_unit()) * scale);
      if (i % columns == 5) values.back() = 0;
    }
    if (random.one_in(3)) values[random.pick({5U, 9U})] = random.pick({0.0F, NAN, INFINITY});
    values = decode(type, encode(type, values));
    std::vector<T> cells;
    cells.reserve(values.size());
    for (const number& x : values) cells.push_back(to_element<T>(x));
    for (const double p : {1.0, 2.0, 3.0, sl::inf, 2.5, 0.07, 0.01, -1.3, 1e9}) {
      const auto found = elements_of(sl::norm(sl::reshape(cells, {rows, columns}), p, sl::axes{0}));
      for (std::size_t c = 0; c != static_cast<std::size_t>(columns); ++c) {
        std::vector<number> column;
        for (std::size_t i = c; i < values.size(); i += found.size()) column.push_back(values[i]);
        expectation right = reference_of({statistic::norm, p}, type, column, {});
        if (right.value.real() > std::numeric_limits<sl::norm_t<T>>::max()) right = {INFINITY};
        ASSERT_TRUE(agrees(found.at(c), right, true))
            << type << ", p = " << p << ": " << found[c] << " in column " << c << " of " << rows;
      }
    }
  };
  for (int round = 0; round != 40; ++round) {
    compare(float{}, 127);
    compare(double{}, 1023);
    compare(std::complex<float>{}, 127);
  }
}

TEST(Cpu, LargeInputsUseTheThreadsAllowed) {
  const auto x = sl::zeros<float>({1 << 20}, sl::cpu{.threads = 3});
  EXPECT_THAT((*sl::explain(sl::norm, x))["steps"], testing::HasSubstr("16 chunks on 3 threads"));
  EXPECT_ERROR(sl::norm(x, sl::on(sl::cpu{.threads = -2})), invalid_argument, "-2");
}

}  // namespace
}  // namespace test
