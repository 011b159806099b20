// The CPU's loops for results that are each one short row or column.
#include "conformance/lines.hpp"
#include "conformance/suite.hpp"
#include "support/guarded_pages.hpp"

namespace test {
namespace {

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

template <class X>
std::vector<number> along_last_axis(const statistic_case& choice, const X& x) {
  if (choice.what == statistic::sum) return numbers_in(sl::sum(x, sl::axes{-1}));
  if (choice.what == statistic::iamax) return numbers_in(sl::iamax(x, sl::axes{-1}));
  return numbers_in(sl::norm(x, choice.p, sl::axes{-1}));
}

/// Results that go into a vector are found from the matrix's own type.
template <class T, class X>
std::vector<number> into_a_vector(const statistic_case& choice, const X& x, index count) {
  const auto into = [&]<class Result>(Result, auto call) {
    std::vector<Result> out(static_cast<std::size_t>(count) + 1, 7);
    const sl::strided<Result, 1> results = sl::view(out.data(), {count}, {1}).value();
    EXPECT_OK(call(sl::into(results)));
    EXPECT_EQ(out.back(), Result{7});
    return numbers_in(results);
  };
  const sl::axes last{-1};
  if (choice.what == statistic::sum)
    return into(sl::sum_t<T>{}, [&](const auto& out) { return sl::sum(x, last, out); });
  if (choice.what == statistic::iamax)
    return into(index{}, [&](const auto& out) { return sl::iamax(x, last, out); });
  return into(sl::norm_t<T>{}, [&](const auto& out) { return sl::norm(x, choice.p, last, out); });
}

TEST(Cpu, ShortLinesMatchTheReference) {
  generator random(17);
  const auto compare = [&]<class T>(T) {
    const auto extent = [&](index most) {
      return random.one_in(2) ? random.between(2, 4)
                              : random.between(1, random.pick<index>({20, 70, most}));
    };
    const index length = extent(1100);
    const index count = extent(length < 8 ? 4200 : length < 70 ? 300 : 40);
    const auto any_layout = [&](bool of_rows) {
      if (random.one_in(8)) return random_layout(random, {count, length}, true);
      const index gap = random.pick({0, 0, 1, 5});
      return of_rows ? make_layout({count, length}, {length + gap, 1})
                     : make_layout({count, length}, {1, count + gap});
    };
    const bool of_rows = random.one_in(2);
    const layout shape = any_layout(of_rows);
    const layout other = random.one_in(2) ? shape : any_layout(of_rows != random.one_in(4));
    SCOPED_TRACE(to_string(shape) + " less " + to_string(other));
    const std::vector<T> cells = cells_of_lines<T>(random, shape, length);
    const std::vector<T> others = ordinary_cells<T>(random, other);
    const auto check = [&](const auto& x, const auto& values) {
      expect_lines(values, length,
                   [&](const statistic_case& choice) { return along_last_axis(choice, x); });
      if constexpr (sl::rank_v<std::remove_cvref_t<decltype(x)>> == 2)
        expect_lines(values, length, [&](const statistic_case& choice) {
          return into_a_vector<T>(choice, x, count);
        });
    };
    const auto values = values_at(cells, shape);
    // A matrix is reduced with no plan, and the same one with a third axis is not.
    check(view_with<2>(cells, shape), values);
    check(view_with<3>(cells, shape), values);
    check(view_with<2>(cells, shape) - view_with<2>(others, other),
          differences(values, values_at(others, other)));

    const std::vector<T> ones(cells.size(), to_element<T>(1));
    const auto check_spaced = [&]<class Result>(Result, auto call) {
      std::vector<Result> spaced(2 * static_cast<std::size_t>(count), 7);
      ASSERT_OK(call(view_with<2>(ones, shape), sl::view(&spaced.back(), {count}, {-2})));
      for (std::size_t i = 0; i != spaced.size(); ++i)
        ASSERT_EQ(spaced[i], Result{static_cast<sl::norm_t<T>>(i % 2 == 0 ? 7 : length)});
    };
    check_spaced(sl::norm_t<T>{}, [](const auto& x, const auto& out) {
      return sl::norm(x, 1, sl::axes{1}, sl::into(out));
    });
    check_spaced(sl::sum_t<T>{}, [](const auto& x, const auto& out) {
      return sl::sum(x, sl::axes{1}, sl::into(out));
    });
  };
  for (int round = 0; round != 150; ++round) for_each_floating_type(compare);
}

/// Halves are widened, and differences taken, as the rows of a block are read.
TEST(Cpu, LongColumnsMatchTheReference) {
  generator random(24);
  const auto compare = [&]<class T>(T) {
    const index count = random.pick({3, 17, 70});
    const index length = count == 3 ? random.between(4100, 4300) : random.between(260, 400);
    const layout shape = make_layout({count, length}, {1, count + random.pick({0, 0, 3})});
    const layout other = random.one_in(2) ? shape : make_layout({count, length}, {1, count + 1});
    SCOPED_TRACE(to_string(shape) + " less " + to_string(other));
    const std::vector<T> cells = cells_of_lines<T>(random, shape, length);
    const std::vector<T> others = ordinary_cells<T>(random, other);
    const auto x = view_with<2>(cells, shape);
    const auto y = view_with<2>(others, other);
    expect_lines(values_at(cells, shape), length,
                 [&](const statistic_case& choice) { return along_last_axis(choice, x); });
    expect_lines(differences(values_at(cells, shape), values_at(others, other)), length,
                 [&](const statistic_case& choice) { return along_last_axis(choice, x - y); });
  };
  for (int round = 0; round != 8; ++round) for_each_floating_type(compare);
}

TEST(Cpu, TheStrideAlongLinesOfOneElementDoesNotMatter) {
  const std::vector<std::complex<float>> cells(32, {1, -2});
  std::vector<std::complex<float>> sums(32);
  const auto x = sl::view(cells.data(), {32, 1}, {1, std::numeric_limits<index>::max()});
  ASSERT_OK(sl::sum(x, sl::axes{1}, sl::into(sl::view(sums.data(), {32}, {1}).value())));
  EXPECT_EQ(sums, cells);
}

TEST(Cpu, ComplexLinesRankSumsOfPartsThatOverflow) {
  constexpr float large = std::numeric_limits<float>::max();
  std::vector<std::complex<float>> cells(3 * 40, 1);
  cells[30] = {large / 2, large};
  cells[32] = {large, -large};
  std::vector<index> positions(40, 0);
  positions[10] = 2;
  EXPECT_EQ(elements_of(sl::iamax(sl::reshape(cells, {40, 3}), sl::axes{1})), positions);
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

template <class T>
void expect_rows_kept_apart(index count, index length) {
  SCOPED_TRACE(::testing::Message() << count << " rows of " << length);
  std::vector<T> cells(static_cast<std::size_t>(count * (length + 3)), NAN);
  const std::vector<T> ones(static_cast<std::size_t>(count * length), 1);
  const auto x = sl::view(cells.data(), {count, length}, {length + 3, 1}).value();
  const auto y = sl::reshape(ones, {count, length}).value();
  std::vector<index> places;
  std::vector<T> peaks;
  std::vector<T> sums;
  std::vector<T> distances;
  for (index r = 0; r != count; ++r) {
    places.push_back(r % 2 == 0 ? r * 37 % length : length - 1 - r % std::min<index>(20, length));
    peaks.push_back(static_cast<T>(r % 1000 + 2));
    distances.push_back(peaks.back() - 1);
    sums.push_back(distances.back() + static_cast<T>(length));
    for (index c = 0; c != length; ++c) x(r, c) = c == places.back() ? peaks.back() : 1;
  }
  const sl::axes last{1};
  EXPECT_EQ(elements_of(sl::sum(x, last)), sums);
  EXPECT_EQ(elements_of(sl::norm(x, 1, last)), sums);
  EXPECT_EQ(elements_of(sl::norm(x, sl::inf, last)), peaks);
  EXPECT_EQ(elements_of(sl::maximum(x, last)), peaks);
  EXPECT_EQ(elements_of(sl::norm(x - y, last)), distances);
  EXPECT_EQ(elements_of(sl::iamax(x, last)), places);
  EXPECT_EQ(elements_of(sl::argmax(x, last)), places);
}

/// Rows are read four at a time and in stretches, and the last tile has too few to fill a vector.
TEST(Cpu, LongRowsOfALargeInputAreKeptApart) {
  const auto count_for = [](index length) { return 530000 / length / 16 * 16 + 19; };
  for (const index length : {130, 1025, 3000, 8192}) {
    expect_rows_kept_apart<float>(count_for(length), length);
    expect_rows_kept_apart<double>(count_for(length / 2), length / 2);
  }
}

/// Rows that are far apart are read side by side, and their ends and the last few afterwards.
TEST(Cpu, EachElementOfALargeBlockOfShortRowsCountsOnce) {
  const auto check = [&]<class F>(F, index length) {
    const index count = 530000 / length + 3;
    std::vector<F> cells(static_cast<std::size_t>(count * (length + 3)), NAN);
    const auto x = sl::view(cells.data(), {count, length}, {length + 3, 1}).value();
    index total = 0;
    index squares = 0;
    for (index i = 0; i != count * length; ++i) {
      const index value = i == count / 2 * length + 70 || i == count * length - 1 ? 9 : 1 + i % 7;
      x(i / length, i % length) = static_cast<F>(value);
      total += value;
      squares += value * value;
    }
    EXPECT_VALUE(sl::sum(x), static_cast<F>(total)) << length;
    EXPECT_VALUE(sl::dot(x, x), static_cast<F>(squares)) << length;
    EXPECT_VALUE(sl::norm(x - sl::eval(-x).value(), 1), static_cast<F>(2 * total)) << length;
    EXPECT_VALUE(sl::iamax(x), count / 2 * length + 70) << length;
  };
  for (const index length : {128, 255, 512, 1100}) {
    check(float{}, length);
    check(double{}, length);
  }
}

/// The loop depends on whether the rows fill a vector, and on whether each is one stretch.
TEST(Cpu, RowsOnEitherSideOfEachLimitAreKeptApart) {
  for (const index count : {2, 3, 4, 15, 16, 17}) {
    for (const index length : {5, 16, 64, 65, 128, 129, 256, 257, 512, 513, 1024, 1025}) {
      expect_rows_kept_apart<float>(count, length);
      expect_rows_kept_apart<double>(count, length);
    }
  }
}

/// The last stretch may be shorter than a vector.
TEST(Cpu, ChannelsOfSeveralStretchesMatchTheReference) {
  generator random(22);
  const auto compare = [&]<class T>(T, index count, index length) {
    const layout shape = make_layout({count, length}, {1, count});
    SCOPED_TRACE(to_string(shape));
    const std::vector<T> cells = cells_of_lines<T>(random, shape, length);
    const auto x = view_with<2>(cells, shape);
    expect_lines(values_at(cells, shape), length,
                 [&](const statistic_case& choice) { return along_last_axis(choice, x); });
  };
  for (const index count : {2, 3, 4}) {
    for (const index length : {257, 513, 1030, 2048, 2049, 4096})
      for_each_floating_type([&](auto type) { compare(type, count, length); });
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

}  // namespace
}  // namespace test
