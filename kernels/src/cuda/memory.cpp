// Device memory, and moving it to and from the host.
#include <map>
#include <mutex>

#include "cuda/call.hpp"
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
  const gpu::outside_capture relaxed;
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

void release(std::byte* data, const cuda& space) noexcept {
  // A destructor has nowhere to report a failure. At exit the runtime may be gone already.
  static_cast<void>(call::on("free", space, [&](const call& current) {
    return current.check(cudaFreeAsync(data, current.stream()), "freeing memory");
  }));
}

}  // namespace

bool backend<cuda>::available() noexcept {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count > 0;
  cudaGetLastError();
  return false;
}

result<void> backend<cuda>::synchronize() const {
  return call::on("synchronize", space, [](const call& current) {
    return current.check_not_capturing("waits for it").and_then([&] { return current.wait(); });
  });
}

result<storage<cuda>> backend<cuda>::allocate(std::string_view operation, std::size_t bytes) const {
  return call::on(operation, space, [&](const call& current) -> result<storage<cuda>> {
    void* data = nullptr;
    if (bytes > 0) {
      const auto pool = private_pool(current);
      if (!pool) return pass_on(pool);
      const cudaError_t status = cudaMallocFromPoolAsync(&data, bytes, *pool, current.stream());
      if (status != cudaSuccess) {
        return pass_on(current.check(status, concat({"allocating ", bytes, " bytes"})));
      }
    }
    return storage<cuda>(static_cast<std::byte*>(data), {current.device(), current.stream()},
                         release);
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
      auto allowed = current.check_not_capturing("packs a host view that is not dense");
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
