// Sums keep their range, and one view has one answer.
#include <cmath>

#include "conformance/lines.hpp"

namespace test {
namespace {

template <class F>
void check_range_of_sums() {
  constexpr F big = std::numeric_limits<F>::max();
  generator random(53);
  for (const index count : {2, 3, 4, 70, 4000, 70000}) {
    for (const index columns : {1, 3, 20}) {
      // The first half nearly cancels the second, so every order of adding overflows on the way.
      std::vector<F> values(static_cast<std::size_t>(count));
      for (std::size_t i = 0; i != values.size() / 2; ++i) {
        values[i] = big * static_cast<F>(0.75 + random.signed_unit() / 4);
        values[values.size() - 1 - i] = -values[i];
      }
      values[0] /= 2;
      std::vector<F> cells;
      for (const F x : values) cells.insert(cells.end(), static_cast<std::size_t>(columns), x);
      const auto there = upload(cells).value();
      const auto x = sl::reshape(there, {count, columns}).value();
      const std::vector<number> numbers(values.begin(), values.end());
      const auto expect = [&](statistic what, const auto& results) {
        const expectation right = reference_of({what}, sl::dtype_of<F>, numbers, {});
        for (const F found : elements_of(results))
          EXPECT_TRUE(agrees(found, right, false)) << found << " of " << count << " x " << columns;
      };
      expect(statistic::sum, sl::sum(x, sl::axes{0}));
      expect(statistic::mean, sl::mean(x, sl::axes{0}));
    }
    const auto largest = sl::full({count}, big, space{}).value();
    EXPECT_NEAR(sl::mean(largest).value(), big, 32 * std::numeric_limits<F>::epsilon() * big);
    EXPECT_VALUE(sl::sum(largest), sl::inf);
  }
  const F root = std::ldexp(F{1}, std::numeric_limits<F>::max_exponent / 2);
  EXPECT_VALUE(sl::dot(upload<F>({root, root}), upload<F>({root, -root * F{0.75}})),
               root / 4 * root);
  EXPECT_VALUE(sl::dot(upload<F>({big, big, 1}), upload<F>({4, -4, 0})), 0);
  EXPECT_VALUE(sl::dot(upload<F>({big, big}), upload<F>({big, -big})), 0);
  EXPECT_VALUE(sl::sum(upload<F>({-big, -big, std::numeric_limits<F>::infinity()})), sl::inf);
  const auto part = sl::partial(sl::mean, upload<F>({big / 2, big / 2, big / 2, big / 2}));
  EXPECT_VALUE(sl::finish(sl::merge(part, part)), big / 2);
}

TEST(Sums, KeepTheirRange) {
  check_range_of_sums<float>();
  check_range_of_sums<double>();
  EXPECT_FLOAT_EQ(sl::mean(upload(std::vector<float>(4000, 1e37F))).value(), 1e37F);
  EXPECT_DOUBLE_EQ(sl::mean(upload<double>({1.5e308, 1.7e308})).value(), 1.6e308);
  EXPECT_NEAR(sl::sum(upload<double>({1.2e308, -1.2e308, 1.2e308, -1.1e308})).value(), 1e307,
              1e294);
  EXPECT_NEAR(sl::dot(upload<float>({2e19F, 2e19F}), upload<float>({2e19F, -1.5e19F})).value(),
              1e38, 1e32);

  // Scaling the factors must not make the first product 0 x inf.
  EXPECT_VALUE(sl::dot(upload<float>({INFINITY, 3e38F}), upload<float>({1e-30F, -3e38F})),
               INFINITY);
  EXPECT_VALUE(sl::dot(upload<double>({1e-300, 1e300}), upload<double>({-sl::inf, 1e300})),
               -sl::inf);

  using complex = std::complex<float>;
  const auto z = upload<complex>({{3e38F, -3e38F}, {3e38F, -3e38F}, {-3e38F, 3e38F}}).value();
  EXPECT_VALUE(sl::sum(z), complex(3e38F, -3e38F));
  EXPECT_VALUE(sl::dot(z, upload<complex>({4, 4, 8})), complex(0));
}

TEST(Sums, OfProductsThatAreAnExpressionKeepTheirRangeToo) {
  const auto x = upload<float>({0x1p64F, 0x1p64F}).value();
  const auto y = upload<float>({0x1p64F, -0x1.8p63F}).value();
  EXPECT_VALUE(sl::dot(x, -y), -0x1p126F);
  EXPECT_VALUE(sl::dot(x, upload<sl::bfloat16>({0x1p64F, -0x1.8p63F})), 0x1p126F);
  EXPECT_VALUE(sl::finish(sl::partial(sl::dot, -x, y)), -0x1p126F);
  EXPECT_EQ(std::get<0>(sl::in_one_pass(sl::defer(sl::dot, x, y)).value()), 0x1p126F);
}

/// Calls `use` with reductions that round, each as a function of an array and options.
template <class Use>
void for_each_rounding_reduction(Use use) {
  use(sl::sum);
  use(sl::var);
  use(sl::logsumexp);
  for (const double p : {1.0, 2.0, 3.0, 2.5})
    use([p](const auto& x, const auto&... options) { return sl::norm(x, p, options...); });
}

TEST(OneView, HasTheSameBitsHoweverItIsDelivered) {
  generator random(54);
  for (int round = 0; round != 40; ++round) {
    const layout shape = random_layout(
        random, random_extents(random, 3, random.between(1, random.pick({20, 700, 30000}))), true);
    SCOPED_TRACE(to_string(shape));
    std::vector<float> cells(static_cast<std::size_t>(buffer_length(shape)));
    for (float& x : cells) x = static_cast<float>(random.signed_unit());
    auto there = upload(cells).value();
    const auto x = view_with<3>(there, shape).value();
    const index axis = random.between(0, 2);
    const index rows = x.extent(axis == 0 ? 1 : 0);
    const index columns = x.extent(axis == 2 ? 1 : 2);
    auto room = sl::zeros<float>({columns, rows + 1}, space{}).value();
    const auto turned = sl::transpose(sl::slice(room, sl::full_extent, sl::range_slice{0, rows}));
    const auto one = sl::slice(room, 0, 0).value();
    for_each_rounding_reduction([&](auto reduce) {
      const float whole = reduce(x).value();
      ASSERT_OK(reduce(x, sl::into(one)));
      EXPECT_THAT(elements_of(one), testing::ElementsAre(whole));
      EXPECT_THAT(elements_of(reduce(x, sl::keepdims)), testing::ElementsAre(whole));
      ASSERT_OK(reduce(x, sl::axes{axis}, sl::into(turned)));
      EXPECT_EQ(elements_of(turned), elements_of(reduce(x, sl::axes{axis})));
    });
  }
}

TEST(OneView, GivesEqualRowsEqualBitsWhateverTheOthersHold) {
  generator random(55);
  for (int round = 0; round != 60; ++round) {
    // Rows are whole packs, because on CUDA bits depend on alignment.
    const auto length = random.pick<index>({4, 4, 8, 12, 32, 52, 300, 4200});
    const index count = random.between(3, length < 100 ? random.pick({20, 300, 2100}) : 40);
    const bool by_rows = random.one_in(2);
    SCOPED_TRACE(testing::Message() << count << " of " << length << (by_rows ? " by rows" : ""));
    const auto place = [&](index result, index i) {
      return static_cast<std::size_t>(by_rows ? result * length + i : i * count + result);
    };
    std::vector<float> cells(static_cast<std::size_t>(count * length));
    for (index i = 0; i != length; ++i) {
      const auto x = static_cast<float>(random.signed_unit());
      for (index result = 0; result != count; ++result) cells[place(result, i)] = x;
    }
    const auto plain = upload(cells).value();
    const auto odd = static_cast<std::size_t>(random.between(0, count - 1));
    const auto special = random.pick<float>({NAN, INFINITY, 3e38F, 0, 1e-40F});
    for (index i = 0; i != length; ++i) cells[place(static_cast<index>(odd), i)] = special;
    const auto disturbed = upload(cells).value();
    const auto extents = by_rows ? std::array{count, length} : std::array{length, count};
    const sl::axes along{by_rows ? 1 : 0};
    auto out = sl::zeros<float>({count}, space{}).value();
    for_each_rounding_reduction([&](auto reduce) {
      const auto before = elements_of(reduce(sl::reshape(plain, extents).value(), along));
      EXPECT_THAT(before, testing::Each(before.at(0)));
      ASSERT_OK(reduce(sl::reshape(disturbed, extents).value(), along, sl::into(out)));
      auto after = elements_of(out);
      after.at(odd) = before.at(odd);
      EXPECT_EQ(after, before);
    });
  }
}

TEST(Planning, SortsOnlyTheAxesThatTheTypeLeavesOpen) {
  const auto x = sl::zeros<float>({4, 5, 6}, space{}).value();
  const auto block = sl::slice(x, sl::full_extent, sl::range_slice{1, 4}, sl::full_extent).value();
  const auto sorted = [](const auto& view) {
    return std::string(sl::explain(sl::sum, view).value()["axes sorted"]);
  };
  EXPECT_EQ(sorted(x), "0");
  EXPECT_EQ(sorted(block), "2");
  EXPECT_EQ(sorted(sl::transpose(x).value()), "3");
}

}  // namespace
}  // namespace test
