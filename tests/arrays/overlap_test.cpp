#include <gtest/gtest.h>

#include <algorithm>
#include <set>
#include <sluice/arrays/overlap.hpp>

#include "support/layouts.hpp"

namespace test {
namespace {

using sluice::detail::overlaps_itself;
using sluice::detail::share_bytes;

layout arbitrary_layout(generator& random) {
  layout x;
  for (index axes = random.between(0, 4); axes != 0; --axes) {
    x.push_axis(random.between(1, 4), random.between(-25, 25));
  }
  return x;
}

TEST(Overlap, WithItselfIsExact) {
  generator random(1);
  for (int round = 0; round != 5000; ++round) {
    const layout x = arbitrary_layout(random);
    const auto offsets = offsets_of(x);
    const bool repeats = std::set(offsets.begin(), offsets.end()).size() != offsets.size();
    ASSERT_EQ(overlaps_itself(x), repeats) << to_string(x);
  }
}

TEST(Overlap, BetweenTwoViewsIsExactToTheByte) {
  generator random(2);
  for (int round = 0; round != 5000; ++round) {
    const layout a = arbitrary_layout(random);
    const layout b = arbitrary_layout(random);
    const auto a_size = random.pick<index>({1, 4, 8});
    const auto b_size = random.pick<index>({4, 8});
    const index distance = random.between(-60, 60);
    bool shared = false;
    for (const index i : offsets_of(a)) {
      for (const index j : offsets_of(b)) {
        const index gap = distance + j * b_size - i * a_size;
        shared |= gap > -b_size && gap < a_size;
      }
    }
    ASSERT_EQ(share_bytes({a, {}, static_cast<std::size_t>(a_size)},
                          {b, {nullptr, distance}, static_cast<std::size_t>(b_size)}),
              shared);
  }
}

TEST(Overlap, InterleavedSlicesOfAHugeArrayAreDisjoint) {
  constexpr index n = 100000;
  const layout face = make_layout({n, n}, {n * n, n});
  EXPECT_FALSE(share_bytes({face, {}, 4}, {face, {nullptr, 4 * (n - 1)}, 4}));
  const layout evens = make_layout({n, n, n / 2}, {n * n, n, 2});
  EXPECT_FALSE(share_bytes({evens, {}, 4}, {evens, {nullptr, 4}, 4}));
  EXPECT_TRUE(share_bytes({evens, {}, 4}, {evens, {nullptr, 8}, 4}));
  EXPECT_FALSE(overlaps_itself(evens));
}

}  // namespace
}  // namespace test
