// Chooses the kernel of a write. It needs no device, so `explain` can use it anywhere.
#pragma once

#include "cuda/walk_builder.hpp"

namespace sluice::detail::gpu {

struct write_shape {
  kernel_variant variant;
  map_job job;
  track_list tracks;
  u64 useful_blocks;
};

/// How map_runs cuts a write into packs.
struct pack_shape {
  u32 width;  ///< in elements
  u32 packs;  ///< that a thread has in flight
};

/// `broadcast` has a bit for each input that stands still along the runs.
[[nodiscard]] pack_shape pack_shape_of(std::span<const reduce_operand<cuda>> inputs, u32 broadcast,
                                       dtype destination) noexcept;

/// Makes the job one for map_runs, if the runs of every track either stand still or reach packs
/// together with the destination's, which is last. `sizes` are those of their elements. Returns how
/// many blocks are useful, or 0 if it does not fit.
[[nodiscard]] u64 fit_packs(map_job& job, std::span<const track> tracks, std::span<const u64> sizes,
                            pack_shape pack);

/// The destination must not be empty.
[[nodiscard]] write_shape shape_of(const raw_view<cuda>& destination,
                                   const operand_list<cuda>& source, const reduce_plan& plan);

}  // namespace sluice::detail::gpu
