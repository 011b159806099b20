// The CPU's loops for small inputs and short lines, at the sizes where one gives way to another.
#include "conformance/lines.hpp"
#include "conformance/suite.hpp"
#include "support/guarded_pages.hpp"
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

/// A shortcut returns the lowest value when it has found nothing.
TEST(Cpu, ASumMayBeTheLowestValue) {
  const auto check = []<class F>(F) {
    constexpr F lowest = std::numeric_limits<F>::lowest();
    EXPECT_VALUE(sl::sum(std::vector<F>{lowest / 2, 0, lowest / 2}), lowest);
  };
  check(float{});
  check(double{});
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

/// A cube root is found by iteration, from a guess that depends on the exponent.
TEST(Cpu, TheThreeNormOfOneValueIsThatValueOverTheWholeRange) {
  generator random(16);
  const auto check = [&]<class F>(F) {
    using limits = std::numeric_limits<F>;
    for (int exponent = limits::min_exponent; exponent != limits::max_exponent; ++exponent) {
      const F x = std::ldexp(static_cast<F>(1.5 + random.signed_unit() / 2), exponent - 1);
      const std::vector<F> column(20, x);
      const F found = elements_of(sl::norm(sl::reshape(column, {1, 20}), 3, sl::axes{0})).at(19);
      ASSERT_NEAR(found / x, 1, 2 * limits::epsilon()) << x;
      ASSERT_NEAR(sl::norm(std::vector{-x}, 3).value() / x, 1, 2 * limits::epsilon()) << x;
    }
  };
  check(float{});
  check(double{});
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

/// Few distinct magnitudes make ties. Some lines are zeros, and some values are special.
template <class F>
std::vector<F> cells_of_lines(generator& random, const layout& shape, index length) {
  std::vector<F> cells(static_cast<std::size_t>(buffer_length(shape)),
                       std::numeric_limits<F>::quiet_NaN());
  const std::vector<index> offsets = offsets_of(shape);
  const auto cell = [&](index i) -> F& {
    return cells[static_cast<std::size_t>(offsets[static_cast<std::size_t>(i)])];
  };
  const bool has_ties = random.one_in(2);
  const index zeros = random.between(0, 2 * std::ssize(offsets) / length);
  for (index i = 0; i != std::ssize(offsets); ++i) {
    const double x = has_ties ? static_cast<double>(random.between(-9, 9)) : random.signed_unit();
    cell(i) = i / length == zeros ? 0 : static_cast<F>(x);
  }
  using limits = std::numeric_limits<F>;
  const F special = random.pick({limits::quiet_NaN(), -limits::quiet_NaN(), -limits::infinity(),
                                 limits::max() / 8, limits::min(), limits::denorm_min()});
  for (index left = random.pick({0, 0, 1, 2}); left != 0; --left) {
    const bool among_zeros = (zeros + 1) * length <= std::ssize(offsets) && random.one_in(2);
    cell(among_zeros ? zeros * length + random.between(0, length - 1)
                     : random.between(0, std::ssize(offsets) - 1)) = special;
  }
  return cells;
}

/// `found(choice)` has a result for each `length` of the values.
template <class F, class Found>
void expect_lines(const std::vector<F>& values, index length, Found found) {
  const std::vector<number> numbers(values.begin(), values.end());
  for (const reducer_choice choice : {reducer_choice{statistic::norm, 1},
                                      {statistic::norm, 2},
                                      {statistic::norm, 3},
                                      {statistic::norm, sl::inf},
                                      {statistic::sum},
                                      {statistic::iamax}}) {
    expect_each_line(choice, sl::dtype_of<F>, numbers, length, found(choice));
  }
}

template <class X>
std::vector<number> along_last_axis(const reducer_choice& choice, const X& x) {
  if (choice.what == statistic::sum) return numbers_in(sl::sum(x, sl::axes{-1}));
  if (choice.what == statistic::iamax) return numbers_in(sl::iamax(x, sl::axes{-1}));
  return numbers_in(sl::norm(x, choice.p, sl::axes{-1}));
}

TEST(Cpu, ShortLinesMatchTheReference) {
  generator random(17);
  const auto compare = [&]<class F>(F) {
    const auto extent = [&](index most) {
      return random.one_in(2) ? random.between(2, 4)
                              : random.between(1, random.pick<index>({20, 70, most}));
    };
    const index length = extent(1100);
    const index count = extent(length < 8 ? 4200 : 40);
    const index gap = random.pick({0, 0, 1, 5});
    const layout shape = random.one_in(2) ? make_layout({count, length}, {length + gap, 1})
                                          : make_layout({count, length}, {1, count + gap});
    SCOPED_TRACE(to_string(shape));
    const std::vector<F> cells = cells_of_lines<F>(random, shape, length);
    // A matrix is reduced with no plan, and the same one with a third axis is not.
    const auto check = [&](const auto& x) {
      expect_lines(elements_of(sl::eval(x)), length,
                   [&](const reducer_choice& choice) { return along_last_axis(choice, x); });
    };
    // Results that go into a vector are found from the matrix's own type.
    const auto check_into = [&](const auto& x) {
      expect_lines(elements_of(sl::eval(x)), length, [&](const reducer_choice& choice) {
        const auto into = [&]<class T>(T, auto call) {
          std::vector<T> out(static_cast<std::size_t>(count) + 1, 7);
          const sl::strided<T, 1> results = sl::view(out.data(), {count}, {1}).value();
          EXPECT_OK(call(sl::into(results)));
          EXPECT_EQ(out.back(), 7);
          return numbers_in(results);
        };
        const sl::axes last{-1};
        if (choice.what == statistic::sum)
          return into(F{}, [&](const auto& out) { return sl::sum(x, last, out); });
        if (choice.what == statistic::iamax)
          return into(index{}, [&](const auto& out) { return sl::iamax(x, last, out); });
        return into(F{}, [&](const auto& out) { return sl::norm(x, choice.p, last, out); });
      });
    };
    const auto x = view_with<2>(cells, shape);
    check(x);
    check_into(x);
    check(view_with<3>(cells, shape));
    const std::vector<F> ones(cells.size(), 1);
    check(x - view_with<2>(ones, shape));
    check_into(x - view_with<2>(ones, shape));

    std::vector<F> spaced(2 * static_cast<std::size_t>(count), 7);
    const auto backwards = sl::view(&spaced.back(), {count}, {-2});
    ASSERT_OK(sl::norm(view_with<2>(ones, shape), 1, sl::axes{1}, sl::into(backwards)));
    for (std::size_t i = 0; i != spaced.size(); ++i)
      ASSERT_EQ(spaced[i], i % 2 == 0 ? 7 : static_cast<F>(length));
  };
  for (int round = 0; round != 150; ++round) {
    compare(float{});
    compare(double{});
  }
}

/// Fetching ahead goes past the end of the input, where a load would fault.
TEST(Cpu, ShortRowsOfALargeInputMayEndAtAGuardPage) {
  const guarded_pages pages(4 << 20);
  std::ranges::fill(pages.begin<float>(), pages.end<float>(), -1.0F);
  for (const index length : {3, 6, 24}) {
    const index count = 600000 / length;
    const auto x = sl::view(pages.end<float>() - count * length, {count, length}, {length, 1});
    const std::vector<float> sums(static_cast<std::size_t>(count), static_cast<float>(length));
    EXPECT_EQ(elements_of(sl::norm(x, 1, sl::axes{1})), sums);
  }
}

/// The last stretch may be shorter than a vector.
TEST(Cpu, ChannelsOfSeveralStretchesMatchTheReference) {
  generator random(22);
  const auto compare = [&]<class F>(F, index count, index length) {
    const layout shape = make_layout({count, length}, {1, count});
    SCOPED_TRACE(to_string(shape));
    const std::vector<F> cells = cells_of_lines<F>(random, shape, length);
    const auto x = view_with<2>(cells, shape);
    expect_lines(elements_of(sl::eval(x)), length,
                 [&](const reducer_choice& choice) { return along_last_axis(choice, x); });
  };
  for (const index count : {2, 3, 4}) {
    for (const index length : {257, 513, 1030, 4096}) {
      compare(float{}, count, length);
      compare(double{}, count, length);
    }
  }
}

TEST(Cpu, AVectorOfResultsIsRefusedIfItOverlapsOrDoesNotFit) {
  std::vector<float> cells(120, 1);
  const std::vector<float> others(60, 1);
  const auto x = sl::view(&cells[30], {20, 3}, {3, 1}).value();
  const auto y = sl::view(others.data(), {20, 3}, {3, 1}).value();
  const auto into = [&](std::size_t first, index count) {
    return sl::view(&cells[first], {count}, {1}).value();
  };
  for (const std::size_t first : {11U, 50U, 89U}) {
    const auto out = into(first, 20);
    EXPECT_ERROR(sl::norm(x, sl::axes{1}, sl::into(out)), overlap, "norm");
    EXPECT_ERROR(sl::norm(y - x, sl::axes{1}, sl::into(out)), overlap, "norm");
  }
  const auto before = into(10, 20);
  const auto after = into(90, 20);
  EXPECT_ERROR(sl::sum(x, sl::axes{0}, sl::into(after)), shape_mismatch, "(20)", "(3)");
  EXPECT_ERROR(sl::sum(x, sl::axes{3}, sl::into(after)), out_of_bounds, "axis 3");
  EXPECT_ERROR(sl::sum(x, sl::axes{-3}, sl::into(after)), out_of_bounds, "axis -3");
  EXPECT_THAT(cells, testing::Each(1.0F));

  EXPECT_OK(sl::sum(x, sl::axes{1}, sl::into(before)));
  EXPECT_OK(sl::sum(x, sl::axes{-1}, sl::into(after)));
  EXPECT_EQ(std::ranges::count(cells, 3.0F), 40);
  EXPECT_THAT(elements_of(x), testing::Each(1.0F));
}

TEST(Cpu, SmallRunsAndBlocksMatchTheReference) {
  generator random(18);
  const auto compare = [&]<class F>(F) {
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
    const std::vector<F> cells = cells_of_lines<F>(random, shape, shape.size());
    const auto check = [&](const auto& x) {
      expect_lines(elements_of(sl::eval(x)), shape.size(), [&](const reducer_choice& choice) {
        const auto only = [](const auto& found) {
          return std::vector(1, number(static_cast<wide>(found.value())));
        };
        if (choice.what == statistic::sum) return only(sl::sum(x));
        if (choice.what == statistic::iamax) return only(sl::iamax(x));
        return only(sl::norm(x, choice.p));
      });
    };
    const auto x = view_with<4>(cells, shape);
    check(x);
    const std::vector<F> ones(cells.size(), 1);
    check(x - view_with<4>(ones, shape));
  };
  for (int round = 0; round != 300; ++round) {
    compare(float{});
    compare(double{});
  }
}

}  // namespace
}  // namespace test
