// The memory in which a reduction's blocks meet and its result reaches the host.
//
// A call borrows a workspace until its stream has finished, so no two launches share one, whatever
// their streams. There are as many as there have been calls waiting at once.
#pragma once

#include <memory>

#include "cuda/call.hpp"

namespace sluice::detail::gpu {

struct workspace {
  int device = 0;
  void* device_memory = nullptr;
  void* host_result = nullptr;  ///< pinned; `place.result` is the device's name for it
  meeting_place place{};

  workspace() = default;
  workspace(const workspace&) = delete;
  workspace& operator=(const workspace&) = delete;
  ~workspace();
};

[[nodiscard]] result<std::unique_ptr<workspace>> borrow_workspace(const call& current);

/// Only after a launch that finished. After a failure the count of arrivals is unknown, so the
/// workspace is destroyed instead.
void return_workspace(std::unique_ptr<workspace> idle);

}  // namespace sluice::detail::gpu
