// The simulator's state. Everything in it is guarded by one lock, which kernels run under too.
#pragma once

#include <cuda_runtime.h>

#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <random>
#include <set>
#include <simt.hpp>
#include <source_location>
#include <unordered_set>
#include <vector>

namespace simt::detail {
using task = std::function<void()>;
}

// NOLINTBEGIN(readability-identifier-naming): CUDA's names
struct CUgraph_st {
  std::vector<simt::detail::task> tasks;
};
struct CUgraphExec_st : CUgraph_st {};

/// Work waits here until someone waits for it, so that a missing wait shows.
struct CUstream_st {
  static inline unsigned long long made = 0;

  unsigned long long id = ++made;
  int device = 0;
  bool is_blocking = false;  ///< whether the default stream waits for it
  std::deque<simt::detail::task> queued;
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  CUgraph_st captured;
};
/// It keeps what is freed until a synchronisation, and then as much as brings it to the threshold.
struct CUmemPoolHandle_st {
  int device = 0;
  std::uint64_t threshold = 0;
  std::uint64_t used = 0;
  std::uint64_t reserved = 0;
};
struct CUevent_st {
  /// Alive for as long as the last record is waiting in its stream.
  std::weak_ptr<bool> pending;
};
// NOLINTEND(readability-identifier-naming)

namespace simt::detail {

struct allocation {
  std::uintptr_t first = 0;
  std::vector<std::byte> bytes;
  int device = 0;
  bool in_graph = false;
  bool pinned = false;  ///< host memory, whose address is that of `bytes`
  cudaMemPool_t pool = nullptr;
};

struct machine {
  std::mutex mutex;
  counters counted;
  std::mt19937_64 random{1};

  std::int64_t calls_until_failure = 0;
  cudaError_t planted_error = cudaSuccess;
  std::string failed_call;
  bool is_unloaded = false;
  cudaError_t fault = cudaSuccess;
  std::string fault_text;

  std::array<bool, devices> has_context{};
  bool has_pools = true;
  std::set<cudaMemPool_t> pools;
  std::map<std::uintptr_t, allocation> allocations;
  allocation* last_used = nullptr;
  std::size_t bytes_in_use = 0;
  std::int64_t handles = 0;  ///< of events, pools and libraries
  std::unordered_set<std::uintptr_t> loaded_sectors;
  std::unordered_set<std::uintptr_t> stored_sectors;

  std::array<CUstream_st, devices> default_streams;
  std::set<CUstream_st*> streams;
  int running_device = 0;
};

machine& the_machine();

/// The device of the thread's context, if it has one.
inline thread_local std::optional<int> context;
/// That of the last cudaSetDevice, which counts while the thread has no context.
inline thread_local int chosen_device = 0;
inline int current_device() { return context.value_or(chosen_device); }

/// Runs a call that needs no context under the lock, unless it is due to fail.
cudaError_t contextless_call(const std::function<cudaError_t()>& body,
                             std::source_location caller = std::source_location::current());

/// The same for a function of the driver, which leaves the runtime's last error alone.
int driver_call(const std::function<cudaError_t()>& body,
                std::source_location caller = std::source_location::current());

/// The same for any other, which first gives a thread that has no context one on its device.
cudaError_t runtime_call(const std::function<cudaError_t()>& body,
                         std::source_location caller = std::source_location::current());

void raise_fault(cudaError_t error, const std::string& text);

/// Queues work, or records it if the stream is being captured.
cudaError_t enqueue(cudaStream_t stream, task work);
bool is_capturing(cudaStream_t stream);
void finish_all_streams();
void trim_pools();

/// For a call that is illegal during any capture, unless this thread has relaxed that.
cudaError_t refuse_during_capture();

void run_grid(dim3 grid, dim3 block, const task& thread_body);
void flush_sectors();

}  // namespace simt::detail
