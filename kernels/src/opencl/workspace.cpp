#include "opencl/workspace.hpp"

#include <algorithm>

namespace sluice::detail::ocl {

result<khronos::Buffer> take_workspace(const call& current, std::size_t bytes) {
  if (bytes <= workspace_bytes) {
    device& home = current.where();
    const std::scoped_lock lock(home.mutex);
    // A queue outlives its unfinished commands, so while one is, no other has that address.
    const auto found = std::ranges::find_if(home.workspaces, [&](const kept_workspace& each) {
      return each.last_queue == current.queue()() ||
             each.last_use.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() == CL_COMPLETE;
    });
    if (found != home.workspaces.end()) {
      khronos::Buffer taken = std::move(found->memory);
      home.workspaces.erase(found);
      return taken;
    }
  }
  return current.allocate(std::max(bytes, workspace_bytes));
}

void give_back(const call& current, khronos::Buffer workspace) {
  khronos::Event last_use;
  // If this fails the work still stands, and the workspace is freed behind it.
  if (current.queue().enqueueMarkerWithWaitList(nullptr, &last_use) != CL_SUCCESS) return;
  device& home = current.where();
  const std::scoped_lock lock(home.mutex);
  if (home.workspaces.size() == most_workspaces) home.workspaces.erase(home.workspaces.begin());
  home.workspaces.push_back({std::move(workspace), std::move(last_use), current.queue()()});
}

}  // namespace sluice::detail::ocl
