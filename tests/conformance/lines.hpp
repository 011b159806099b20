// Random lines of elements, and a comparison of their results with the reference.
#pragma once

#include "conformance/suite.hpp"
#include "support/statistics.hpp"

namespace test {

template <class X>
std::vector<number> numbers_in(const X& x) {
  const auto values = elements_of(x);
  return {values.begin(), values.end()};
}

/// There must be a result for each `length` of the values.
inline void expect_each_line(const statistic_case& choice, sl::dtype type,
                             std::span<const number> values, index length,
                             const std::vector<number>& results) {
  const auto each = static_cast<std::size_t>(length);
  ASSERT_EQ(results.size() * each, values.size());
  for (std::size_t i = 0; i != results.size(); ++i) {
    const expectation right = reference_of(choice, type, values.subspan(i * each, each), {});
    ASSERT_TRUE(agrees(results[i], right, true))
        << type << ", statistic " << static_cast<int>(choice.what) << ", p = " << choice.p << ": "
        << results[i] << " for " << right.value << " in line " << i;
  }
}

/// Every kind of element that the CPU has shortcuts for.
template <class Use>
void for_each_floating_type(Use use) {
  boost::mp11::mp_for_each<boost::mp11::mp_list<float, double, std::complex<float>,
                                                std::complex<double>, sl::bfloat16, sl::float16>>(
      use);
}

/// Few distinct magnitudes make ties. Some lines are zeros, some values are special, and gaps hold
/// NaN.
template <class T>
std::vector<T> cells_of_lines(generator& random, const layout& shape, index length) {
  using limits = std::numeric_limits<sl::norm_t<T>>;
  constexpr wide nan = limits::quiet_NaN();
  std::vector<T> cells(static_cast<std::size_t>(buffer_length(shape)), to_element<T>({nan, nan}));
  const std::vector<index> offsets = offsets_of(shape);
  const auto put = [&](index i, const number& x) {
    cells[static_cast<std::size_t>(offsets[static_cast<std::size_t>(i)])] = to_element<T>(x);
  };
  const bool has_ties = random.one_in(2);
  const auto any_part = [&] {
    return has_ties ? static_cast<double>(random.between(-9, 9)) : random.signed_unit();
  };
  const index zeros = random.between(0, 2 * std::ssize(offsets) / length);
  for (index i = 0; i != std::ssize(offsets); ++i)
    put(i, i / length == zeros ? number{} : number{any_part(), any_part()});
  const auto special = random.pick<number>({{nan, 1},
                                            {-nan, limits::infinity()},
                                            {-limits::infinity(), nan},
                                            {limits::max() / 8, -limits::max() / 8},
                                            {limits::min(), 0},
                                            {limits::denorm_min(), limits::min()},
                                            {0, -limits::min()}});
  for (index left = random.pick({0, 0, 1, 2}); left != 0; --left) {
    const bool among_zeros = (zeros + 1) * length <= std::ssize(offsets) && random.one_in(2);
    put(among_zeros ? zeros * length + random.between(0, length - 1)
                    : random.between(0, std::ssize(offsets) - 1),
        special);
  }
  return cells;
}

/// A buffer to subtract, with small whole numbers everywhere.
template <class T>
std::vector<T> ordinary_cells(generator& random, const layout& shape) {
  std::vector<T> cells(static_cast<std::size_t>(buffer_length(shape)));
  const auto any_part = [&] { return static_cast<wide>(random.between(-3, 3)); };
  for (T& x : cells) x = to_element<T>({any_part(), any_part()});
  return cells;
}

/// A view's elements in logical order, with halves as floats.
template <class T>
std::vector<sl::sum_t<T>> values_at(const std::vector<T>& cells, const layout& shape) {
  std::vector<sl::sum_t<T>> values;
  for (const index offset : offsets_of(shape))
    values.push_back(cells[static_cast<std::size_t>(offset)]);
  return values;
}

template <class Value>
std::vector<Value> differences(std::vector<Value> x, const std::vector<Value>& y) {
  std::ranges::transform(x, y, x.begin(), std::minus{});
  return x;
}

/// `found(choice)` has a result for each `length` of the values.
template <class Value, class Found>
void expect_lines(const std::vector<Value>& values, index length, Found found) {
  const std::vector<number> numbers(values.begin(), values.end());
  for (const statistic_case choice : {statistic_case{statistic::norm, 1},
                                      {statistic::norm, 2},
                                      {statistic::norm, 3},
                                      {statistic::norm, sl::inf},
                                      {statistic::sum},
                                      {statistic::iamax}}) {
    expect_each_line(choice, sl::dtype_of<Value>, numbers, length, found(choice));
  }
}

}  // namespace test
