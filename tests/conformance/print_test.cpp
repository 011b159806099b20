// Arrays and views on a stream.
#include <iomanip>
#include <numeric>
#include <sstream>

#include "conformance/suite.hpp"

namespace test {
namespace {

template <class... Parts>
std::string text_of(const Parts&... parts) {
  std::ostringstream out;
  (out << ... << parts);
  return out.str();
}

auto counting(std::size_t length) {
  std::vector<float> values(length);
  std::iota(values.begin(), values.end(), 0.F);
  return upload(values).value();
}

TEST(Print, ShowsRowsInLogicalOrder) {
  const auto x = counting(6);
  const auto matrix = sl::reshape(x, {2, 3}).value();
  EXPECT_EQ(text_of(x), "[0, 1, 2, 3, 4, 5]");
  EXPECT_EQ(text_of(sl::transpose(matrix)), "[[0, 3],\n [1, 4],\n [2, 5]]");
  EXPECT_EQ(text_of(sl::any_view(matrix)), "[[0, 1, 2],\n [3, 4, 5]]");
  EXPECT_EQ(text_of(sl::slice(x, 4)), "4");
  EXPECT_EQ(text_of(counting(0)), "[]");
}

TEST(Print, CutsLongAxesOfLargeArrays) {
  const auto x = counting(1400);
  EXPECT_EQ(text_of(sl::reshape(x, {2, 700})),
            "[[0, 1, 2, ..., 697, 698, 699],\n [700, 701, 702, ..., 1397, 1398, 1399]]");
  EXPECT_EQ(text_of(sl::reshape(x, {200, 7})),
            "[[0, 1, 2, ..., 4, 5, 6],\n [7, 8, 9, ..., 11, 12, 13],\n"
            " [14, 15, 16, ..., 18, 19, 20],\n ...,\n [1379, 1380, 1381, ..., 1383, 1384, 1385],\n"
            " [1386, 1387, 1388, ..., 1390, 1391, 1392],\n"
            " [1393, 1394, 1395, ..., 1397, 1398, 1399]]");
  EXPECT_THAT(text_of(counting(1000)), testing::Not(testing::HasSubstr("...")));
}

TEST(Print, FormatsEachElementAsANumber) {
  EXPECT_EQ(text_of(upload<std::int8_t>({65, -1})), "[65, -1]");
  EXPECT_EQ(text_of(upload<sl::bfloat16>({1.5F})), "[1.5]");
  EXPECT_EQ(text_of(upload<std::complex<float>>({{1, -2}})), "[(1,-2)]");
  EXPECT_EQ(text_of(std::fixed, std::setprecision(1), std::setw(4), counting(2)), "[ 0.0,  1.0]");
}

TEST(Print, AnArrayThatCannotBeReadPrintsWhy) {
  const sl::array<float, 0, space> unmade;
  EXPECT_THAT(text_of(unmade), testing::HasSubstr("null"));
}

}  // namespace
}  // namespace test
