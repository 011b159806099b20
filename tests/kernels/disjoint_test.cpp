#include "disjoint.hpp"

#include "support/expect.hpp"
#include "support/layouts.hpp"

namespace test {
namespace {

using sl::detail::placed_layout;

/// Of floats that are never read.
std::vector<placed_layout> placed(const std::vector<layout>& views) {
  std::vector<placed_layout> all;
  all.reserve(views.size());
  for (const layout& x : views)
    all.emplace_back(x, sl::detail::address{nullptr, 4096 + 4 * x.offset}, 4);
  return all;
}

/// Views that interleave and share nothing.
std::vector<layout> family(int kind, index side) {
  const index n = side * side;
  std::vector<layout> views;
  for (index k = 0; k != n; ++k) {
    const index i = k / side;
    const index j = k % side;
    const index corner = k / 2 * (n + 1);
    switch (kind) {
      case 0: views.push_back(make_layout({4}, {n}, k)); break;           // columns
      case 1: views.push_back(make_layout({4}, {-n}, 3 * n + k)); break;  // upwards
      case 2:
        views.push_back(make_layout({3, 2}, {2 * side, 1}, 6 * side * i + 2 * j));
        break;  // tiles
      case 3:
        views.push_back(make_layout({5, 5}, {5 * n, side}, 5 * side * i + j));
        break;                                                           // phases
      case 4: views.push_back(make_layout({n - k}, {n + 1}, k)); break;  // diagonals
      default:  // the columns of L and the rows of U
        views.push_back(k % 2 == 0 ? make_layout({n - k / 2}, {n}, corner)
                                   : make_layout({n - k / 2 - 1}, {1}, corner + 1));
    }
  }
  return views;
}

TEST(Disjoint, InterleavedViewsTakeAboutNLogNSteps) {
  for (int kind = 0; kind != 6; ++kind) {
    const auto steps = [&](index side) {
      const auto views = family(kind, side);
      const auto found = sl::detail::find_overlap(placed(views));
      EXPECT_FALSE(found.views) << kind;
      return found.steps;
    };
    // Sixteen times the views would be 256 times the pairs.
    EXPECT_LT(steps(100), 30 * steps(25)) << kind;
  }
}

TEST(Disjoint, AgreesWithComparingEveryPair) {
  generator random(3);
  int overlaps = 0;
  for (int trial = 0; trial != 600; ++trial) {
    const index side = random.between(3, 9);
    auto views = family(trial % 6, side);
    layout& moved = views[static_cast<std::size_t>(random.between(0, side * side - 1))];
    moved.offset += random.one_in(4) ? 0 : random.between(1, 8 * side * side);
    moved.stride[0] += random.between(0, 3) / 3;
    const auto all = placed(views);
    bool expected = false;
    for (std::size_t a = 0; a != all.size(); ++a) {
      for (std::size_t b = 0; b != a; ++b) expected |= share_bytes(all[a], all[b]);
    }
    const auto found = sl::detail::find_overlap(all).views;
    ASSERT_EQ(found.has_value(), expected) << trial;
    if (!found) continue;
    ++overlaps;
    ASSERT_TRUE(found->first < found->second && share_bytes(all[found->first], all[found->second]));
  }
  EXPECT_THAT(overlaps, testing::AllOf(testing::Gt(100), testing::Lt(500)));
}

}  // namespace
}  // namespace test
