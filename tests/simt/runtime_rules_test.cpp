// Rules in CUDA's documentation that a program with one small GPU job never meets.
#include <cuda_runtime_api.h>

#include <simt.hpp>
#include <thread>

#include "cuda/tuning.hpp"
#include "support/expect.hpp"
#include "support/new_process.hpp"

namespace {

/// Captures `work` on a new stream with these flags, and expects the capture to stay intact.
template <class Work>
void while_capturing(unsigned flags, Work work) {
  sl::cuda space;
  cudaStreamCreateWithFlags(&space.stream, flags);
  cudaStreamBeginCapture(space.stream, cudaStreamCaptureModeGlobal);
  work(space);
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(space.stream, &graph), cudaSuccess);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(space.stream);
}

TEST(Contexts, WorkOnOneDeviceMakesNoneOnAnother) {
  test::expect_in_new_process([] {
    {
      const auto x = sl::to(sl::cuda{.device = 1}, std::vector<float>(40000, 2));
      EXPECT_VALUE(sl::norm(x), 400);
      EXPECT_VALUE(sl::total_norm(std::array{sl::view(x)}), 400);
    }
    EXPECT_TRUE(simt::has_context(1));
    EXPECT_FALSE(simt::has_context(0));
  });
}

TEST(Contexts, AThreadGetsBackTheOneThatItHadOrNone) {
  const auto first = sl::full({4}, 2.0F, sl::cuda{.device = 0});
  const auto second = sl::full({4}, 2.0F, sl::cuda{.device = 1});
  std::jthread([&] {
    EXPECT_VALUE(sl::norm(second), 4);
    EXPECT_EQ(simt::device_of_context(), -1);
    int current = -1;
    cudaGetDevice(&current);
    EXPECT_EQ(current, 0);
    cudaSetDevice(1);
    EXPECT_VALUE(sl::norm(first), 4);
    EXPECT_EQ(simt::device_of_context(), 1);
  }).join();
}

TEST(Pools, KeepTemporariesHoweverLargeTheArraysAreAndGiveBackTheRest) {
  test::expect_in_new_process([] {
    constexpr sl::index kept = 1 << 20;
    sl::detail::gpu::tuning.pool_keeps_bytes = kept;
    {
      const auto large = sl::zeros<std::int8_t>({8 * kept}, sl::cuda{});
      auto x = sl::zeros<float>({kept / 16}, sl::cuda{});
      for (const bool is_first : {true, false}) {
        simt::take_counters();
        EXPECT_OK(sl::assign(x, sl::flip(x, 0)));  // with a temporary
        EXPECT_OK(sl::to(sl::cuda{}, x));          // and with a new array
        EXPECT_OK(sl::synchronize(sl::cuda{}));
        const simt::counters cost = simt::take_counters();
        EXPECT_EQ(cost.allocations, 2);
        EXPECT_TRUE(is_first || cost.bytes_mapped == 0) << cost.bytes_mapped;
      }
    }
    EXPECT_OK(sl::synchronize(sl::cuda{}));
    EXPECT_LE(simt::idle_pool_bytes(), kept);
  });
}

TEST(Pools, AreNotNeeded) {
  test::expect_in_new_process([] {
    simt::remove_pools();
    void* memory = nullptr;
    ASSERT_EQ(cudaMalloc(&memory, 40000 * sizeof(float)), cudaSuccess);
    const auto own = sl::view(static_cast<float*>(memory), {40000}, sl::cuda{});
    EXPECT_OK(sl::fill(own, 2));
    EXPECT_VALUE(sl::norm(own), 400);

    const std::int64_t before = simt::live_allocations();
    EXPECT_OK(sl::copy(own, sl::full({40000}, 3.0F, sl::cuda{})));
    EXPECT_EQ(simt::live_allocations(), before);
    EXPECT_OK(sl::assign(own, sl::flip(own, 0)));
    EXPECT_VALUE(sl::norm(own), 600);
    EXPECT_VALUE(sl::total_norm(std::array{own}), 600);

    auto total = sl::zeros<float>({}, sl::cuda{});
    while_capturing(cudaStreamNonBlocking, [&](const sl::cuda& space) {
      EXPECT_OK(sl::fill(own, 1, sl::on(space)));
      EXPECT_ERROR(sl::norm(own, sl::into(total), sl::on(space)), unsupported, "memory pools");
    });
    EXPECT_EQ(simt::take_fault(), "");
  });
}

TEST(BlockingCaptures, AnArrayOfTheDefaultStreamThatDiesMeanwhileIsFreedAfterwards) {
  ASSERT_OK(sl::synchronize(sl::cuda{}));
  const std::int64_t before = simt::live_allocations();
  auto doomed = sl::zeros<float>({4}, sl::cuda{}).value();
  while_capturing(cudaStreamDefault, [&](const sl::cuda& /*space*/) { doomed = {}; });
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  EXPECT_OK(sl::synchronize(sl::cuda{}));
  EXPECT_EQ(simt::live_allocations(), before);
}

TEST(BlockingCaptures, WorkOnTheDefaultStreamIsRefusedAndLeavesThemIntact) {
  auto x = sl::full({4}, 2.0F, sl::cuda{});
  while_capturing(cudaStreamDefault, [&](const sl::cuda& space) {
    EXPECT_ERROR(sl::fill(x, 3), unsupported, "fill", "default stream", "cudaStreamNonBlocking");
    EXPECT_ERROR(sl::norm(x), unsupported, "norm", "default stream");
    EXPECT_OK(sl::fill(x, 3, sl::on(space)));
  });
  EXPECT_VALUE(sl::norm(x), 4);
}

TEST(Uploads, APageableSourceMayChangeAsSoonAsTheCallReturns) {
  const auto too_long_to_stage = sl::detail::gpu::largest_pinned_buffer / sizeof(int) + 1;
  for (const std::size_t length : {std::size_t{1}, std::size_t{100000}, too_long_to_stage}) {
    // More of the short ones than can be staged at once.
    const int uploads = length == 1 ? 3 * sl::detail::gpu::most_workspaces : 2;
    auto rows = sl::zeros<int>({uploads, length}, sl::cuda{});
    std::vector<int> source;
    std::vector<int> expected;
    for (int row = 0; row != uploads; ++row) {
      source.assign(length, row + 1);
      expected.insert(expected.end(), source.begin(), source.end());
      EXPECT_OK(sl::copy(sl::slice(rows, row, sl::full_extent), source));
      source.assign(length, -1);
    }
    EXPECT_TRUE(test::elements_of(rows) == expected) << length;
  }
}

TEST(Uploads, APinnedSourceIsNeitherStagedNorWaitedFor) {
  constexpr sl::index length = 2 * sl::detail::gpu::largest_pinned_buffer;
  void* pinned = nullptr;
  ASSERT_EQ(cudaHostAlloc(&pinned, length, 0), cudaSuccess);
  auto x = sl::zeros<std::int8_t>({length}, sl::cuda{});
  simt::take_counters();
  EXPECT_OK(sl::copy(x, sl::view(static_cast<const std::int8_t*>(pinned), {length})));
  const simt::counters cost = simt::take_counters();
  EXPECT_EQ(cost.allocations + cost.synchronisations, 0);
  EXPECT_EQ(cudaFreeHost(pinned), cudaSuccess);
}

}  // namespace
