// Device memory, and moving it to and from the host.
#include "cuda/memory.hpp"

#include <map>
#include <mutex>
#include <vector>

#include "cuda/tuning.hpp"

namespace sluice::detail {
namespace {

using gpu::call;

/// The default pool returns its memory at every synchronisation, and is the application's to tune.
result<cudaMemPool_t> private_pool(const call& current) {
  struct registry {
    std::mutex mutex;
    std::map<int, cudaMemPool_t> of_device;
  };
  static auto& pools = *new registry;  // never destroyed: no CUDA call is safe at exit
  const std::scoped_lock lock(pools.mutex);
  if (const auto found = pools.of_device.find(current.device()); found != pools.of_device.end()) {
    return found->second;
  }
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = current.device();
  cudaMemPool_t pool = nullptr;
  cudaError_t status = cudaMemPoolCreate(&pool, &properties);
  if (status == cudaSuccess) {
    status = cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold,
                                     &gpu::tuning.pool_keeps_bytes);
    if (status != cudaSuccess) cudaMemPoolDestroy(pool);
  }
  return current.check(status, "creating a memory pool").map([&] {
    return pools.of_device[current.device()] = pool;
  });
}

/// A destructor has nowhere to report a failure, so it tries once more. At exit the runtime may be
/// gone already, and the memory with it.
template <class Work>
void free_on(const cuda& space, Work work) noexcept {
  if (!call::on("free", space, work)) static_cast<void>(call::on("free", space, work));
}

result<void> free_in_order(const call& current, std::byte* data) {
  return current.check(cudaFreeAsync(data, current.stream()), "freeing memory");
}

void release_temporary(std::byte* data, const cuda& space) noexcept {
  free_on(space, [&](const call& current) { return free_in_order(current, data); });
}

/// A stream that is being captured can free only what the graph allocated. An array that dies
/// meanwhile waits here for the stream's next allocation or synchronize.
class postponed_frees {
 public:
  static postponed_frees& instance() {
    static auto* const all = new postponed_frees;
    return *all;
  }

  void add(std::byte* data, const cuda& space) {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back({data, space});
  }

  /// The call's stream must not be capturing.
  void release(const call& current) {
    const std::scoped_lock lock(mutex_);
    std::erase_if(waiting_, [&](const block& each) {
      if (each.space != cuda{current.device(), current.stream()}) return false;
      release_temporary(each.data, each.space);
      return true;
    });
  }

 private:
  struct block {
    std::byte* data;
    cuda space;
  };

  std::mutex mutex_;
  std::vector<block> waiting_;
};

void release_array(std::byte* data, const cuda& space) noexcept {
  free_on(space, [&](const call& current) {
    return current.is_capturing().and_then([&](bool capturing) -> result<void> {
      if (!capturing) return free_in_order(current, data);
      postponed_frees::instance().add(data, space);
      return {};
    });
  });
}

}  // namespace

result<void*> gpu::allocate_in_order(const call& current, std::size_t bytes) {
  const auto pool = private_pool(current);
  if (!pool) return pass_on(pool);
  void* data = nullptr;
  const cudaError_t status = cudaMallocFromPoolAsync(&data, bytes, *pool, current.stream());
  if (status == cudaSuccess) return data;
  return pass_on(current.check(status, concat({"allocating ", bytes, " bytes"})));
}

bool backend<cuda>::available() noexcept {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count > 0;
  cudaGetLastError();
  return false;
}

result<void> backend<cuda>::synchronize() const {
  return call::on("synchronize", space, [](const call& current) {
    return current.check_not_capturing("waits for it").and_then([&] {
      postponed_frees::instance().release(current);
      return current.wait();
    });
  });
}

result<void> backend<cuda>::check_may_wait(std::string_view operation) const {
  return call::on(operation, space, [](const call& current) {
    return current.check_not_capturing("returns a value or a new array");
  });
}

result<storage<cuda>> backend<cuda>::allocate(std::string_view operation, std::size_t bytes,
                                              lifetime use) const {
  return call::on(operation, space, [&](const call& current) -> result<storage<cuda>> {
    if (use == lifetime::array) {
      const auto allowed = current.check_not_capturing("makes a new array");
      if (!allowed) return pass_on(allowed);
      postponed_frees::instance().release(current);
    }
    const auto data = bytes > 0 ? gpu::allocate_in_order(current, bytes) : nullptr;
    if (!data) return pass_on(data);
    return storage<cuda>(static_cast<std::byte*>(*data), {current.device(), current.stream()},
                         use == lifetime::array ? release_array : release_temporary);
  });
}

result<void> backend<cuda>::upload(std::string_view operation, std::byte* destination,
                                   const std::byte* source, std::size_t bytes,
                                   bool source_is_temporary) const {
  return call::on(operation, space, [&](const call& current) -> result<void> {
    if (bytes == 0) return {};
    if (auto reachable = current.check_reachable(destination); !reachable) return reachable;
    // The runtime stages pageable memory before it returns, but a graph would keep the address.
    if (source_is_temporary) {
      auto allowed =
          current.check_not_capturing("reads host memory that is temporary or not dense");
      if (!allowed) return allowed;
    }
    return current.check(
        cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, current.stream()),
        "copying to the device");
  });
}

result<void> backend<cuda>::download(std::string_view operation, std::byte* destination,
                                     const std::byte* source, std::size_t bytes) const {
  return call::on(operation, space, [&](const call& current) -> result<void> {
    if (bytes == 0) return {};
    return current.check_reachable(source)
        .and_then([&] { return current.check_not_capturing("returns values to the host"); })
        .and_then([&] {
          return current.check(
              cudaMemcpyAsync(destination, source, bytes, cudaMemcpyDefault, current.stream()),
              "copying from the device");
        })
        .and_then([&] { return current.wait(); });
  });
}

}  // namespace sluice::detail
