// How the CUDA backend behaves when the runtime fails, or is misused.
#include <cuda_runtime_api.h>

#include <simt.hpp>

#include "support/expect.hpp"

namespace {

TEST(Faults, ARuntimeFailureInAReductionToTheDeviceIsAnErrorOrHarmless) {
  const auto x = sl::full({40000}, 2.0F, sl::cuda{});
  auto out = sl::zeros<float>({}, sl::cuda{});
  int refused = 0;
  for (std::int64_t call = 1; call != 20; ++call) {
    ASSERT_OK(sl::fill(out, -1));
    simt::fail_call(call);
    const auto outcome = sl::norm(x, sl::into(out));
    simt::fail_call(0);
    refused += outcome ? 0 : 1;
    EXPECT_EQ(cudaGetLastError(), cudaSuccess);
    EXPECT_THAT(test::elements_of(out), testing::ElementsAre(outcome ? 400 : -1)) << call;
  }
  EXPECT_GE(refused, 8);
}

TEST(Faults, AMissingDriverIsUnavailable) {
  simt::fail_call(1, cudaErrorInsufficientDriver);
  EXPECT_FALSE(sl::available<sl::cuda>());
  simt::fail_call(1, cudaErrorInsufficientDriver);
  EXPECT_ERROR(sl::zeros<float>({4}, sl::cuda{}), unavailable, "zeros", "no cuda device");
}

TEST(Faults, TheCallersEarlierErrorIsNeitherBlamedNorSwallowed) {
  const auto x = sl::full({4}, 2.0F, sl::cuda{});
  ASSERT_EQ(cudaSetDevice(99), cudaErrorInvalidDevice);
  EXPECT_VALUE(sl::norm(x), 4);
  EXPECT_ERROR(sl::norm(x, sl::axes{2}), out_of_bounds, "axis 2");
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidDevice);
}

TEST(Faults, ADeviceWithNoUsableCodeIsToldWhichFlagToSet) {
  const auto x = sl::full({4}, 2.0F, sl::cuda{});
  for (const cudaError_t why : {cudaErrorNoKernelImageForDevice, cudaErrorInvalidDeviceFunction,
                                cudaErrorUnsupportedPtxVersion, cudaErrorJitCompilerNotFound,
                                cudaErrorJitCompilationDisabled}) {
    for (std::int64_t call = 1;; ++call) {
      simt::fail_call(call, why);
      const auto outcome = sl::norm(x);
      simt::fail_call(0);
      ASSERT_FALSE(outcome) << "no launch was reached";
      if (simt::failed_call().find("launch") == std::string::npos) continue;
      EXPECT_ERROR(outcome, unsupported, "norm", "CMAKE_CUDA_ARCHITECTURES");
      break;
    }
  }
}

TEST(Faults, AHostPointerInTheDeviceSpaceIsRefusedBeforeAKernelRuns) {
  std::vector<float> host(4);
  const auto wrong = sl::view(host.data(), {4}, sl::cuda{});
  EXPECT_ERROR(sl::norm(wrong), invalid_argument, "norm", "cannot reach");
  EXPECT_ERROR(sl::fill(wrong, 1), invalid_argument, "fill", "cannot reach");
  EXPECT_ERROR(sl::to_vector(wrong), invalid_argument, "to_vector", "cannot reach");
  EXPECT_EQ(simt::take_fault(), "");
}

TEST(Faults, SynchronizeReportsADeferredError) {
  auto x = sl::zeros<float>({4}, sl::cuda{});
  EXPECT_OK(sl::fill(sl::view(x->data(), {5}, sl::cuda{}), 1));
  EXPECT_ERROR(sl::synchronize(sl::cuda{}), device, "synchronize", "store outside");
  EXPECT_NE(simt::take_fault(), "");
}

TEST(Devices, WorkRunsOnTheArraysDeviceAndLeavesTheCurrentOne) {
  const auto x = sl::full({40000}, 2.0F, sl::cuda{.device = 1});
  EXPECT_VALUE(sl::norm(x), 400);
  int current = -1;
  cudaGetDevice(&current);
  EXPECT_EQ(current, 0);
}

TEST(Devices, AnArrayRemembersTheDeviceThatWasCurrent) {
  cudaSetDevice(1);
  const auto x = sl::full({4}, 2.0F, sl::cuda{});
  cudaSetDevice(0);
  EXPECT_EQ(x->space().device, 1);
  EXPECT_VALUE(sl::norm(x), 4);
}

TEST(Devices, OperandsOnDifferentDevicesAreRefused) {
  auto here = sl::zeros<float>({4}, sl::cuda{.device = 0});
  const auto there = sl::full({4}, 1.0F, sl::cuda{.device = 1});
  EXPECT_ERROR(sl::copy(here, there), invalid_argument, "device 1", "device 0");
  EXPECT_ERROR(sl::norm(there, sl::on(sl::cuda{.device = 0})), invalid_argument, "device 1");
  EXPECT_ERROR(sl::dot(here, there), invalid_argument, "device 1");
  EXPECT_ERROR(sl::norm(there, sl::into(sl::slice(here, 0))), invalid_argument, "device 1");
  EXPECT_VALUE(sl::norm(here), 0);
}

TEST(Storage, ThatDiesDuringACaptureIsFreedAfterIt) {
  sl::cuda space;
  cudaStreamCreateWithFlags(&space.stream, cudaStreamNonBlocking);
  const std::int64_t before = simt::live_allocations();
  auto doomed = sl::zeros<float>({4}, space).value();
  cudaStreamBeginCapture(space.stream, cudaStreamCaptureModeGlobal);
  doomed = {};
  cudaGraph_t graph = nullptr;
  EXPECT_EQ(cudaStreamEndCapture(space.stream, &graph), cudaSuccess);
  cudaGraphDestroy(graph);
  EXPECT_OK(sl::synchronize(space));
  EXPECT_EQ(simt::live_allocations(), before);
  cudaStreamDestroy(space.stream);
}

TEST(Storage, IsFreedInStreamOrder) {
  auto kept = sl::zeros<float>({4}, sl::cuda{});
  ASSERT_OK(sl::norm(kept));
  const std::int64_t before = simt::live_allocations();
  EXPECT_OK(sl::copy(kept, sl::full({4}, 2.0F, sl::cuda{})));
  EXPECT_EQ(simt::live_allocations(), before + 1);
  EXPECT_VALUE(sl::norm(kept), 4);
  EXPECT_EQ(simt::live_allocations(), before);
}

}  // namespace
