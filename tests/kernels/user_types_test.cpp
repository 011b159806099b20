// Arrays that reach Sluice through array_traits alone.
#include "support/expect.hpp"

namespace {

struct dense_grid {
  std::vector<float> cells;
  sl::index rows;
};

struct column_major {
  const double* cells;
  std::array<int, 2> extents;
  sl::index pitch;
  int threads = 0;
};

template <class Space>
struct formula {
  sl::index rows;
  mutable sl::index reads = 0;
};

}  // namespace

template <>
struct sluice::array_traits<dense_grid> {
  using element_type = float;
  using space = cpu;
  static constexpr std::size_t rank = 2;
  static const float* data(const dense_grid& x) { return x.cells.data(); }
  static float* data(dense_grid& x) { return x.cells.data(); }
  static std::array<index, 2> extents(const dense_grid& x) { return {x.rows, 2}; }
};

template <>
struct sluice::array_traits<column_major> {
  using element_type = double;
  using space = cpu;
  static constexpr std::size_t rank = 2;
  static constexpr bool borrowed = true;
  static const double* data(const column_major& x) { return x.cells; }
  static auto extents(const column_major& x) { return x.extents; }
  static std::array<index, 2> strides(const column_major& x) { return {1, x.pitch}; }
  static space where(const column_major& x) { return {x.threads}; }
};

template <class Space>
struct sluice::array_traits<formula<Space>> {
  using element_type = int;
  using space = Space;
  static constexpr std::size_t rank = 2;
  static std::array<index, 2> extents(const formula<Space>& x) { return {x.rows, 3}; }
  static int get(const formula<Space>& x, std::array<index, 2> at) {
    ++x.reads;
    return static_cast<int>(at[0] * 3 + at[1]);
  }
};

