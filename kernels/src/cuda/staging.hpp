#pragma once

#include "cuda/call.hpp"

namespace sluice::detail::gpu {

/// Queues a copy of bytes that stay as they are until the stream reaches it.
[[nodiscard]] result<void> queue_upload(const call& current, void* destination,
                                        std::span<const std::byte> bytes);

/// Queues a copy of bytes that may change once this returns. CUDA does not promise to have read
/// even pageable memory by then, so they go through pinned memory that is kept between calls. If
/// there are too many, or all of that memory is in use, this waits for the copy. The stream must
/// not be capturing.
[[nodiscard]] result<void> upload_staged(const call& current, void* destination,
                                         std::span<const std::byte> bytes);

}  // namespace sluice::detail::gpu
