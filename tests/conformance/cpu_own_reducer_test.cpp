// A user's reducer, deferred and as a partial result.
#include "conformance/suite.hpp"

namespace test {
namespace {

/// Its state is wider and more strictly aligned than any built-in one.
struct histogram {
  struct alignas(64) state {
    std::array<int, 20> bins;
  };
  float width = 1;

  static state identity() { return {}; }
  void accumulate(state& s, float x) const { ++s.bins.at(static_cast<std::size_t>(x / width)); }
  static state merge(state a, const state& b) {
    std::ranges::transform(a.bins, b.bins, a.bins.begin(), std::plus{});
    return a;
  }
  static int finish(const state& s) { return std::ranges::max(s.bins); }
};

TEST(OwnReducer, JoinsOnePass) {
  std::vector<float> values(300000, 3);
  std::fill_n(values.begin(), 100000, 7.0F);
  const auto [total, fullest, merged] =
      sl::in_one_pass(sl::defer(sl::sum, values), sl::defer(histogram{}, values),
                      sl::defer(sl::reduce, histogram{8}, values))
          .value();
  EXPECT_EQ(total, 1300000);
  EXPECT_EQ(fullest, 200000);
  EXPECT_EQ(merged, 300000);

  const auto x = sl::reshape(values, {2, 150000}).value();
  const auto rows =
      sl::in_one_pass(sl::defer(sl::argmin, x), sl::defer(histogram{}, x + 1), sl::axes{1});
  ASSERT_OK(rows);
  EXPECT_THAT(elements_of(std::get<0>(*rows)), testing::ElementsAre(100000, 0));
  EXPECT_THAT(elements_of(std::get<1>(*rows)), testing::ElementsAre(100000, 150000));
}

TEST(OwnReducer, HasPartialResults) {
  const std::vector<float> few{1, 5, 5.5F};
  const std::vector<float> many(200000, 4);
  const histogram wide_bins{2};
  const auto both = sl::merge(sl::partial_reduction<histogram>{}, sl::partial(wide_bins, few),
                              sl::partial(sl::reduce, wide_bins, many));
  EXPECT_EQ(both.value().count(), 200003);
  EXPECT_VALUE(sl::finish(both), 200002);
  EXPECT_VALUE(sl::finish(sl::partial(wide_bins, std::vector<float>{})), 0);
  EXPECT_ERROR(sl::finish(sl::partial(wide_bins, sl::flip(few, 2))), out_of_bounds, "flip");
}

}  // namespace
}  // namespace test
