// Extremes, their positions, means and sums of squares of rows and columns on the CPU.
#include "conformance/lines.hpp"

namespace test {
namespace {

/// Lines of one sign would show a padding of zero, and those of infinities one that is finite.
template <class T>
void make_lines_one_sided(generator& random, std::vector<T>& cells, const layout& shape,
                          index length) {
  const std::vector<index> offsets = offsets_of(shape);
  for (index first = 0; first != std::ssize(offsets); first += length) {
    const index kind = random.between(0, 9);
    const wide sign = random.one_in(2) ? 1 : -1;
    for (index i = first; i != first + length; ++i) {
      T& x = cells[static_cast<std::size_t>(offsets[static_cast<std::size_t>(i)])];
      if (kind == 0) x = to_element<T>(sign * INFINITY);
      if (kind == 1) x = to_element<T>(random.one_in(length) ? sign * 0 : -sign * 0);
      if (kind > 5) x = to_element<T>(sign * static_cast<wide>(random.between(1, 30)));
    }
  }
}

TEST(Cpu, ExtremesPositionsMeansAndSquaresOfLinesMatchTheReference) {
  generator random(30);
  const auto compare = [&]<class T>(T) {
    const index length = random.between(1, random.pick<index>({4, 4, 20, 70, 300, 2100}));
    const index count = random.between(2, length < 8    ? random.pick({20, 2200})
                                          : length < 70 ? 150
                                                        : 40) /
                            random.pick({1, 1, 10}) +
                        2;
    const index gap = random.pick({0, 0, 3});
    const layout shape = random.one_in(2) ? make_layout({count, length}, {length + gap, 1})
                                          : make_layout({count, length}, {1, count + gap});
    SCOPED_TRACE(to_string(shape));
    std::vector<T> cells = cells_of_lines<T>(random, shape, length);
    const auto x = view_with<2>(cells, shape);
    const auto expect = [&]<class Result>(statistic what, Result, auto call) {
      const auto values = values_at(cells, shape);
      const std::vector<number> numbers(values.begin(), values.end());
      // Consecutive results are found from the matrix's own type, and spaced ones are not.
      const index spacing = random.pick({1, 1, 2});
      std::vector<Result> room(static_cast<std::size_t>(count * spacing));
      const auto out = sl::view(room.data(), {count}, {spacing}).value();
      ASSERT_OK(call(sl::axes{1}, sl::into(out)));
      std::vector<number> results;
      for (index i = 0; i != count; ++i) results.emplace_back(sl::sum_t<Result>(out(i)));
      expect_each_line({what}, sl::dtype_of<T>, numbers, length, results);
    };
    expect(statistic::mean, sl::sum_t<T>{},
           [&](const auto&... how) { return sl::mean(x, how...); });
    if constexpr (!sl::detail::is_complex(sl::dtype_of<T>)) {
      if (random.one_in(2)) make_lines_one_sided(random, cells, shape, length);
      expect(statistic::maximum, T{}, [&](const auto&... how) { return sl::maximum(x, how...); });
      expect(statistic::minimum, T{}, [&](const auto&... how) { return sl::minimum(x, how...); });
      expect(statistic::argmax, index{}, [&](const auto&... how) { return sl::argmax(x, how...); });
      expect(statistic::argmin, index{}, [&](const auto&... how) { return sl::argmin(x, how...); });
    }
    std::ranges::copy(ordinary_cells<T>(random, shape), cells.begin());
    expect(statistic::sum_sq, sl::norm_t<T>{},
           [&](const auto&... how) { return sl::sum_sq(x, how...); });
  };
  for (int round = 0; round != 120; ++round) for_each_floating_type(compare);
}

/// Stretches of one sign or of both, as long as a batch or so, and then a few special values.
template <class F>
std::vector<F> run_of_changing_signs(generator& random, index length) {
  std::vector<F> run;
  const index kinds = random.pick({1, 2, 3});
  const index first_kind = random.between(0, 2);
  while (std::ssize(run) < length) {
    const index kind = (first_kind + random.between(1, kinds)) % 3;
    for (index left = random.pick({40, 3000, 20000}); left != 0; --left) {
      const wide magnitude = 2 + random.signed_unit();
      const bool is_positive = kind == 0 || (kind == 1 && random.one_in(2));
      run.push_back(to_element<F>(is_positive ? magnitude : -magnitude));
    }
  }
  run.resize(static_cast<std::size_t>(length));
  for (index left = random.between(0, 2); left != 0; --left) {
    const auto special = random.pick<wide>({0, 0.5, 4, INFINITY, NAN});
    run[static_cast<std::size_t>(random.between(0, length - 1))] =
        to_element<F>(random.one_in(2) ? special : -special);
  }
  return run;
}

TEST(Cpu, ExtremesOfARunDoNotDependOnWhereItsSignsChange) {
  generator random(31);
  const auto compare = [&]<class F>(F) {
    const std::vector<F> run = run_of_changing_signs<F>(random, random.pick({100, 5000, 40000}));
    const std::vector<sl::sum_t<F>> values(run.begin(), run.end());
    const std::vector<number> numbers(values.begin(), values.end());
    const auto expect = [&](statistic what, const auto& found) {
      expect_each_line({what}, sl::dtype_of<F>, numbers, std::ssize(run),
                       {number(static_cast<wide>(found.value()))});
    };
    expect(statistic::maximum, sl::maximum(run));
    expect(statistic::minimum, sl::minimum(run));
    expect(statistic::argmax, sl::argmax(run));
    expect(statistic::argmin, sl::argmin(run));
    expect(statistic::iamin, sl::iamin(run));
  };
  for (int round = 0; round != 60; ++round) {
    compare(float{});
    compare(double{});
    round % 2 == 0 ? compare(sl::bfloat16{}) : compare(sl::float16{});
  }
}

TEST(Cpu, ANanOfAnySignAndPayloadWinsItsLine) {
  for (const std::uint32_t bits : {0x7f800001U, 0x7fffffffU, 0xff800001U, 0xffffffffU}) {
    std::vector<float> cells(std::size_t{20} * 40, INFINITY);
    cells[5 * 40 + 3] = -INFINITY;
    cells[5 * 40 + 7] = std::bit_cast<float>(bits);
    cells[5 * 40 + 9] = NAN;
    const auto x = sl::reshape(cells, {20, 40});
    const sl::axes last{1};
    EXPECT_EQ(elements_of(sl::argmax(x, last)).at(5), 7) << bits;
    EXPECT_EQ(elements_of(sl::argmin(x, last)).at(5), 7) << bits;
    cells[5 * 40 + 9] = 0;
    EXPECT_THAT(elements_of(sl::maximum(x, last)).at(5), testing::IsNan()) << bits;
    EXPECT_THAT(elements_of(sl::minimum(x, last)).at(5), testing::IsNan()) << bits;
  }
}

TEST(Cpu, SumsOfSquaresOfLinesTakeNoRootAndLoseNothingToUnderflow) {
  std::vector<float> cells(std::size_t{20} * 64, 5);
  const std::vector<float> twos(cells.size(), 2);
  const auto x = sl::reshape(cells, {20, 64}).value();
  const auto y = sl::reshape(twos, {20, 64}).value();
  EXPECT_THAT(elements_of(sl::sum_sq(x - y, sl::axes{1})), testing::Each(9 * 64));
  EXPECT_THAT(elements_of(sl::sum_sq(x - y, sl::axes{0})), testing::Each(9 * 20));
  std::ranges::fill(cells, 0x1p-76F);
  EXPECT_THAT(elements_of(sl::sum_sq(x, sl::axes{1})), testing::Each(0x1p-146F));
}

}  // namespace
}  // namespace test
