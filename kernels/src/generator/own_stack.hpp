// A device's compiler needs more stack than the caller's thread may have.
#pragma once

#include <future>

namespace sluice::detail {

/// Returns `work()`, which runs on a new thread if one can be started.
template <class Work>
auto on_own_stack(Work work) {
  return std::async(std::launch::async | std::launch::deferred, work).get();
}

}  // namespace sluice::detail
