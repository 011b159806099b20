// How chunks are dealt to threads. Workers take turns here, so each order is certain.
#include "cpu/driver/shares.hpp"

#include <gmock/gmock.h>

#include <numeric>
#include <vector>

namespace {

namespace tuning = sluice::detail::cpu_tuning;
using sluice::detail::chunk_shares;
using chunk_list = std::vector<sluice::index>;

chunk_list taken_by(chunk_shares& shares, int worker, int team) {
  chunk_list taken;
  shares.take(worker, team, [&](sluice::index chunk) { taken.push_back(chunk); });
  return taken;
}

chunk_list chunks_from(sluice::index first, sluice::index count) {
  chunk_list all(static_cast<std::size_t>(count));
  std::iota(all.begin(), all.end(), first);
  return all;
}

TEST(Shares, GiveOutEachChunkOnceToATeamOfAnySize) {
  constexpr int many = tuning::most_shares + 3;
  for (const int asked : {2, 3, 7, many}) {
    for (const int team : {1, 2, asked}) {
      for (const sluice::index chunks : {0, 1, 15, 16, 17, 100, 511, 4099}) {
        chunk_shares shares(chunks, asked);
        chunk_list all;
        for (int worker = team; worker-- != 0;)
          std::ranges::copy(taken_by(shares, worker, team), std::back_inserter(all));
        std::ranges::sort(all);
        EXPECT_EQ(all, chunks_from(0, chunks)) << team << " of " << asked << " threads";
      }
    }
  }
}

TEST(Shares, ThatAreSmallStayWithTheirThreads) {
  constexpr sluice::index share = tuning::smallest_helped_share - 1;
  chunk_shares shares(2 * share, 2);
  EXPECT_EQ(taken_by(shares, 1, 2), chunks_from(share, share));
  EXPECT_EQ(taken_by(shares, 0, 2), chunks_from(0, share));
}

TEST(Shares, OfAThreadThatIsHeldUpGoToTheOthers) {
  constexpr sluice::index share = tuning::steal_batches_per_thread;
  chunk_shares shares(2 * share, 2);
  chunk_list of_slow;
  chunk_list of_quick;
  shares.take(0, 2, [&](sluice::index chunk) {
    of_slow.push_back(chunk);
    of_quick = taken_by(shares, 1, 2);
  });
  EXPECT_EQ(of_slow, chunk_list{0});
  chunk_list own_and_then_the_rest = chunks_from(share, share);
  std::ranges::copy(chunks_from(1, share - 1), std::back_inserter(own_and_then_the_rest));
  EXPECT_EQ(of_quick, own_and_then_the_rest);
}

}  // namespace
