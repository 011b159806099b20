#include "cuda/workspace.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <vector>

#include "cuda/memory.hpp"
#include "cuda/tuning.hpp"

namespace sluice::detail::gpu {

struct workspace {
  struct shelf {
    std::mutex mutex;
    std::vector<std::unique_ptr<workspace>> waiting;
    std::size_t count = 0;  // with those that are lent out
  };

  shelf* home = nullptr;  // null if it serves one call
  void* memory = nullptr;
  std::size_t counter_bytes = 0;
  void* pinned = nullptr;
  void* mapped = nullptr;
  cudaEvent_t last_use = nullptr;
  /// A stream's handle can be reused while its work is still running, but its id cannot.
  unsigned long long last_stream = 0;
};

namespace {

/// Never destroyed: no CUDA call is safe at exit.
workspace::shelf& shelf_of(int device, bool to_host) {
  struct registry {
    std::mutex mutex;
    std::map<std::pair<int, bool>, workspace::shelf> shelves;
  };
  static auto& all = *new registry;
  const std::scoped_lock lock(all.mutex);
  return all.shelves[{device, to_host}];
}

/// One from the shelf, or else one with no memory yet.
result<std::unique_ptr<workspace>> find_workspace(const call& current, bool to_host) {
  const auto stream = to_host ? 0 : current.stream_id();
  if (!stream) return pass_on(stream);
  workspace::shelf& shelf = shelf_of(current.device(), to_host);
  const std::scoped_lock lock(shelf.mutex);
  auto& waiting = shelf.waiting;
  auto found = std::ranges::find(waiting, *stream, &workspace::last_stream);
  if (found == waiting.end()) {
    for (found = waiting.begin(); found != waiting.end(); ++found) {
      const auto is_idle = current.has_passed((*found)->last_use);
      if (!is_idle) return pass_on(is_idle);
      if (*is_idle) break;
    }
  }
  std::unique_ptr<workspace> taken;
  if (found != waiting.end()) {
    taken = std::move(*found);
    waiting.erase(found);
  } else {
    taken = std::make_unique<workspace>();
    // Freeing pinned memory waits for the whole device, so a call that needs some keeps it.
    if (to_host || shelf.count < most_workspaces) {
      taken->home = &shelf;
      ++shelf.count;
    }
  }
  taken->last_stream = *stream;
  return taken;
}

result<void> furnish(workspace& space, const call& current, const workspace_needs& needs) {
  if (space.memory != nullptr) return {};
  const bool is_kept = space.home != nullptr;
  space.counter_bytes = divide_up((is_kept ? most_blocks : needs.tiles) * sizeof(u32), 256) * 256;
  const auto memory = allocate_in_order(
      current, space.counter_bytes + (is_kept ? workspace_bytes : needs.partial_bytes));
  if (!memory) return pass_on(memory);
  space.memory = *memory;
  cudaError_t status = cudaSuccess;
  if (space.counter_bytes != 0)
    status = cudaMemsetAsync(space.memory, 0, space.counter_bytes, current.stream());
  if (status == cudaSuccess && needs.to_host) {
    status = cudaHostAlloc(&space.pinned, most_results * host_result_bytes, cudaHostAllocMapped);
    if (status == cudaSuccess) status = cudaHostGetDevicePointer(&space.mapped, space.pinned, 0);
  } else if (status == cudaSuccess && is_kept) {
    status = cudaEventCreateWithFlags(&space.last_use, cudaEventDisableTiming);
  }
  return current.check(status, "preparing a workspace");
}

}  // namespace

result<lease> lease::take(const call& current, const workspace_needs& needs) {
  const bool shared = !current.is_capturing() && needs.tiles <= most_blocks &&
                      needs.partial_bytes <= workspace_bytes;
  auto found = shared ? find_workspace(current, needs.to_host) : std::make_unique<workspace>();
  if (!found) return pass_on(found);
  lease taken(current, std::move(*found));
  if (const auto ready = furnish(*taken.held_, current, needs); !ready) return pass_on(ready);
  return taken;
}

lease::lease(const call& current, std::unique_ptr<workspace> held)
    : current_(current), held_(std::move(held)) {}
lease::lease(lease&& other) noexcept = default;

lease::~lease() {
  if (!held_) return;
  if (held_->memory != nullptr) free_in_order(current_, held_->memory);
  // This waits for any kernel that uses it.
  if (held_->pinned != nullptr) call::clean_up([&] { return cudaFreeHost(held_->pinned); });
  if (held_->last_use != nullptr) call::clean_up([&] { return cudaEventDestroy(held_->last_use); });
  if (held_->home == nullptr) return;
  const std::scoped_lock lock(held_->home->mutex);
  --held_->home->count;
}

meeting_place lease::place() const {
  return {static_cast<u32*>(held_->memory),
          static_cast<char*>(held_->memory) + held_->counter_bytes};
}

char* lease::results_on_device() const { return static_cast<char*>(held_->mapped); }
const char* lease::results_on_host() const { return static_cast<const char*>(held_->pinned); }

void lease::give_back() {
  workspace::shelf* home = held_->home;
  if (home == nullptr) return;
  // The launch stands even if this fails. The workspace is then freed behind it.
  if (held_->last_use != nullptr &&
      !current_.check(cudaEventRecord(held_->last_use, current_.stream()), "recording an event")) {
    return;
  }
  const std::scoped_lock lock(home->mutex);
  home->waiting.push_back(std::move(held_));
}

}  // namespace sluice::detail::gpu
