// The simulator must catch planted faults, or passing under it would mean nothing.
#include <cuda_runtime.h>
#include <gmock/gmock.h>

#include <array>
#include <simt.hpp>

namespace {

using testing::HasSubstr;

class Simulator : public testing::Test {
 protected:
  static constexpr std::size_t bytes = 4096;

  void SetUp() override {
    ASSERT_EQ(cudaMalloc(reinterpret_cast<void**>(&memory), bytes), cudaSuccess);
  }
  void TearDown() override {
    EXPECT_EQ(simt::take_fault(), "");
    EXPECT_EQ(cudaFree(memory), cudaSuccess);
  }

  template <class Kernel, class... Args>
  static cudaError_t run(unsigned blocks, unsigned threads, Kernel kernel, Args... args) {
    const cudaLaunchConfig_t config{blocks, threads, 0, nullptr};
    const cudaError_t launched = cudaLaunchKernelEx(&config, kernel, args...);
    return launched != cudaSuccess ? launched : cudaStreamSynchronize(nullptr);
  }

  [[nodiscard]] unsigned first_word() const {
    unsigned word = 0;
    cudaMemcpyAsync(&word, memory, sizeof word, cudaMemcpyDefault, nullptr);
    cudaStreamSynchronize(nullptr);
    return word;
  }

  unsigned* memory = nullptr;
};

__global__ void sum_through_shared(unsigned* out, unsigned term, bool with_barrier) {
  __shared__ std::array<unsigned, 256> terms;
  terms[threadIdx.x] = term;
  if (with_barrier) __syncthreads();
  if (threadIdx.x != 0) return;
  unsigned sum = 0;
  for (const unsigned each : terms) sum += each;
  __stcg(out, sum);
}

__global__ void load_pack(const unsigned* address) {
  __ldg(reinterpret_cast<const uint4*>(address));
}

__global__ void load_words(const unsigned* first, std::size_t stride) {
  __ldg(first + threadIdx.x * stride);
}

TEST_F(Simulator, CatchesAMissingBarrier) {
  int wrong = 0;
  for (unsigned seed = 1; seed <= 10; ++seed) {
    simt::seed(seed);
    ASSERT_EQ(run(1, 256, sum_through_shared, memory, 2 * seed, true), cudaSuccess);
    EXPECT_EQ(first_word(), 512 * seed);
    ASSERT_EQ(run(1, 256, sum_through_shared, memory, 2 * seed + 1, false), cudaSuccess);
    wrong += first_word() != 256 * (2 * seed + 1) ? 1 : 0;
  }
  EXPECT_EQ(wrong, 10);
}

TEST_F(Simulator, CatchesAMisalignedVectorLoad) {
  EXPECT_EQ(run(1, 1, load_pack, memory + 4), cudaSuccess);
  EXPECT_EQ(run(1, 1, load_pack, memory + 1), cudaErrorMisalignedAddress);
  EXPECT_EQ(run(1, 1, load_pack, memory), cudaErrorMisalignedAddress) << "a fault is sticky";
  EXPECT_EQ(simt::take_fault(), "misaligned 16-byte load");
}

TEST_F(Simulator, CatchesAReadOutOfBounds) {
  EXPECT_EQ(run(1, 1024, load_words, memory, 1U), cudaSuccess);
  EXPECT_EQ(run(1, 1024, load_words, memory + 1, 1U), cudaErrorIllegalAddress);
  EXPECT_THAT(simt::take_fault(), HasSubstr("4-byte load outside"));
  EXPECT_EQ(run(1, 1, load_words, memory - 1, 1U), cudaErrorIllegalAddress);
  EXPECT_THAT(simt::take_fault(), HasSubstr("4-byte load outside"));
}

TEST_F(Simulator, CatchesAKernelReadingHostMemory) {
  const unsigned on_host = 1;
  EXPECT_EQ(run(1, 1, load_words, &on_host, 1U), cudaErrorIllegalAddress);
  EXPECT_THAT(simt::take_fault(), HasSubstr("outside"));
}

using SimulatorDeathTest = Simulator;

TEST_F(SimulatorDeathTest, CatchesAHostReadOfDeviceMemory) {
  const volatile unsigned* device_word = memory;
  EXPECT_DEATH(static_cast<void>(*device_word + 1), "device memory was dereferenced directly");
}

TEST_F(Simulator, CatchesDivergentBarriersAndShuffles) {
  const auto barrier = +[] {
    if (threadIdx.x < 32) __syncthreads();
  };
  EXPECT_EQ(run(1, 64, barrier), cudaErrorLaunchFailure);
  EXPECT_THAT(simt::take_fault(), HasSubstr("barrier"));
  const auto shuffle = +[] {
    if (threadIdx.x < 16) __shfl_down_sync(0xffffffffU, 0, 1);
  };
  EXPECT_EQ(run(1, 32, shuffle), cudaErrorLaunchFailure);
  EXPECT_THAT(simt::take_fault(), HasSubstr("shuffle"));
}

TEST_F(Simulator, RefusesImpossibleLaunches) {
  EXPECT_EQ(run(0, 32, load_words, memory, 0U), cudaErrorInvalidConfiguration);
  EXPECT_EQ(run(1, 1025, load_words, memory, 0U), cudaErrorInvalidConfiguration);
}

TEST_F(Simulator, DefersWorkUntilAWait) {
  unsigned word = 0;
  cudaMemsetAsync(memory, 1, bytes, nullptr);
  cudaMemcpyAsync(&word, memory, sizeof word, cudaMemcpyDefault, nullptr);
  EXPECT_EQ(word, 0);
  cudaStreamSynchronize(nullptr);
  EXPECT_EQ(word, 0x01010101);
}

TEST_F(Simulator, CountsSectorsForEachBlock) {
  simt::take_counters();
  run(1, 64, load_words, memory, 1U);
  EXPECT_EQ(simt::take_counters().sectors_loaded, 8);
  run(2, 64, load_words, memory, 16U);
  EXPECT_EQ(simt::take_counters().sectors_loaded, 128);
}

TEST_F(Simulator, FailsTheChosenCall) {
  int device = 0;
  simt::fail_call(2);
  EXPECT_EQ(cudaGetDevice(&device), cudaSuccess);
  EXPECT_EQ(cudaGetDevice(&device), cudaErrorUnknown);
  EXPECT_EQ(cudaGetDevice(&device), cudaSuccess);
  EXPECT_EQ(cudaGetLastError(), cudaErrorUnknown);
}

}  // namespace
