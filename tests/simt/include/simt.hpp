// Controls and counters of the CUDA simulator. It is a test tool, and never a source of timings.
#pragma once

#include <cuda_runtime_api.h>

#include <cstdint>
#include <string>

namespace simt {

inline constexpr int devices = 2;
inline constexpr int multiprocessors = 4;
inline constexpr std::size_t memory_bytes = std::size_t{1} << 30U;

struct counters {
  std::int64_t calls = 0;
  std::int64_t launches = 0;
  std::int64_t blocks = 0;
  std::int64_t allocations = 0;
  std::int64_t synchronisations = 0;
  std::int64_t transfers = 0;
  /// What pools had to get from the system, because they had not kept it.
  std::int64_t bytes_mapped = 0;
  /// 32-byte sectors, each counted once for each block and stretch between barriers.
  std::int64_t sectors_loaded = 0;
  std::int64_t sectors_stored = 0;
  /// Loads and stores of global memory, by single threads and of any width.
  std::int64_t accesses = 0;
};

/// What has happened since the last call of this.
counters take_counters();

/// Allocations that have not been freed.
std::int64_t live_allocations();

/// Those, and the events, pools and libraries that have not been destroyed.
std::int64_t live_resources();

/// What pools hold beyond the memory that is in use.
std::int64_t idle_pool_bytes();

/// Whether any thread has made a context on the device, which on a real one takes memory.
bool has_context(int device);

/// The device of this thread's context, or -1 if it has none.
int device_of_context();

/// Takes memory pools away from every device, as some virtual GPUs do.
void remove_pools();

/// Seeds the order of blocks and warps.
void seed(std::uint64_t value);

/// Makes the n-th runtime call from now fail, counting from 1. 0 cancels that.
void fail_call(std::int64_t n, cudaError_t error = cudaErrorUnknown);

/// The declaration of the function that was last made to fail, or nothing if that is still to come.
std::string failed_call();

/// Makes every later call fail, as the runtime's own destructor does at exit.
void unload();

/// A kernel's fault fails every later call, as on a real device. This returns its description,
/// empty if there was none, and recovers.
std::string take_fault();

}  // namespace simt
