// The CPU takes a dot product of reals as a sum, and multiplies the values as it loads them.
#include "conformance/lines.hpp"

namespace test {
namespace {

/// Small whole numbers, whose products add up exactly in any order. Gaps hold NaN.
template <class T>
std::vector<T> whole_cells(generator& random, const layout& shape) {
  std::vector<T> cells(static_cast<std::size_t>(buffer_length(shape)), to_element<T>({NAN, NAN}));
  const auto any_part = [&] { return static_cast<wide>(random.between(-3, 3)); };
  for (const index offset : offsets_of(shape))
    cells[static_cast<std::size_t>(offset)] = to_element<T>({any_part(), any_part()});
  return cells;
}

template <class Value>
std::vector<number> dots_of_lines(const std::vector<Value>& x, const std::vector<Value>& y,
                                  index length) {
  const auto each = static_cast<std::size_t>(length);
  std::vector<number> dots(x.size() / each);
  for (std::size_t i = 0; i != x.size(); ++i)
    dots[i / each] += std::conj(number(x[i])) * number(y[i]);
  return dots;
}

TEST(Cpu, DotProductsOfLinesAndOfWholeMatricesAreExactForWholeNumbers) {
  generator random(35);
  const auto compare = [&]<class T>(T) {
    const index length = random.between(1, random.pick<index>({4, 20, 70, 600, 9000}));
    const index count = random.between(1, length < 8     ? random.pick({4, 40, 2200})
                                          : length < 600 ? random.pick({4, 40})
                                                         : 9);
    const auto any_layout = [&] {
      if (random.one_in(6)) return random_layout(random, {count, length}, true);
      const index gap = random.pick({0, 0, 3});
      return random.one_in(2) ? make_layout({count, length}, {length + gap, 1})
                              : make_layout({count, length}, {1, count + gap});
    };
    const layout shape = any_layout();
    const layout other = random.one_in(3) ? any_layout() : shape;
    SCOPED_TRACE(to_string(shape) + " with " + to_string(other));
    const std::vector<T> cells = whole_cells<T>(random, shape);
    const std::vector<T> others = whole_cells<T>(random, other);
    const auto expected = [&](index each) {
      return dots_of_lines(values_at(cells, shape), values_at(others, other), each);
    };
    const auto x = view_with<2>(cells, shape);
    const auto y = view_with<2>(others, other);
    ASSERT_EQ(number(sl::dot(x, y).value()), expected(count * length).at(0));
    ASSERT_EQ(numbers_in(sl::dot(x, y, sl::axes{1})), expected(length));
    if constexpr (std::is_floating_point_v<T>) {
      ASSERT_EQ(number(sl::sum(x * y).value()), expected(count * length).at(0));
      ASSERT_EQ(numbers_in(sl::sum(x * y, sl::axes{1})), expected(length));
    }
    std::vector<sl::sum_t<T>> room(static_cast<std::size_t>(count));
    const auto out = sl::view(room.data(), {count}, {1}).value();
    ASSERT_OK(sl::dot(x, y, sl::axes{1}, sl::into(out)));
    ASSERT_EQ(numbers_in(out), expected(length));
  };
  for (int round = 0; round != 150; ++round) for_each_floating_type(compare);
}

TEST(Cpu, ADotProductOfRunsGivesTheBitsOfThePlannedWay) {
  generator random(36);
  const auto compare = [&]<class F>(F, index length) {
    std::vector<F> x(static_cast<std::size_t>(length));
    std::vector<F> y = x;
    for (auto* run : {&x, &y})
      std::ranges::generate(*run, [&] { return static_cast<F>(random.signed_unit()); });
    EXPECT_VALUE(sl::dot(x, y), elements_of(sl::dot(x, y, sl::keepdims)).at(0)) << length;
  };
  for (index length = 0; length < 70000; length += 1 + length / 8) {
    compare(float{}, length);
    compare(double{}, length);
  }
}

TEST(Cpu, ASumOfProductsIsADotProductEvenWhereTheyBroadcast) {
  const std::vector<float> cells{1, 2, 3, 4, 5, 6};
  const auto matrix = sl::reshape(cells, {2, 3}).value();
  const auto row = sl::view(cells.data(), {3}).value();
  EXPECT_VALUE(sl::sum(matrix * row), 46.0F);
  EXPECT_THAT(elements_of(sl::sum(matrix * row, sl::axes{1})), testing::ElementsAre(14, 32));
  EXPECT_THAT(elements_of(sl::sum(row * matrix, sl::axes{0})), testing::ElementsAre(5, 14, 27));
  EXPECT_VALUE(sl::mean(row * sl::view(&cells[3], {3})), 32.0F / 3);
  EXPECT_THAT(sl::explain(sl::sum, matrix * row).value()["reducer"],
              testing::HasSubstr("sum of products"));
}

TEST(Cpu, ASmallDotProductIsRefusedIfItsArraysOrResultsDoNotFit) {
  std::vector<float> cells(120, 1);
  const auto matrix = [&](std::size_t first, index rows) {
    return sl::view(&cells[first], {rows, 3}, {3, 1}).value();
  };
  EXPECT_ERROR(sl::dot(matrix(0, 20), matrix(60, 19)), shape_mismatch, "dot");
  EXPECT_ERROR(sl::dot(cells, std::span(cells).first(119)), shape_mismatch, "dot");
  for (const std::size_t first : {0U, 100U}) {
    const auto out = sl::view(&cells[first], {20}, {1}).value();
    EXPECT_ERROR(sl::dot(matrix(0, 20), matrix(60, 20), sl::axes{1}, sl::into(out)), overlap,
                 "dot");
  }
  EXPECT_THAT(cells, testing::Each(1.0F));
}

}  // namespace
}  // namespace test
