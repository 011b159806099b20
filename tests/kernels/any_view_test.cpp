#include "support/expect.hpp"

namespace {

namespace is = sl::is;
using testing::ElementsAre;

TEST(AnyView, CarriesItsTypeRankSpaceAndWritability) {
  std::array<short, 6> cells{1, 2, 3, 4, 5, 6};
  const sl::any_view x =
      sl::any_view::of(sl::view(cells.data(), {2, 3}, {1, 2}, sl::cpu{4})).value();
  EXPECT_EQ(x.type(), sl::dtype::int16);
  EXPECT_THAT(x.extents(), ElementsAre(2, 3));
  EXPECT_EQ(x.space(), sl::any_space(sl::cpu{4}));
  EXPECT_OK(sl::fill(sl::slice(x.as<short, 2>(), 1, sl::full_extent), 0));
  EXPECT_THAT(cells, ElementsAre(1, 0, 3, 0, 5, 0));
  EXPECT_ERROR((x.as<float, 2>()), invalid_argument, "int16 of rank 2 in cpu", "float32");
  EXPECT_ERROR((x.as<short, 1>()), invalid_argument, "rank 1");
  EXPECT_ERROR((x.as<short, 2, sl::cuda>()), invalid_argument, "cuda");

  const sl::any_view frozen = std::as_const(cells);
  EXPECT_ERROR((frozen.as<short, 1>()), invalid_argument, "read-only");
  EXPECT_OK(frozen.as<const short, 1>());
  static_assert(!std::constructible_from<sl::any_view, std::vector<float>>);
}

TEST(AnyView, NormIsADoubleForEveryElementType) {
  boost::mp11::mp_for_each<sl::detail::element_types>([]<class T>(T) {
    const auto ones = sl::full<T>({2, 8}, 1);
    static_assert(std::same_as<decltype(sl::norm(sl::any_view::of(ones))), sl::result<double>>);
    EXPECT_VALUE(sl::norm(sl::any_view::of(ones)), 4);
    EXPECT_VALUE(sl::norm(sl::any_view(*ones), sl::val<1>, sl::on(sl::cpu{1})), 16);
  });
}

TEST(AnyView, IsMadeFromAHandleAndChecked) {
  const std::array<double, 4> cells{3, 9, 4, 9};
  using list = std::vector<sl::index>;
  const auto make = [&](const list& extents, const list& strides,
                        sl::dtype type = sl::dtype::float64) {
    return sl::any_view::of(cells.data(), type, extents, strides);
  };
  EXPECT_VALUE(sl::norm(sl::any_view::of(cells.data(), sl::dtype::float64, {1U, 2}, {0, 2})), 5);
  EXPECT_VALUE(sl::norm(make({2, 2}, {}), 1), 25);
  EXPECT_VALUE(sl::norm(make({}, {})), 3);
  EXPECT_FALSE(make({}, {})->is_writable());
  EXPECT_ERROR(make({2}, {1, 1}), invalid_argument, "(2)", "(1, 1)");
  EXPECT_ERROR(make({-2}, {}), invalid_argument, "-2");
  EXPECT_ERROR(make(list(9, 1), {}), unsupported, "rank 9");
  EXPECT_ERROR(make({2}, {}, sl::dtype{77}), invalid_argument, "77");
  EXPECT_ERROR(sl::norm(make({2}, {}), sl::on(sl::cuda{})), invalid_argument, "cpu", "cuda");
}

TEST(AnyView, ExplainNamesTheMethodForWhatItHolds) {
  float cell = 0;
  const auto x = sl::any_view::of(sl::view(&cell, {1}, sl::cuda{}));
  EXPECT_EQ(sl::which(sl::norm, x).name, "norm.any_view");
  EXPECT_EQ(sl::explain(sl::norm, x).value()["reaches"], "cuda.reduce.strided");
}

struct kind_fn : sl::generic<kind_fn> {
  static constexpr auto methods() {
    return sl::method_table(sl::method<is::any>("anything", [](const auto&) { return 0; }),
                            sl::method<is::array<float>>("floats", [](auto&) { return 1; }),
                            sl::method<is::one_of<sl::any_view, int>, int>(
                                "unopened", [](const auto&, int) { return 2; }));
  }
};

TEST(AnyView, QueriesAgreeWithTheCallAndResultsAreUnwrapped) {
  constexpr kind_fn kind;
  const std::vector<float> cells(2);
  const auto x = sl::any_view::of(cells);
  EXPECT_VALUE(kind(x), 1);
  EXPECT_VALUE(kind(sl::view(cells)), 1);
  EXPECT_ERROR(kind(sl::flip(cells, 4)), out_of_bounds, "flip");
  EXPECT_EQ(kind(*x, 0), 2);
  EXPECT_EQ(sl::which(kind, x).name, "run-time table");
  EXPECT_EQ(sl::explain(kind, x).value().method.name, "floats");
  EXPECT_TRUE(sl::applicable(kind, x));
}

struct pour_fn : sl::generic<pour_fn> {
  using same = is::var<'T', is::floating>;
  static constexpr auto methods() {
    return sl::method_table(sl::method<is::array<same, sl::cpu>, is::array<same, sl::cpu>>(
        "same floats",
        [](const auto& to, const auto& from) { return sl::copy(to.for_writing(), from); }));
  }
};

TEST(AnyView, AUsersFunctionDispatchesOnSeveral) {
  constexpr pour_fn pour;
  std::vector<float> to(2);
  const std::vector<float> from{1, 2};
  const std::vector<double> wider{3, 4};
  const auto call = [&](const sl::any_view& a, const sl::any_view& b) { return pour(a, b); };
  EXPECT_OK(call(to, from));
  EXPECT_ERROR(call(from, to), invalid_argument, "read-only");
  EXPECT_ERROR(call(to, wider), no_method, "typed_view<float", "typed_view<double", "same floats(");
  EXPECT_THAT(to, ElementsAre(1, 2));
}

}  // namespace
