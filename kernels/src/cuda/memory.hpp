#pragma once

#include "cuda/call.hpp"

namespace sluice::detail::gpu {

/// Memory that work queued on the call's stream from now on can use. cudaFreeAsync frees it.
[[nodiscard]] result<void*> allocate_in_order(const call& current, std::size_t bytes);

}  // namespace sluice::detail::gpu
