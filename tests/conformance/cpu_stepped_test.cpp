// Views with short gaps, which the CPU reads together with the gaps.
#include "conformance/lines.hpp"
#include "conformance/suite.hpp"
#include "cpu/kernel_table.hpp"
#include "reduce_plan.hpp"
#include "support/guarded_pages.hpp"
#include "support/tunings.hpp"

namespace test {
namespace {

/// Groups of rows of `points` points, each the first `kept` of `period` elements.
layout stepped_layout(index groups, index rows, index points, index kept, index period,
                      index row_gap) {
  const index row = points * period + row_gap;
  return make_layout({groups, rows, points, kept}, {rows * row, row, period, 1});
}

/// The gaps hold NaN, which would spoil any result that it reached.
template <class T>
std::vector<T> stepped_cells(generator& random, const layout& shape, wide scale) {
  std::vector<T> cells(static_cast<std::size_t>(buffer_length(shape)), to_element<T>({NAN, NAN}));
  for (const index offset : offsets_of(shape)) {
    cells[static_cast<std::size_t>(offset)] =
        to_element<T>(number(random.signed_unit(), random.signed_unit()) * scale);
  }
  return cells;
}

/// A difference of halves is not rounded to one.
template <class X>
auto values_of(const X& x) {
  using element = typename decltype(elements_of(sl::eval(x)))::value_type;
  return elements_of(sl::eval(sl::cast<sl::sum_t<element>>(x)));
}

/// One result for each group.
template <class X>
void expect_reference(const X& x, index groups) {
  const auto values = values_of(x);
  const std::vector<number> numbers(values.begin(), values.end());
  constexpr sl::dtype type = sl::dtype_of<typename decltype(values)::value_type>;
  const sl::axes axes{1, 2, 3};
  const auto expect = [&](const statistic_case& choice, const auto& results) {
    expect_each_line(choice, type, numbers, std::ssize(numbers) / groups, numbers_in(results));
  };
  for (const double p : {1.0, 2.0, 3.0, sl::inf})
    expect({statistic::norm, p}, sl::norm(x, p, axes));
  expect({statistic::sum}, sl::sum(x, axes));
  expect({statistic::mean}, sl::mean(x, axes));
  expect({statistic::asum}, sl::asum(x, axes));
}

/// A whole reduction of a small view takes a shortcut.
template <class X>
void expect_whole_reference(const X& x) {
  const auto values = values_of(x);
  const std::vector<number> numbers(values.begin(), values.end());
  constexpr sl::dtype type = sl::dtype_of<typename decltype(values)::value_type>;
  const auto expect = [&](const statistic_case& choice, const auto& found) {
    expect_each_line(choice, type, numbers, std::ssize(numbers), {number(found.value())});
  };
  for (const double p : {1.0, 2.0, 3.0, sl::inf}) expect({statistic::norm, p}, sl::norm(x, p));
  expect({statistic::sum}, sl::sum(x));
}

TEST(Cpu, SteppedViewsMatchTheReference) {
  generator random(19);
  const auto compare = [&]<class T>(T, wide extreme) {
    const index period = random.between(2, random.pick<index>({4, 64 / sizeof(T) + 1, 35}));
    const auto kept = random.pick<index>({1, 1, 2, random.between(1, period)});
    const index groups = random.pick({1, 1, 1, 3});
    const index rows = random.pick({1, 1, 2, 5});
    // The longest have two chunks, and the second may start inside a point.
    const index size =
        random.one_in(12) ? 70000 : random.between(1, random.pick({100, 9000, 9000}));
    const layout shape =
        stepped_layout(groups, rows, 1 + size / rows / kept, kept, period, random.pick({0, 1, 7}));
    SCOPED_TRACE(to_string(shape));
    const wide scale = random.pick<wide>({1, 1, 1, 0, extreme, 1 / extreme});
    std::vector<T> cells = stepped_cells<T>(random, shape, scale);
    const std::vector<T> others = stepped_cells<T>(random, shape, scale);
    if (random.one_in(3)) {
      const std::vector<index> offsets = offsets_of(shape);
      const index place =
          offsets[static_cast<std::size_t>(random.between(0, std::ssize(offsets) - 1))];
      cells[static_cast<std::size_t>(place)] =
          to_element<T>(random.pick<wide>({NAN, INFINITY, extreme, 1 / extreme}));
    }
    const auto check = [&](const auto& x) {
      expect_reference(x, groups);
      if (groups == 1) expect_whole_reference(x);
    };
    check(view_with<4>(cells, shape));
    check(view_with<4>(cells, shape) - view_with<4>(others, shape));
  };
  for (int round = 0; round != 60; ++round) {
    compare(float{}, 1e30L);
    compare(double{}, 1e300L);
    compare(std::complex<float>{}, 1e30L);
    round % 2 == 0 ? compare(sl::bfloat16{}, 1e30L) : compare(sl::float16{}, 1e4L);
    if (round % 4 == 0) compare(std::complex<double>{}, 1e300L);
  }
}

/// Sums of ones are exact, so an element that is missed or read twice shows.
TEST(Cpu, SteppedViewsReadEachElementOnceAndNothingBeyondTheirEnds) {
  const guarded_pages pages(2 << 20);
  const auto check = [&]<class F>(F) {
    auto* begin = pages.begin<F>();
    auto* end = pages.end<F>();
    std::fill(begin, end, F{1});
    for (index period = 2; period <= 18; ++period) {
      for (const index kept : {index{1}, index{2}, period - 1}) {
        for (const index shortest : {1, 60, 2100, 8200}) {
          for (index n = shortest; n != shortest + 17; ++n) {
            const auto low = sl::view(begin, {n, kept}, {period, 1});
            const auto high = sl::view(end - (n - 1) * period - kept, {n, kept}, {period, 1});
            EXPECT_VALUE(sl::sum(low), n * kept);
            EXPECT_VALUE(sl::norm(high, 1), n * kept);
            EXPECT_VALUE(sl::sum_sq(high), n * kept);
            EXPECT_VALUE(sl::norm(low - high, 1), 0);
            EXPECT_VALUE(sl::norm(high - low, sl::inf), 0);
          }
        }
      }
    }
  };
  check(float{});
  check(double{});
  check(sl::bfloat16{});
}

/// Sums of small integers are exact, and differ if one stretch is read in place of another.
TEST(Cpu, TheStreamsOfALongSteppedRunCoverIt) {
  generator random(34);
  const auto check = [&]<class F>(F, index period, index kept) {
    const layout shape = make_layout({30001, kept}, {period, 1});
    std::vector<F> cells(static_cast<std::size_t>(buffer_length(shape)), NAN);
    std::vector<F> others = cells;
    sl::sum_t<F> sum = 0;
    sl::sum_t<F> difference = 0;
    for (const index offset : offsets_of(shape)) {
      const auto place = static_cast<std::size_t>(offset);
      sum += cells[place] = static_cast<float>(random.between(0, 200));
      others[place] = static_cast<float>(random.between(0, 200));
      difference += cells[place] - others[place];
    }
    const auto x = view_with<2>(cells, shape);
    EXPECT_VALUE(sl::sum(x), sum) << to_string(shape);
    EXPECT_VALUE(sl::sum(x - view_with<2>(others, shape)), difference) << to_string(shape);
  };
  for (const index period : {3, 5, 8, 16, 17}) {
    for (const index kept : {1, 2}) {
      check(float{}, period, kept);
      check(double{}, period, kept);
      check(sl::float16{}, period, kept);
    }
  }
}

TEST(Cpu, AChunkMayEndInsideAPoint) {
  const forced_steps forced(step_choice::two);
  for (const index period : {5, 16, 20}) {
    for (const index kept : {2, 3, 4}) {
      const layout shape = make_layout({3001, kept}, {period, 1});
      std::vector<float> cells(static_cast<std::size_t>(buffer_length(shape)), 1000);
      for (const index offset : offsets_of(shape)) cells[static_cast<std::size_t>(offset)] = 1;
      EXPECT_VALUE(sl::sum(view_with<2>(cells, shape)), 3001 * kept) << to_string(shape);
    }
  }
}

TEST(Cpu, StridedViewsArePackedOnlyWhereZerosWouldCount) {
  const std::vector<float> cells(1 << 20);
  const auto kernel_for = [&](index stride, double p) {
    const auto x = sl::view(&cells[cells.size() / 2], {10000}, {stride});
    return std::string((*sl::explain(sl::norm, x, p))["kernel"]);
  };
  // Gaps are loaded only if each vector then has two of the view's elements.
  const bool has_vectors = std::string_view(sl::detail::instruction_set()) != "SCALAR";
  for (const index stride : {2, -2})
    EXPECT_THAT(kernel_for(stride, 2),
                testing::HasSubstr(sl::detail::may_read_gaps && has_vectors ? "read in steps"
                                                                            : "in packed tiles"));
  EXPECT_THAT(kernel_for(17, 2), testing::HasSubstr("in packed tiles"));
  EXPECT_THAT(kernel_for(2, -sl::inf), testing::HasSubstr("in packed tiles"));
}

}  // namespace
}  // namespace test
