// The CUDA backend's thresholds. They are reasoned from published figures for the H100, and have
// not been measured. Tests and the benchmark's sweep change them; no call may be running when they
// do.
#pragma once

#include <cstdint>

namespace sluice::detail::gpu {

struct tuning_values {
  /// Up to this size one block reduces everything, which spares the grid-wide finish.
  std::int64_t one_step_bytes = std::int64_t{32} << 10;

  /// Four blocks keep 64 KiB of loads in flight on each multiprocessor; an H200 needs 48.
  int blocks_per_multiprocessor = 4;

  /// Several runs with more slots than this overflow reduce_runs' 32-bit arithmetic.
  std::int64_t most_run_slots = (std::int64_t{1} << 31) - (std::int64_t{1} << 11);

  /// Freed memory that the allocator keeps across synchronisations.
  std::uint64_t pool_keeps_bytes = std::uint64_t{256} << 20U;
};

inline constinit tuning_values tuning;

/// The most blocks in a reduction, which sizes its workspace.
inline constexpr unsigned most_blocks = 4096;

}  // namespace sluice::detail::gpu
