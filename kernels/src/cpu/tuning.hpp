// The CPU backend's thresholds. Results depend on those that shape chunks and batches, so these
// are constants: the same view gives the same bits whatever the thread count.
#pragma once

#include <sluice/arrays/spaces.hpp>

namespace sluice::detail::cpu_tuning {

/// Additions in a row into one accumulator. With the tree above them, this bounds the error.
inline constexpr index chain_length = 32;

/// The buffer that other layouts and element types are packed into. It stays in L1.
inline constexpr index tile_bytes = 8192;

/// A plane of rows with fewer elements is packed together with its neighbours.
inline constexpr index smallest_plane = 128;

/// A chunk is reduced by one thread. Larger inputs get larger chunks, not more of them.
inline constexpr index smallest_chunk = index{1} << 16;
inline constexpr index most_chunks = 512;

/// A thread is worth waking for this many bytes.
inline constexpr index bytes_per_thread = index{1} << 19;

/// A copy is split into chunks of this many words, and transposed in squares of this side.
inline constexpr index copy_chunk = index{1} << 19;
inline constexpr index transpose_side = 32;

}  // namespace sluice::detail::cpu_tuning
