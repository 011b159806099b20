#include "cuda/workspace.hpp"

#include <map>
#include <mutex>
#include <vector>

#include "cuda/tuning.hpp"

namespace sluice::detail::gpu {
namespace {

struct idle_workspaces {
  std::mutex mutex;
  std::map<int, std::vector<std::unique_ptr<workspace>>> of_device;
};

/// Never destroyed: no CUDA call is safe at exit.
idle_workspaces& shelf() {
  static auto* const instance = new idle_workspaces;
  return *instance;
}

result<std::unique_ptr<workspace>> create_workspace(const call& current) {
  constexpr std::size_t counter_bytes = 256;
  constexpr std::size_t bytes =
      counter_bytes + std::size_t{most_blocks} * meeting_place::state_bytes;
  auto made = std::make_unique<workspace>();
  made->device = current.device();
  void* mapped = nullptr;
  cudaError_t status = cudaMalloc(&made->device_memory, bytes);
  if (status == cudaSuccess) {
    status = cudaMemsetAsync(made->device_memory, 0, counter_bytes, current.stream());
  }
  if (status == cudaSuccess) {
    status = cudaHostAlloc(&made->host_result, meeting_place::state_bytes, cudaHostAllocMapped);
  }
  if (status == cudaSuccess) status = cudaHostGetDevicePointer(&mapped, made->host_result, 0);
  if (const auto ready = current.check(status, "allocating a workspace"); !ready) {
    return pass_on(ready);
  }
  made->place = {static_cast<u32*>(made->device_memory),
                 static_cast<char*>(made->device_memory) + counter_bytes,
                 static_cast<char*>(mapped)};
  return made;
}

}  // namespace

workspace::~workspace() {
  if (device_memory != nullptr) cudaFree(device_memory);  // waits for any kernel still using it
  if (host_result != nullptr) cudaFreeHost(host_result);
}

result<std::unique_ptr<workspace>> borrow_workspace(const call& current) {
  {
    const std::scoped_lock lock(shelf().mutex);
    if (auto& idle = shelf().of_device[current.device()]; !idle.empty()) {
      auto taken = std::move(idle.back());
      idle.pop_back();
      return taken;
    }
  }
  return create_workspace(current);
}

void return_workspace(std::unique_ptr<workspace> idle) {
  const std::scoped_lock lock(shelf().mutex);
  auto& list = shelf().of_device[idle->device];
  list.push_back(std::move(idle));
}

}  // namespace sluice::detail::gpu
