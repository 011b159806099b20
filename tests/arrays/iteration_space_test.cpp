#include <gtest/gtest.h>

#include <algorithm>
#include <sluice/arrays/iteration_space.hpp>

#include "support/layouts.hpp"

namespace test {
namespace {

using list = std::vector<index>;
using sluice::detail::loop_nest;
using sluice::detail::operand_walk;

struct iteration {
  loop_nest loops;
  std::vector<operand_walk> operands;

  iteration(const list& extents, const std::vector<list>& strides) : loops{.rank = extents.size()} {
    std::ranges::copy(extents, loops.extent.begin());
    for (const list& each : strides)
      std::ranges::copy(each, operands.emplace_back().stride.begin());
  }

  iteration& simplified() {
    simplify(loops, operands);
    return *this;
  }

  [[nodiscard]] std::vector<list> sorted_tuples() const {
    std::vector<list> tuples(static_cast<std::size_t>(loops.size()));
    for (const operand_walk& operand : operands) {
      layout x({loops.extent.data(), loops.rank}, operand.stride);
      x.offset = operand.offset;
      auto tuple = tuples.begin();
      for (const index offset : offsets_of(x)) tuple++->push_back(offset);
    }
    std::ranges::sort(tuples);
    return tuples;
  }
};

std::size_t rank_after(const list& extents, const std::vector<list>& strides) {
  return iteration(extents, strides).simplified().loops.rank;
}

TEST(Simplify, MergesWhatEveryOperandAllows) {
  EXPECT_EQ(rank_after({2, 3, 4}, {{0, 0, 0}, {12, 4, 1}}), 1);
  EXPECT_EQ(rank_after({2, 3, 4}, {{12, 4, 1}, {0, 0, 0}}), 1);
  EXPECT_EQ(rank_after({2, 3, 4}, {{0, 0, 0}, {1, 2, 6}}), 1);
  EXPECT_EQ(rank_after({3, 4}, {{-4, -1}, {4, 1}}), 1);
  EXPECT_EQ(rank_after({3, 1, 4}, {{4, 2, 1}}), 1);
  EXPECT_EQ(rank_after({2, 2, 2}, {{4, 3, 2}}), 2);
  EXPECT_EQ(rank_after({3, 4}, {{4, 1}, {1, 3}}), 2);
  EXPECT_EQ(rank_after({1, 1}, {{4, 1}}), 0);
}

TEST(Simplify, PutsTheFirstOperandInMemoryOrder) {
  iteration space({3, 5}, {{-1, 8}, {5, 1}});
  space.simplified();
  EXPECT_EQ(describe(space.loops, space.operands), "5 (stride 8, 1) x 3 (stride 1, -5)");
  EXPECT_EQ(space.operands[0].offset, -2);
  EXPECT_EQ(space.operands[1].offset, 10);
}

TEST(Simplify, NothingToVisitIsOneEmptyLoop) {
  const loop_nest loops = iteration({3, 0, 2}, {{1, 1, 7}}).simplified().loops;
  EXPECT_EQ(loops.rank, 1);
  EXPECT_EQ(loops.size(), 0);
}

TEST(Simplify, VisitsTheSameTuplesOfOffsets) {
  generator random(1);
  for (int round = 0; round != 2000; ++round) {
    const auto extents =
        random_extents(random, static_cast<std::size_t>(random.between(0, 8)), 100);
    std::vector<list> strides;
    for (index operands = random.between(1, 5); operands != 0; --operands) {
      const layout x = random_layout(random, extents, true);
      strides.emplace_back(x.strides().begin(), x.strides().end());
    }
    iteration space(extents, strides);
    const auto before = space.sorted_tuples();
    ASSERT_EQ(space.simplified().sorted_tuples(), before);
  }
}

}  // namespace
}  // namespace test
