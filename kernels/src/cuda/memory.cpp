#include "cuda/memory.hpp"

#include <atomic>
#include <map>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "cuda/tuning.hpp"

namespace sluice::detail {
namespace {

using gpu::call;

/// What Sluice has allocated on one device. It has a pool of its own, because the default pool
/// returns its memory at every synchronisation, and is the application's to tune.
class device_heap {
 public:
  static device_heap& of(int device) {
    struct registry {
      std::mutex mutex;
      std::map<int, device_heap> heaps;
    };
    static auto& all = *new registry;  // never destroyed: no CUDA call is safe at exit
    const std::scoped_lock lock(all.mutex);
    return all.heaps[device];
  }

  result<void*> allocate(const call& current, std::size_t bytes) {
    const auto pool = pool_for(current);
    if (!pool) return pass_on(pool);
    if (*pool == nullptr) {
      const auto allowed =
          current.check_not_capturing("needs memory, which a graph can own only with memory pools");
      if (!allowed) return pass_on(allowed);
    }
    void* data = nullptr;
    const cudaError_t status = *pool != nullptr
                                   ? cudaMallocFromPoolAsync(&data, bytes, *pool, current.stream())
                                   : cudaMalloc(&data, bytes);
    if (status != cudaSuccess)
      return pass_on(current.check(status, concat({"allocating ", bytes, " bytes"})));
    // A graph's memory does not come out of the pool.
    if (*pool == nullptr || current.is_capturing()) return data;
    // Memory that the host has no room to count is only given back sooner.
    static_cast<void>(unless_out_of_memory(current.operation(), [&] {
      const std::scoped_lock lock(mutex_);
      live_bytes_ += size_of_[data] = bytes;
      move_threshold();
      return result<void>{};
    }));
    return data;
  }

  void free(const call& current, void* data) noexcept {
    std::unique_lock lock(mutex_);
    if (const auto counted = size_of_.extract(data)) {
      live_bytes_ -= counted.mapped();
      move_threshold();
    }
    const bool is_pooled = pool_ != nullptr;
    lock.unlock();
    if (!is_pooled) call::clean_up([&] { return cudaStreamSynchronize(current.stream()); });
    call::clean_up(
        [&] { return is_pooled ? cudaFreeAsync(data, current.stream()) : cudaFree(data); });
  }

 private:
  /// Null on a device that has no pools, as some virtual GPUs do not.
  result<cudaMemPool_t> pool_for(const call& current) {
    const std::scoped_lock lock(mutex_);
    if (is_ready_) return pool_;
    int has_pools = 0;
    cudaError_t status =
        cudaDeviceGetAttribute(&has_pools, cudaDevAttrMemoryPoolsSupported, current.device());
    if (status == cudaSuccess && has_pools != 0) {
      cudaMemPoolProps properties{};
      properties.allocType = cudaMemAllocationTypePinned;
      properties.location.type = cudaMemLocationTypeDevice;
      properties.location.id = current.device();
      status = cudaMemPoolCreate(&pool_, &properties);
    }
    is_ready_ = status == cudaSuccess;
    return current.check(status, "creating a memory pool").map([&] { return pool_; });
  }

  /// A pool's threshold counts the memory in use too, so it has to follow that. It moves in steps,
  /// which spares small arrays the call.
  void move_threshold() noexcept {
    const std::uint64_t step = gpu::tuning.pool_keeps_bytes / 16 + 1;
    const std::uint64_t wanted = live_bytes_ / step * step + gpu::tuning.pool_keeps_bytes;
    if (std::exchange(threshold_, wanted) == wanted) return;
    call::clean_up([&] {
      return cudaMemPoolSetAttribute(pool_, cudaMemPoolAttrReleaseThreshold, &threshold_);
    });
  }

  std::mutex mutex_;
  bool is_ready_ = false;
  cudaMemPool_t pool_ = nullptr;
  std::unordered_map<void*, std::size_t> size_of_;
  std::uint64_t live_bytes_ = 0;
  std::uint64_t threshold_ = 0;
};

/// During a capture, a stream can free only what its graph allocated. An array that is destroyed
/// meanwhile waits here for the next call on its stream.
class postponed_frees {
 public:
  static postponed_frees& instance() {
    static auto* const all = new postponed_frees;
    return *all;
  }

  void add(std::byte* data, const cuda& space) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back({data, space});
    has_any_ = true;
  }

  void release(const call& current) {
    if (!has_any_) return;
    const std::scoped_lock lock(mutex_);
    std::erase_if(waiting_, [&](const block& each) {
      if (each.space != cuda{current.device(), current.stream()}) return false;
      gpu::free_in_order(current, each.data);
      return true;
    });
    has_any_ = !waiting_.empty();
  }

 private:
  struct block {
    std::byte* data;
    cuda space;
  };

  std::mutex mutex_;
  std::vector<block> waiting_;
  std::atomic<bool> has_any_ = false;
};

/// A destructor has nowhere to report a failure, so it tries once more. At exit the runtime may be
/// gone already, and the memory with it.
template <lifetime Use>
void release(std::byte* data, const cuda& space) noexcept {
  const auto work = [&](const call& current) -> result<void> {
    if (Use == lifetime::array && current.is_capturing()) {
      postponed_frees::instance().add(data, space);
    } else {
      gpu::free_in_order(current, data);
    }
    return {};
  };
  if (!call::to_free(space, work)) static_cast<void>(call::to_free(space, work));
}

}  // namespace

result<void*> gpu::allocate_in_order(const call& current, std::size_t bytes) {
  return device_heap::of(current.device()).allocate(current, bytes);
}

void gpu::free_in_order(const call& current, void* data) noexcept {
  device_heap::of(current.device()).free(current, data);
}

void gpu::free_postponed(const call& current) noexcept {
  postponed_frees::instance().release(current);
}

result<storage<cuda>> backend<cuda>::allocate(std::string_view operation, std::size_t bytes,
                                              lifetime use) const {
  return call::on(operation, space, [&](const call& current) -> result<storage<cuda>> {
    if (use == lifetime::array) {
      const auto allowed = current.check_not_capturing("makes a new array");
      if (!allowed) return pass_on(allowed);
    }
    const auto data = bytes > 0 ? gpu::allocate_in_order(current, bytes) : nullptr;
    if (!data) return pass_on(data);
    return storage<cuda>(
        static_cast<std::byte*>(*data), {current.device(), current.stream()},
        use == lifetime::array ? release<lifetime::array> : release<lifetime::call>);
  });
}

}  // namespace sluice::detail
