// The memory in which a reduction's two steps meet, and from which its results reach the host.
//
// A workspace waits with its device between calls. It can be taken again at once on the queue that
// used it last, and on another when that use has finished.
#pragma once

#include "opencl/call.hpp"

namespace sluice::detail::ocl {

[[nodiscard]] result<khronos::Buffer> take_workspace(const call& current, std::size_t bytes);
void give_back(const call& current, khronos::Buffer workspace);

/// Calls `use(buffer)`, which queues work on at least that many bytes.
template <class Use>
result<void> with_workspace(const call& current, std::size_t bytes, Use use) {
  auto memory = take_workspace(current, bytes);
  if (!memory) return pass_on(memory);
  result<void> done = use(*memory);
  if (done && bytes <= workspace_bytes) give_back(current, std::move(*memory));
  return done;
}

}  // namespace sluice::detail::ocl
