#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <sluice/arrays/half.hpp>

namespace {

template <class Half>
void check_every_value(unsigned infinity, float one_past_largest) {
  const auto value_of = [](unsigned bits) -> float {
    return std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
  };
  for (unsigned bits = 0; bits != infinity; ++bits) {
    const float low = value_of(bits);
    ASSERT_EQ(Half(low).bits, bits);
    ASSERT_EQ(Half(-low).bits, bits | 0x8000U);
    const float middle =
        bits + 1 == infinity ? one_past_largest : low + (value_of(bits + 1) - low) / 2;
    ASSERT_EQ(Half(std::nextafter(middle, 0.0F)).bits, bits);
    ASSERT_EQ(Half(middle).bits, bits + bits % 2) << "ties go to even";
    ASSERT_EQ(Half(std::nextafter(middle, INFINITY)).bits, bits + 1);
  }
  EXPECT_EQ(value_of(infinity), INFINITY);
  EXPECT_EQ(Half(-INFINITY), -INFINITY);
  EXPECT_TRUE(std::isnan(value_of(infinity + 1)));
  EXPECT_TRUE(std::isnan(float{Half(std::bit_cast<float>(0x7f800001U))}));
}

TEST(Half, Float16RoundsToNearest) {
  check_every_value<sluice::float16>(0x7c00, 65520);
  EXPECT_EQ(sluice::float16(1.0F).bits, 0x3c00);
  EXPECT_EQ(sluice::float16(0x1p-24F).bits, 1);
}

TEST(Half, Bfloat16RoundsToNearest) {
  check_every_value<sluice::bfloat16>(0x7f80, 0x1.ffp127F);
  EXPECT_EQ(sluice::bfloat16(1.0F).bits, 0x3f80);
}

}  // namespace
