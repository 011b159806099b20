// Chooses the kernel that writes a formula. It needs no device, so `explain` can use it anywhere.
#pragma once

#include "cuda/walk_builder.hpp"

namespace sluice::detail::gpu {

struct write_shape {
  kernel_variant variant;
  map_job job;
  track_list tracks;
  u64 useful_blocks;
};

/// The destination must not be empty.
[[nodiscard]] write_shape shape_of(const raw_view<cuda>& destination,
                                   const operand_list<cuda>& source, const reduce_plan& plan);

}  // namespace sluice::detail::gpu
