// Users' methods of the library's functions, and the library's own tables.
#include <cmath>

#include "support/expect.hpp"

namespace {

namespace is = sl::is;

/// Not an array at all: it joins through the registry alone.
struct unit_vector {
  static constexpr auto methods_for(sl::norm_fn /*function*/) {
    return sl::method_table(sl::method<unit_vector, is::real, is::any>(
        "unit", [](unit_vector, double p, const auto& options) {
          return 100 * p + options.space_or(sl::cpu{}).threads;
        }));
  }
};

struct counted {
  std::vector<float> cells;
  mutable int calls = 0;
};

}  // namespace

template <>
struct sluice::array_traits<counted> {
  using element_type = float;
  using space = cpu;
  static constexpr std::size_t rank = 1;
  static const float* data(const counted& x) { return x.cells.data(); }
  static std::array<std::size_t, 1> extents(const counted& x) { return {x.cells.size()}; }

  static constexpr auto methods_for(norm_fn /*function*/) {
    return method_table(
        method_with_next<counted, is::real, is::any>(
            "count",
            [](auto next, const auto& x, auto p, const auto& options) {
              ++x.calls;
              return next(x, p, options);
            }),
        method<counted, val_t<7>, is::any>("seven", [](const auto&...) { return -7.0F; }));
  }
};

namespace {

TEST(Overrides, OneMethodSeesEverySpellingOfACall) {
  const sl::result<unit_vector> held;
  EXPECT_VALUE(sl::norm(unit_vector{}), 200);
  EXPECT_VALUE(sl::norm(held, 3), 300);
  EXPECT_VALUE(sl::norm(held, sl::val<4>, sl::on(sl::cpu{5})), 405);
  EXPECT_VALUE(sl::norm(held, sl::on(sl::cpu{5})), 205);
  EXPECT_ERROR(sl::norm(held, NAN), invalid_argument, "NaN");
  EXPECT_EQ(sl::which(sl::norm, held).name, "unit");
}

TEST(Overrides, TraitsCanWrapTheLibrarysMethod) {
  const counted x{{3, 4}};
  EXPECT_VALUE(sl::norm(x), 5);
  EXPECT_VALUE(sl::norm(x, sl::val<7>), -7);
  EXPECT_VALUE((sl::invoke<is::array<>, is::real, is::any>(sl::norm, x, 1)), 7);
  EXPECT_EQ(x.calls, 1);
  EXPECT_FALSE(sl::applicable(sl::norm, std::string()));
  EXPECT_FALSE(sl::applicable(sl::norm, x, "two"));
}

template <class Function>
void expect_no_ambiguity(Function function, std::size_t method_count) {
  using sl::detail::backend;
  using backends = boost::mp11::mp_list<backend<sl::cpu>, backend<sl::cuda>, backend<sl::opencl>>;
  [&]<class... Owners>(boost::mp11::mp_list<Owners...> /*owners*/) {
    EXPECT_GE(sl::methods<Owners...>(function).size(), method_count);
    for (const sl::ambiguity& tie : sl::ambiguities<Owners...>(function)) {
      ADD_FAILURE() << tie.first << " and " << tie.second << " tie for " << tie.call;
    }
  }(backends{});
}

TEST(Overrides, TheLibrarysTablesHaveNoAmbiguity) {
  expect_no_ambiguity(sl::norm, 2);
  expect_no_ambiguity(sl::normalize, 2);
  expect_no_ambiguity(sl::assign, 3);
  expect_no_ambiguity(sl::eval, 2);
  expect_no_ambiguity(sl::copy, 1);
  expect_no_ambiguity(sl::fill, 1);
  expect_no_ambiguity(sl::detail::reduce_primitive, 9);
  expect_no_ambiguity(sl::detail::map_primitive, 5);
}

}  // namespace
