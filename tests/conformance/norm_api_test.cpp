// The spellings of norm, where they lead, and what they refuse.
#include <cmath>
#include <sstream>
#include <thread>

#include "conformance/suite.hpp"

namespace test {
namespace {

using sl::range_slice;
using testing::HasSubstr;

TEST(NormApi, EverySpellingAgrees) {
  const auto x = upload<float>({3, -4});
  EXPECT_VALUE(sl::norm(x), 5);
  EXPECT_VALUE(sl::norm(*x, 2), 5);
  EXPECT_VALUE(sl::norm(x, 2.0F), 5);
  EXPECT_VALUE(sl::norm(x, sl::val<2>), 5);
  EXPECT_VALUE(sl::norm(x, sl::result<int>(1)), 7);
  EXPECT_VALUE(sl::norm(x, sl::on(space{})), 5);
  EXPECT_VALUE(sl::norm(x, -sl::inf, sl::on(space{})), 3);
  EXPECT_VALUE(sl::norm(upload<long long>({3, -4})), 5);
  EXPECT_VALUE(sl::norm(sl::full({}, -2.0, space{})), 2);
}

TEST(NormApi, ResultTypes) {
  const auto type_for = []<class T>(T) { return sl::norm(sl::zeros<T>({1}, space{})); };
  static_assert(std::same_as<decltype(type_for(sl::float16{})), sl::result<float>>);
  static_assert(std::same_as<decltype(type_for(std::complex<float>{})), sl::result<float>>);
  static_assert(std::same_as<decltype(type_for(short{})), sl::result<double>>);
  EXPECT_VALUE(type_for(bool{}), 0);
}

TEST(NormApi, EachLayoutFamilyReachesItsOwnMethod) {
  auto grid = sl::zeros<float>({4, 4}, space{});
  const std::string prefix = std::string(space::name) + ".reduce.";
  const auto inner = sl::slice(grid, range_slice{1, 3}, range_slice{1, 3});
  EXPECT_EQ(sl::which(sl::norm, grid, 2).name, prefix + "dense");
  EXPECT_EQ(sl::which(sl::norm, inner, sl::inf).name, prefix + "subarray");
  const sl::method_info strided = sl::which(sl::norm, sl::transpose(grid));
  EXPECT_EQ(strided.name, prefix + "strided");
  EXPECT_THAT(strided.signature, HasSubstr("is::strided"));
  EXPECT_THAT(strided.file, HasSubstr(std::string(space::name) + "/backend.hpp"));
  EXPECT_GT(strided.line, 0);
}

TEST(NormApi, SubarraysAreRightWithAnyOuterStrides) {
  auto x = upload<float>({1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
  const auto grid = sl::reshape(x, {3, 4});
  EXPECT_VALUE(sl::norm(grid, 1), 78);
  EXPECT_VALUE(sl::norm(sl::slice(grid, range_slice{2, -1, -2}, range_slice{1, 3}), 1), 26);
  EXPECT_VALUE(sl::norm(sl::slice(grid, sl::full_extent, range_slice{1, 2}), 1), 18);
  EXPECT_VALUE(sl::norm(sl::slice(grid, range_slice{1, 1}, range_slice{1, 2}), 1), 0);
}

TEST(NormApi, ExplainShowsTheSimplifiedLoops) {
  auto grid = sl::zeros<float>({64, 64}, space{});
  const auto inner = sl::slice(grid, range_slice{1, 63}, range_slice{1, 63});
  const auto what = sl::explain(sl::norm, sl::flip(sl::transpose(inner), 0), 2);
  ASSERT_OK(what);
  EXPECT_EQ((*what)["loops"], "62 (stride 64) x 62 (stride 1)");
  EXPECT_EQ((*what)["bytes read"], "15376");
  EXPECT_EQ((*what)["steps"], "one");
  std::ostringstream text;
  text << what;
  EXPECT_THAT(text.str(), testing::AllOf(HasSubstr(".reduce.strided"), HasSubstr("\nkernel: ")));
}

TEST(NormApi, TheFirstErrorPassesThrough) {
  auto x = upload<float>({1, 2});
  const auto bad = sl::slice(x, range_slice{0, 3});
  EXPECT_ERROR(sl::norm(sl::flip(bad, 9), NAN), out_of_bounds, "slice", "3");
  EXPECT_ERROR(sl::norm(x, sl::norm(bad)), out_of_bounds, "slice");
  EXPECT_ERROR(sl::explain(sl::norm, bad), out_of_bounds, "slice");
  EXPECT_ERROR(sl::norm(x, NAN), invalid_argument, "norm", "NaN");
}

TEST(NormApi, ConcurrentCallsGetTheirOwnAnswers) {
  std::vector<std::jthread> threads;
  for (int id = 1; id <= 8; ++id) {
    threads.emplace_back([id] {
      const auto x = sl::full<float>({40000}, id, space{});
      for (int run = 0; run != 5; ++run) EXPECT_VALUE(sl::norm(x), 200 * id);
    });
  }
}

}  // namespace
}  // namespace test
