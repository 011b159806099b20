// The CPU's shortcuts for complex values, most of which reduce their parts as real ones.
#include "conformance/lines.hpp"
#include "conformance/suite.hpp"

namespace test {
namespace {

/// Sums of small whole numbers are exact.
TEST(Cpu, ComplexSumsAndMeansOfShortLinesAreExact) {
  const auto check = []<class F>(F, index length, index count, bool are_columns) {
    using value = std::complex<F>;
    const layout shape = are_columns ? make_layout({count, length}, {1, count})
                                     : make_layout({count, length}, {length, 1});
    SCOPED_TRACE(to_string(shape));
    const std::vector<index> offsets = offsets_of(shape);
    std::vector<value> cells(offsets.size());
    std::vector<value> sums(static_cast<std::size_t>(count));
    for (std::size_t i = 0; i != offsets.size(); ++i) {
      const value x(static_cast<F>(i % 11), -static_cast<F>(i % 7));
      cells[static_cast<std::size_t>(offsets[i])] = x;
      sums[i / static_cast<std::size_t>(length)] += x;
    }
    EXPECT_EQ(elements_of(sl::sum(view_with<2>(cells, shape), sl::axes{1})), sums);
    // A complex value need only be aligned as its parts are.
    std::vector<F> parts(2 * (cells.size() + sums.size()) + 1);
    auto* moved = reinterpret_cast<value*>(parts.data() + 1);
    value* results = std::ranges::copy(cells, moved).out;
    ASSERT_OK(sl::sum(sl::view(moved, {count, length}, {shape.stride[0], shape.stride[1]}),
                      sl::axes{1}, sl::into(sl::view(results, {count}))));
    EXPECT_TRUE(std::ranges::equal(sums, std::span(results, sums.size())));
    for (value& sum : sums) sum /= static_cast<F>(length);
    EXPECT_EQ(elements_of(sl::mean(view_with<2>(cells, shape), sl::axes{1})), sums);
  };
  for (const index length : {2, 3, 4, 32}) {
    for (const index count : {3, 16, 37, 2100}) {
      for (const bool are_columns : {false, true}) {
        check(float{}, length, count, are_columns);
        check(double{}, length, count, are_columns);
      }
    }
  }
}

TEST(Cpu, ComplexSumsOfColumnsGoIntoSpacedResults) {
  using value = std::complex<float>;
  const std::vector<value> cells(60, {1, -2});
  std::vector<value> spaced(40, 7);
  const auto out = sl::view(spaced.data(), {20}, {2});
  ASSERT_OK(sl::sum(sl::reshape(cells, {3, 20}), sl::axes{0}, sl::into(out)));
  for (std::size_t i = 0; i != spaced.size(); ++i)
    ASSERT_EQ(spaced[i], i % 2 == 0 ? value(3, -6) : value(7));
}

/// A value with an infinite part and a NaN is infinite, which its parts alone would not show.
TEST(Cpu, ComplexTwoNormsOfSmallViewsAndLinesMatchTheReference) {
  generator random(23);
  const auto compare = [&]<class F>(F extreme) {
    using value = std::complex<F>;
    const index length = random.between(1, random.pick({3, 40, 700}));
    const index count = random.between(1, random.pick({3, 40}));
    const index step = random.pick({1, 1, 1, 2});
    const index gap = random.pick({0, 0, 1, 5});
    const layout shape = random.one_in(4)
                             ? make_layout({count, length}, {step, step * count + gap})
                             : make_layout({count, length}, {step * length + gap, step});
    SCOPED_TRACE(to_string(shape));
    const std::vector<index> offsets = offsets_of(shape);
    const auto scale = random.pick<F>({1, 1, 1, extreme, 1 / extreme});
    const auto any_cells = [&] {
      std::vector<value> cells(static_cast<std::size_t>(buffer_length(shape)), {NAN, NAN});
      for (const index offset : offsets) {
        cells[static_cast<std::size_t>(offset)] =
            to_element<value>({random.signed_unit(), random.signed_unit()}) * scale;
      }
      return cells;
    };
    std::vector<value> cells = any_cells();
    const std::vector<value> others = any_cells();
    if (random.one_in(3)) cells[0] = random.pick<value>({{INFINITY, NAN}, {NAN, 1}, {1, INFINITY}});
    const auto check = [&](const auto& x) {
      const statistic_case choice{statistic::norm, 2};
      const std::vector<number> values = numbers_in(sl::eval(x));
      expect_each_line(choice, sl::dtype_of<value>, values, shape.size(),
                       {number(sl::norm(x).value())});
      expect_each_line(choice, sl::dtype_of<value>, values, length,
                       numbers_in(sl::norm(x, sl::axes{-1})));
    };
    check(view_with<2>(cells, shape));
    check(view_with<3>(cells, shape));
    check(view_with<2>(cells, shape) - view_with<2>(others, shape));
  };
  for (int round = 0; round != 150; ++round) {
    compare(1e30F);
    compare(1e300);
  }
}

}  // namespace
}  // namespace test
