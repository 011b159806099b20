#include "support/expect.hpp"

namespace {

using testing::ElementsAre;

TEST(StdAdapters, AreDenseAndCopyNothing) {
  std::vector<float> vector{3, 4};
  std::array<int, 3> array{1, 2, 2};
  double plain[2][2] = {{1, 2}, {2, 4}};
  EXPECT_VALUE(sl::norm(vector), 5);
  EXPECT_VALUE(sl::norm(array), 3);
  EXPECT_VALUE(sl::norm(std::span(array).last<2>(), 1), 4);
  EXPECT_VALUE(sl::norm(std::as_const(plain)), 5);
  EXPECT_VALUE(sl::norm(std::vector<float>{}), 0);
  EXPECT_EQ(sl::view(vector)->data(), vector.data());
  EXPECT_EQ(sl::view(plain)->data(), &plain[0][0]);
  EXPECT_EQ(sl::which(sl::norm, plain).name, "cpu.reduce.dense");

  EXPECT_OK(sl::fill(sl::diagonal(plain), 0));
  EXPECT_OK(sl::assign(std::span(vector), sl::flip(vector, 0)));
  EXPECT_THAT(plain, ElementsAre(ElementsAre(0, 2), ElementsAre(2, 0)));
  EXPECT_THAT(vector, ElementsAre(4, 3));
}

TEST(StdAdapters, ConstnessAndOwnershipAreKept) {
  static_assert(!sl::writable<const std::vector<int>> && !sl::writable<const int[2]>);
  static_assert(sl::writable<const std::span<int>> && !sl::writable<std::span<const int>>);
  static_assert(sl::viewable<std::span<int>> && !sl::viewable<std::vector<int>>);
  static_assert(!sl::array_like<std::vector<std::string>>);
  EXPECT_VALUE(sl::norm(std::vector<bool>{true, false, true}, 1), 2);
}

}  // namespace