namespace {

using testing::ElementsAre;

TEST(UserTypes, ADenseTypeGetsTheDenseMethodAndEveryOperation) {
  dense_grid x{{1, 2, 2, 4}, 2};
  EXPECT_EQ(sl::which(sl::norm, x).name, "cpu.reduce.dense");
  EXPECT_VALUE(sl::norm(x), 5);
  EXPECT_OK(sl::assign(x, sl::flip(x, 1)));
  EXPECT_OK(sl::set(x, 9, 1, 1));
  EXPECT_THAT(x.cells, ElementsAre(2, 1, 4, 9));
  static_assert(!sl::writable<const dense_grid> && !sl::viewable<dense_grid>);
}

TEST(UserTypes, StridesAndTheSpaceAreHonoured) {
  const std::array<double, 5> cells{1, 2, 99, 2, 4};
  const column_major x{cells.data(), {2, 2}, 3, 5};
  EXPECT_EQ(sl::which(sl::norm, x).name, "cpu.reduce.strided");
  EXPECT_VALUE(sl::norm(x), 5);
  EXPECT_EQ(sl::view(column_major{x})->space().threads, 5);
  static_assert(!sl::writable<column_major>);
}

TEST(UserTypes, WhatTraitsReturnIsChecked) {
  const double cell = 0;
  EXPECT_ERROR(sl::norm(dense_grid{{1}, -1}), invalid_argument, "norm", "-1");
  EXPECT_ERROR(sl::norm(dense_grid{{}, 1}), invalid_argument, "null");
  EXPECT_ERROR(sl::to_vector(column_major{&cell, {2, 2}, sl::index{1} << 62}), too_large,
               "to_vector");
  EXPECT_ERROR(sl::norm(formula<sl::cpu>{-4}), invalid_argument, "-4");
}

TEST(UserTypes, AHostTypeWithOnlyGetIsReadOnceInTiles) {
  const formula<sl::cpu> x{5000};
  EXPECT_EQ(sl::which(sl::norm, x).name, "cpu.reduce.indexed");
  EXPECT_OK(sl::explain(sl::norm, x));
  EXPECT_VALUE(sl::norm(x, 1), 14999.0 * 15000 / 2);
  EXPECT_EQ(x.reads, 15000);
  EXPECT_VALUE(sl::get(x, 2, 1), 7);
  EXPECT_ERROR(sl::get(x, 2, 3), out_of_bounds, "(2, 3)");
  EXPECT_THAT(test::elements_of(formula<sl::cpu>{2}), ElementsAre(0, 1, 2, 3, 4, 5));
  EXPECT_VALUE(sl::norm(formula<sl::cpu>{0}, -1), 0);
  EXPECT_ERROR(sl::transpose(x), unsupported, "transpose", "formula");
}

TEST(UserTypes, AHostTypeWithOnlyGetHasEveryReduction) {
  const formula<sl::cpu> x{100};
  EXPECT_THAT(test::elements_of(sl::sum(x, sl::axes{0})), ElementsAre(14850, 14950, 15050));
  EXPECT_THAT(test::elements_of(sl::argmax(x, sl::axes{1})), testing::Each(2));
  EXPECT_EQ(x.reads, 600);
  auto ones = sl::full({100, 3}, 1);
  EXPECT_VALUE(sl::dot(sl::flip(ones, 0), x), 44850);
  EXPECT_VALUE(sl::opnorm(x, 1), 15050);
  EXPECT_VALUE(sl::maximum(sl::normalize(x, sl::inf)), 1);
}

TEST(UserTypes, WithOnlyGetAreReadWholeBeforeAnAssignmentWrites) {
  auto out = sl::zeros<int>({4, 3});
  EXPECT_NE(sl::explain(sl::assign, out, sl::add(formula<sl::cpu>{4}, 1)).value()["temporary"],
            "none");
}

TEST(UserTypes, AreOperandsOfExpressions) {
  const dense_grid grid{{1, 2, 2, 4}, 2};
  const std::vector<float> row{1, 2};
  EXPECT_THAT(test::elements_of(sl::subtract(grid, row)), ElementsAre(0, 0, 1, 2));
  EXPECT_VALUE(sl::sum(sl::view(row) * dense_grid{{1, 1, 1, 1}, 2}), 6);
  EXPECT_VALUE(sl::sum(sl::add(formula<sl::cpu>{100}, std::array{1, 2, 3})), 44850 + 600);
  const auto larger = [](int a, int b) { return a < b ? b : a; };
  EXPECT_VALUE(sl::reduce(larger, sl::cast<std::int8_t>(sl::negate(grid))), -1);
}

template <class Space>
void expect_every_operation_refused() {
  const sl::allow_scalar even_so;
  formula<Space> x{4};
  auto host = sl::zeros<int>({4, 3});
  EXPECT_EQ(sl::which(sl::norm, x).name, "refuse_scalar_fallback");
  EXPECT_ERROR(sl::norm(x), scalar_indexing, "norm", "formula<sluice::", "data()");
  EXPECT_ERROR(sl::explain(sl::norm, x), scalar_indexing, "formula");
  EXPECT_ERROR(sl::any(x), scalar_indexing, "any", "formula");
  EXPECT_ERROR(sl::sum(x, sl::axes{0}), scalar_indexing, "sum", "formula");
  EXPECT_ERROR(sl::norm(sl::add(x, 1)), scalar_indexing, "formula");
  EXPECT_ERROR(sl::dot(x, x), scalar_indexing, "dot", "formula");
  EXPECT_ERROR(sl::normalize(x), scalar_indexing, "normalize", "formula");
  EXPECT_ERROR(sl::to_vector(x), scalar_indexing, "to_vector", "formula");
  EXPECT_ERROR(sl::to(Space{}, x), scalar_indexing, "to", "formula");
  EXPECT_ERROR(sl::copy(host, x), scalar_indexing, "copy", "formula");
  EXPECT_ERROR(sl::fill(x, 1), scalar_indexing, "fill", "formula");
  EXPECT_ERROR(sl::norm(sl::slice(x, 1, sl::full_extent)), scalar_indexing, "slice", "formula");
  EXPECT_EQ(x.reads, 0);
  EXPECT_VALUE(sl::get(x, 1, 1), 4);
}

TEST(UserTypes, ADeviceTypeWithOnlyGetIsRefusedWithoutOneRead) {
  expect_every_operation_refused<sl::cuda>();
  expect_every_operation_refused<sl::opencl>();
}

}  // namespace
