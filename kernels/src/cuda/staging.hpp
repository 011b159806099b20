#pragma once

#include "cuda/call.hpp"

namespace sluice::detail::gpu {

/// Queues a copy of bytes that may change once this returns. The driver may wait for the stream to
/// copy pageable memory, so they go through pinned memory that is kept between calls. The stream
/// must not be capturing.
[[nodiscard]] result<void> upload_staged(const call& current, void* destination,
                                         std::span<const std::byte> bytes);

}  // namespace sluice::detail::gpu
