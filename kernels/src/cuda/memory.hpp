// Device memory that is allocated and freed in the order of a stream.
#pragma once

#include "cuda/call.hpp"

namespace sluice::detail::gpu {

/// Memory that work queued on the call's stream from now on can use.
[[nodiscard]] result<void*> allocate_in_order(const call& current, std::size_t bytes);

/// Frees it once the work that is on the stream now is done.
void free_in_order(const call& current, void* data) noexcept;

/// Frees the arrays of the call's stream that were destroyed during a capture, which must be over.
void free_postponed(const call& current) noexcept;

}  // namespace sluice::detail::gpu
