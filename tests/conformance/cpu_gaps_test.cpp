// What lies between a view's elements raises no flag, and a sanitizer sees no read of it.
#include <cfenv>

#include "conformance/suite.hpp"

#if __has_include(<sanitizer/asan_interface.h>)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(first, bytes)
#define ASAN_UNPOISON_MEMORY_REGION(first, bytes)
#endif

namespace test {
namespace {

template <class T>
void check_gaps(T signalling) {
  for (const index rows : {6, 100, 9000}) {
    for (const auto& [kept, period] :
         {std::pair<index, index>{1, 2}, {1, 3}, {2, 3}, {1, 4}, {3, 4}, {5, 8}, {1, 16}}) {
      std::vector<T> cells(static_cast<std::size_t>(rows * period), signalling);
      const auto x = sl::view(cells.data(), {rows, kept}, {period, 1}).value();
      ASSERT_OK(sl::fill(x, 1));
      for (index r = 0; r != rows; ++r)
        ASAN_POISON_MEMORY_REGION(&x(r, 0) + kept,
                                  static_cast<std::size_t>(period - kept) * sizeof(T));
      std::feclearexcept(FE_ALL_EXCEPT);
      EXPECT_VALUE(sl::maximum(x), 1);
      EXPECT_VALUE(sl::norm(x, 1), static_cast<float>(rows * kept));
      EXPECT_VALUE(sl::norm(x - x), 0);
      EXPECT_VALUE(sl::iamax(x), 0);
      EXPECT_THAT(elements_of(sl::sum(x, sl::axes{0})), testing::Each(rows));
      EXPECT_THAT(elements_of(sl::norm(x, sl::inf, sl::axes{1})), testing::Each(1));
      EXPECT_THAT(elements_of(x + 1), testing::Each(2));
      EXPECT_EQ(std::fetestexcept(FE_ALL_EXCEPT & ~FE_INEXACT), 0)
          << sl::dtype_of<T> << ", " << rows << " rows, " << kept << " of " << period;
      ASAN_UNPOISON_MEMORY_REGION(cells.data(), cells.size() * sizeof(T));
    }
  }
}

TEST(CpuGaps, RaiseNoFlagAndAreNotReadUnderASanitizer) {
  check_gaps(std::numeric_limits<double>::signaling_NaN());
  check_gaps(std::numeric_limits<float>::signaling_NaN());
  check_gaps(std::bit_cast<sl::float16>(std::uint16_t{0x7c01}));
  check_gaps(std::bit_cast<sl::bfloat16>(std::uint16_t{0x7f81}));
}

}  // namespace
}  // namespace test
