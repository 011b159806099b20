#include "cuda/staging.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

#include "cuda/tuning.hpp"

namespace sluice::detail::gpu {
namespace {

/// It is never freed, because that would wait for the whole device.
struct pinned_buffer {
  void* memory = nullptr;
  std::size_t size = 0;
  cudaEvent_t last_use = nullptr;
};

/// Null if the device has all that it may keep for so many bytes, and they are in use.
result<pinned_buffer*> idle_buffer(const call& current, std::vector<pinned_buffer>& kept,
                                   std::size_t bytes) {
  std::size_t in_use = 0;
  for (pinned_buffer& each : kept) {
    if (each.size < bytes) continue;
    const auto is_idle = current.has_passed(each.last_use);
    if (!is_idle) return pass_on(is_idle);
    if (*is_idle) return &each;
    ++in_use;
  }
  if (in_use >= most_workspaces || bytes > largest_pinned_buffer) return nullptr;
  pinned_buffer made{.size = std::bit_ceil(std::max(bytes, smallest_pinned_buffer))};
  cudaError_t status = cudaEventCreateWithFlags(&made.last_use, cudaEventDisableTiming);
  if (status == cudaSuccess) {
    status = cudaHostAlloc(&made.memory, made.size, 0);
    if (status != cudaSuccess) cudaEventDestroy(made.last_use);
  }
  return current.check(status, "allocating pinned memory").map([&] {
    return &kept.emplace_back(made);
  });
}

}  // namespace

result<void> queue_upload(const call& current, void* destination,
                          std::span<const std::byte> bytes) {
  return current.check(
      cudaMemcpyAsync(destination, bytes.data(), bytes.size(), cudaMemcpyDefault, current.stream()),
      "copying to the device");
}

result<void> upload_staged(const call& current, void* destination,
                           std::span<const std::byte> bytes) {
  struct registry {
    std::mutex mutex;
    std::map<int, std::vector<pinned_buffer>> of_device;
  };
  static auto& all = *new registry;  // never destroyed: no CUDA call is safe at exit
  std::unique_lock lock(all.mutex);
  const auto found = idle_buffer(current, all.of_device[current.device()], bytes.size());
  if (!found) return pass_on(found);
  if (*found == nullptr) {
    lock.unlock();
    return queue_upload(current, destination, bytes).and_then([&] { return current.wait(); });
  }
  pinned_buffer& own = **found;
  const std::span staged(static_cast<std::byte*>(own.memory), bytes.size());
  std::ranges::copy(bytes, staged.begin());
  return queue_upload(current, destination, staged).and_then([&] {
    // Without the event, only waiting shows that the memory is free again.
    const auto recorded =
        current.check(cudaEventRecord(own.last_use, current.stream()), "recording an event");
    return recorded ? recorded : current.wait();
  });
}

}  // namespace sluice::detail::gpu
