#pragma once

#include <sluice/backend.hpp>

namespace sluice {

/// Whether the space was built, and this machine has a device for it.
template <memory_space Space>
[[nodiscard]] bool available() noexcept {
  return detail::backend<Space>::available();
}

/// Waits for the work queued on a space, and reports its deferred errors.
template <memory_space Space>
[[nodiscard]] result<void> synchronize(const Space& space) {
  return detail::backend<Space>{space}.synchronize();
}

}  // namespace sluice
