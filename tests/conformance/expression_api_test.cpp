// Expressions as users write them: types, broadcasting, aliasing, checks and errors.
#include <cmath>
#include <numeric>

#include "conformance/suite.hpp"

namespace test {
namespace {

using sl::full_extent;
using sl::range_slice;
using testing::ElementsAre;
using complex = std::complex<float>;

template <class T>
sl::array<T, 1, space>& some();

template <class Expected, class Expression>
constexpr bool gives(const Expression* /*type*/) {
  return std::is_same_v<sl::element_t<Expression>, Expected>;
}
#define GIVES(type, ...) static_assert(gives<type>(static_cast<decltype(__VA_ARGS__)*>(nullptr)))

GIVES(float, some<float>() * 0.5);
GIVES(double, some<float>() + some<double>());
GIVES(sl::float16, 2 * some<sl::float16>());
GIVES(float, some<sl::float16>() + some<sl::bfloat16>());
GIVES(float, some<std::int64_t>() * some<float>());
GIVES(std::int8_t, some<std::int8_t>() + 1);
GIVES(double, some<int>() / 2.0F);
GIVES(std::int16_t, some<std::int8_t>() + some<std::uint8_t>());
GIVES(double, some<std::int8_t>() + some<std::uint64_t>());
GIVES(int, some<bool>() + some<bool>());
GIVES(complex, some<float>() * std::complex<double>());
GIVES(std::complex<double>, some<complex>() + some<double>());
GIVES(float, sl::abs(some<complex>()));
GIVES(double, sl::sqrt(some<int>()));
GIVES(bool, sl::less(some<float>(), 1));
GIVES(float, sl::select(some<bool>(), 1.0F, 0.0F));
GIVES(float, sl::select(some<double>(), some<float>(), 0.0));

template <class T>
auto matrix(const std::vector<T>& cells, index rows) {
  return sl::to(space{}, sl::reshape(cells, {rows, std::ssize(cells) / rows}));
}

TEST(Expressions, AreReducedWithoutBeingStored) {
  const auto a = upload<float>({4, 6, 1});
  const auto b = upload<float>({1, 2, 1});
  EXPECT_VALUE(sl::norm(a - b), 5);
  EXPECT_VALUE(sl::norm(a - b) / sl::norm(b, 1), 1.25F);
  EXPECT_VALUE(sl::argmax(a - b), 1);
  EXPECT_VALUE(sl::all(sl::greater(a, b)), false);
  EXPECT_VALUE(sl::dot(a - b, b), 11);
  EXPECT_VALUE(sl::dot(a, upload<int>({1, 0, -1})), 3);
  EXPECT_THAT(elements_of(sl::normalize(a - b)), ElementsAre(0.6F, 0.8F, 0));
  EXPECT_THAT(std::string(sl::which(sl::norm, a - b).name),
              testing::EndsWith(".reduce.expression"));
  const auto what = sl::explain(sl::norm, a - 2 * b).value();
  EXPECT_EQ(what["expression"], "subtract(x0, multiply(s0, x1))");
  EXPECT_EQ(sl::explain(sl::sum, a * a - a).value()["bytes read"], "12");
}

TEST(Expressions, ScalarResultsFollowTheSameRules) {
  const auto v = upload<int>({-3, -3});
  const sl::result<float> four = 4.0F;
  static_assert(std::is_same_v<decltype(four / 2.0), sl::result<float>>);
  static_assert(std::is_same_v<decltype(sl::less(four, 1)), sl::answer>);
  EXPECT_VALUE(sl::sum(v) / std::size_t{2}, -3);
  EXPECT_VALUE(-sl::sum(v) * 0.25, 1.5);
  EXPECT_VALUE(sl::sqrt(four) - sl::abs(sl::minimum(v)), -1);
  EXPECT_VALUE(sl::select(sl::less(four, 5), four * complex(0, 1), 0), complex(0, 4));
  EXPECT_ERROR(sl::sqrt(sl::sum(sl::flip(v, 3))), out_of_bounds, "flip");
}

TEST(Expressions, OfHalvesAreNormalizedBeforeTheyAreRounded) {
  const auto h = sl::full<sl::float16>({4}, 300, space{});
  EXPECT_THAT(elements_of(sl::normalize(h * h)), testing::Each(0.5F));
}

TEST(Expressions, KeepTheRangeOfANorm) {
  for (const index n : {3, 40, 5003}) {
    const auto a = sl::full({n}, 0x3p100F, space{});
    const auto b = sl::full({n}, 0x1p100F, space{});
    EXPECT_FLOAT_EQ(sl::norm(a - b).value(), 0x1p101F * std::sqrt(static_cast<float>(n)));
    EXPECT_VALUE(sl::norm(a - b, -sl::inf), 0x1p101F);
  }
}

TEST(Expressions, Broadcast) {
  const auto column = matrix<int>({10, 20}, 2);
  const auto row = upload<int>({1, 2, 3});
  const auto table = sl::eval(column + row);
  EXPECT_THAT(table->extents(), ElementsAre(2, 3));
  EXPECT_THAT(elements_of(table), ElementsAre(11, 12, 13, 21, 22, 23));
  EXPECT_THAT(elements_of(sl::sum(column + row, sl::axes{0})), ElementsAre(32, 34, 36));
  EXPECT_THAT(elements_of(row * sl::slice(row, 1)), ElementsAre(2, 4, 6));
  EXPECT_VALUE(sl::opnorm(column + row, sl::inf), 66);
  EXPECT_EQ(sl::eval(column + sl::slice(row, range_slice{0, 0}))->size(), 0);
  EXPECT_VALUE(sl::sum(sl::zeros<complex>({0}, space{}) * 2), complex());
  EXPECT_ERROR(sl::norm(table - sl::transpose(table)), shape_mismatch, "norm", "(2, 3)", "(3, 2)");
  EXPECT_ERROR(sl::dot(row + 1, table), shape_mismatch, "dot", "(3)", "(2, 3)");
}

TEST(Expressions, PassOnErrorsAndWriteNothing) {
  auto x = upload<std::int8_t>({1, 2});
  const auto bad = sl::slice(x, range_slice{0, 3});
  EXPECT_ERROR(sl::assign(x, x + -bad), out_of_bounds, "slice");
  EXPECT_ERROR(sl::eval(x * sl::sum(bad)), out_of_bounds, "slice");
  EXPECT_ERROR(1 - sl::sum(bad), out_of_bounds, "slice");
  EXPECT_ERROR(sl::to_vector(sl::abs(bad)), out_of_bounds, "slice");
  EXPECT_ERROR(sl::assign(x, x + 300), invalid_argument, "300", "int8");
  EXPECT_ERROR(sl::assign(sl::slice(x, 0), x + 1), shape_mismatch, "(2)");
  EXPECT_ERROR(sl::assign(sl::broadcast_to(sl::slice(x, 0), {2}), x + 1), overlap, "twice");
  EXPECT_ERROR(sl::maximum(x + 1, sl::into(sl::slice(x, 0))), overlap, "the input");
  EXPECT_ERROR(sl::eval(sl::constant(1, {-2}, space{})), invalid_argument, "-2");
  EXPECT_ERROR(sl::sum(sl::constant(1, {index{1} << 40, 1}, space{}) +
                       sl::constant(1, {index{1} << 40}, space{})),
               too_large, "sum");
  EXPECT_THAT(elements_of(x), ElementsAre(1, 2));
}

TEST(Expressions, TakeOverTemporaryOwners) {
  const auto doubled = upload<float>({1, 2}) * 2;
  const auto others = upload<float>({7, 7});  // which would reuse freed memory
  EXPECT_THAT(elements_of(doubled * doubled + others), ElementsAre(11, 23));
}

TEST(Expressions, AreAssignedAsIfReadFirst) {
  auto a = matrix<float>({1, 2, 3, 4}, 2);
  const auto temporary = [](auto&& to, const auto& from) {
    return sl::explain(sl::assign, to, from).value()["temporary"] != "none";
  };
  EXPECT_TRUE(temporary(a, a + sl::transpose(a)));
  EXPECT_TRUE(temporary(a, sl::transpose(a)));
  EXPECT_OK(sl::assign(a, a + sl::transpose(a)));
  EXPECT_THAT(elements_of(a), ElementsAre(2, 5, 5, 8));
  EXPECT_FALSE(temporary(a, a * a));
  EXPECT_OK(sl::assign(a, a * a));
  EXPECT_TRUE(temporary(a, a - sl::slice(a, 0, 0)));
  EXPECT_OK(sl::assign(a, a - sl::slice(a, 0, 0)));
  EXPECT_THAT(elements_of(a), ElementsAre(0, 21, 21, 60));
  const auto top = sl::slice(a, 0, full_extent);
  EXPECT_FALSE(temporary(top, -sl::slice(a, 1, full_extent)));
  EXPECT_OK(sl::assign(top, -sl::slice(a, 1, full_extent)));
  EXPECT_OK(sl::assign(sl::diagonal(a), upload<int>({7, 8})));
  EXPECT_THAT(elements_of(a), ElementsAre(7, -60, 21, 8));
}

TEST(Expressions, MakeLazyMatrices) {
  const auto v = upload<float>({1, 2});
  EXPECT_THAT(elements_of(sl::diag_matrix(v)), ElementsAre(1, 0, 0, 2));
  EXPECT_THAT(elements_of(sl::add_diag(sl::constant<float>(5, {2, 3}, space{}), v * 2)),
              ElementsAre(7, 5, 5, 5, 9, 5));
  EXPECT_THAT(elements_of(sl::add_diag(sl::constant<float>(5, {3, 2}, space{}), v * 2)),
              ElementsAre(7, 5, 5, 9, 5, 5));
  EXPECT_THAT(elements_of(sl::add_diag(matrix<float>({1, 1, 1}, 1), 0.5)), ElementsAre(1.5F, 1, 1));
  EXPECT_ERROR(sl::eval(sl::add_diag(sl::constant<float>(5, {3, 3}, space{}), v)), shape_mismatch,
               "add_diag", "(3, 3)", "(2)");
  EXPECT_VALUE(sl::sum(sl::constant(0.5, {index{1} << 30, index{1} << 30}, space{})), 0x1p59);
}

TEST(Check, NamesTheFirstFailureInLogicalOrder) {
  std::vector<float> cells(200 * 300, 1);
  cells[3 * 300 + 250] = NAN;
  cells[150 * 300 + 10] = INFINITY;
  cells[77 * 300 + 77] = cells[99 * 300 + 99] = 0;
  const auto x = matrix(cells, 200);
  EXPECT_OK(sl::check(sl::not_equal(x, 2), "x is not 2"));
  EXPECT_ERROR(sl::check(sl::not_equal(x, 0), "x is not 0"), domain, "check", "x is not 0",
               "(77, 77)");
  EXPECT_ERROR(sl::check_finite(x, sl::on(space{})), domain, "check_finite", "(3, 250)");
  EXPECT_ERROR(sl::check_finite(sl::transpose(x), "the grid"), domain, "the grid", "(10, 150)");
  EXPECT_OK(sl::check_finite(sl::slice(x, range_slice{0, 0}, full_extent)));
  EXPECT_ERROR(sl::check_diagonal_zeros(x, sl::on(space{})), domain, "diagonal", "(77, 77)");
  EXPECT_ERROR(sl::check_diagonal_zeros(x * 2), domain, "diagonal", "(77, 77)");
  EXPECT_OK(sl::check_diagonal_zeros(sl::flip(x, 1)));
  EXPECT_ERROR(sl::check_diagonal_zeros(sl::flip(x, 5)), out_of_bounds, "flip");
  EXPECT_ERROR(sl::check(upload<float>({1, 0}).and_then(
                             [](const auto& flags) { return sl::eval(sl::cast<bool>(flags)); }),
                         "flags"),
               domain, "(1)");
}

TEST(OnePass, GivesSeveralResults) {
  const auto x = matrix<float>({3, -1, 4, 1, -5, 0}, 2);
  const auto y = sl::flip(x, 0);
  const auto three = [&](const auto&... options) {
    return sl::in_one_pass(sl::defer(sl::sum, x), sl::defer(sl::sum_sq, x),
                           sl::defer(sl::maximum, x), options...);
  };
  EXPECT_VALUE(three(), std::tuple(2.0F, 52.0F, 4.0F));
  EXPECT_VALUE(sl::in_one_pass(sl::defer(sl::dot, x, y), sl::defer(sl::norm, x, sl::result<int>(1)),
                               sl::defer(sl::argmin, x - y), sl::one_based),
               std::tuple(16.0F, 14.0F, index{5}));
  const auto [sums, squares, largest] = three(sl::axes{0}).value();
  EXPECT_THAT(elements_of(sums), ElementsAre(4, -6, 4));
  EXPECT_THAT(elements_of(squares), ElementsAre(10, 26, 16));
  EXPECT_THAT(elements_of(largest), ElementsAre(3, -1, 4));
  auto out = sl::zeros<float>({3}, space{});
  EXPECT_OK(three(sl::into(sl::slice(out, 2), sl::slice(out, 1), sl::slice(out, 0))));
  EXPECT_THAT(elements_of(out), ElementsAre(4, 52, 2));
  EXPECT_EQ(sl::explain(sl::in_one_pass, sl::defer(sl::sum, x), sl::defer(sl::count, x))
                .value()["bytes read"],
            "24");
  EXPECT_ERROR(sl::in_one_pass(sl::defer(sl::sum, x), sl::defer(sl::sum, out)), shape_mismatch,
               "(2, 3)", "(3)");
  EXPECT_ERROR(sl::in_one_pass(sl::defer(sl::norm, x, NAN)), invalid_argument, "NaN");
}

TEST(Expressions, ReduceColumnsThatAreNeighboursInOnlySomePlaces) {
  // Two planes of 40 rows, whose 35 columns are cut from 37.
  constexpr index rows = 40;
  constexpr index columns = 35;
  std::vector<float> values(2 * rows * 37);
  std::iota(values.begin(), values.end(), 0.0F);
  const auto cells = upload(values);
  const auto x = sl::as_strided(cells, {2, rows, columns}, {rows * 37, 37, 1}, 0);
  for (const index step : {1, 0, 2}) {
    const auto y = sl::as_strided(cells, {2, rows, columns}, {100, 1, step}, 0);
    std::vector<float> sums;
    for (index plane = 0; plane != 2; ++plane) {
      for (index c = 0; c != columns; ++c) {
        const index first = plane * (rows * 37 - 100) + c * (1 - step);
        const index sum = rows * first + 36 * (rows * (rows - 1) / 2);
        sums.push_back(static_cast<float>(sum));
      }
    }
    EXPECT_EQ(elements_of(sl::sum(x - y, sl::axes{1})), sums) << step;
  }
}

}  // namespace
}  // namespace test
