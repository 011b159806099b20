// Streams, threads and the process itself come and go.
#include <cuda_runtime_api.h>
#include <malloc.h>

#include <simt.hpp>
#include <thread>

#include "cuda/tuning.hpp"
#include "support/expect.hpp"

namespace {

constexpr int many = 10000;

/// After `many` rounds, no more is held than after the first hundred.
template <class Round>
void expect_bounded(Round round) {
  std::int64_t resources = 0;
  std::size_t heap = 0;
  for (int i = 0; i != many && !testing::Test::HasFailure(); ++i) {
    round();
    if (i != 100) continue;
    resources = simt::live_resources();
    heap = mallinfo2().uordblks;
  }
  EXPECT_LE(simt::live_resources(), resources);
  EXPECT_LE(mallinfo2().uordblks, heap + 8 * many);  // less than any allocation for each round
}

/// Makes an array, and reduces it in two steps, both to the host and on the device.
void work_on(const sl::cuda& space) {
  const auto x = sl::full({4}, 2.0F, space);
  auto out = sl::zeros<float>({}, space);
  EXPECT_OK(sl::norm(x, sl::into(out)));
  EXPECT_VALUE(sl::norm(out), 4);
}

class Lifetimes : public testing::Test {
 protected:
  void SetUp() override { sl::detail::gpu::tuning.steps = sl::detail::step_choice::two; }
  void TearDown() override { sl::detail::gpu::tuning = {}; }
};

TEST_F(Lifetimes, ManyStreamsLeaveMemoryBounded) {
  expect_bounded([] {
    sl::cuda space;
    cudaStreamCreateWithFlags(&space.stream, cudaStreamNonBlocking);
    work_on(space);
    cudaStreamDestroy(space.stream);
  });
}

TEST_F(Lifetimes, ManyThreadsLeaveMemoryBounded) {
  const std::vector<float> host(5000, 2);
  expect_bounded([&] {
    std::thread([&] {
      work_on({});
      EXPECT_VALUE(sl::sum(sl::view(host) * 2), 20000);
    }).join();
  });
}

TEST(LifetimesDeathTest, ExitIsCleanWithArraysInStaticsThatOutliveTheRuntime) {
  const auto leave = [] {
    static sl::array<float, 1, sl::cuda> on_device;
    static const auto on_host = sl::full({4}, 2.0F);
    std::atexit(simt::unload);  // runs first, because it is registered last
    on_device = sl::to(sl::cuda{}, on_host).value();
    std::exit(sl::norm(on_device) == 4.0F ? 0 : 1);
  };
  EXPECT_EXIT(leave(), testing::ExitedWithCode(0), "^$");
}

}  // namespace
