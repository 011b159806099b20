// The loads of one thread for one tile of a run_walk. No load reaches outside the view.
#pragma once

#include <sluice/cuda/device/locate.hpp>

namespace sluice::detail::gpu {

inline constexpr u32 tile_slots = block_threads * packs_in_flight;

template <class Loader>
struct fetched {
  uint4 pack[packs_in_flight];
  typename Loader::raw edge[packs_in_flight];
  bool has_pack[packs_in_flight];
  bool has_edge[packs_in_flight];
};

SLUICE_DEVICE u32 bytes_before_pack(const char* address) {
  return (0U - static_cast<u32>(reinterpret_cast<u64>(address))) % pack_bytes;
}

/// A single run needs no division, and may be of any length.
template <class Loader>
SLUICE_DEVICE void fetch_single_run(fetched<Loader>& out, const run_walk& walk,
                                    const Loader& loader, u64 tile) {
  const u32 head = bytes_before_pack(walk.first);
  const u64 slot = tile + threadIdx.x;
  const char* packs = walk.first + head + slot * pack_bytes;
  SLUICE_UNROLL
  for (u64 i = 0; i < packs_in_flight; ++i) {
    out.has_pack[i] = slot + i * block_threads < walk.slots;
    if (out.has_pack[i]) out.pack[i] = load_input<uint4>(packs + i * block_threads * pack_bytes);
  }
  if (slot >= warp_threads || !walk.ragged) return;
  // The first warp reads the head and the tail, as if no packs lay between them.
  const u32 position = threadIdx.x * loader.size();
  const u64 byte = position < head ? position : position + walk.slots * pack_bytes;
  out.has_edge[0] = byte < walk.run_bytes;
  if (out.has_edge[0]) out.edge[0] = loader.load(walk.first + byte);
}

template <class Loader>
SLUICE_DEVICE void fetch_runs(fetched<Loader>& out, const run_walk& walk, const Loader& loader,
                              u32 tile) {
  u32 run[packs_in_flight];
  u32 slot[packs_in_flight];
  const char* start[packs_in_flight];
  SLUICE_UNROLL
  for (u32 i = 0; i < packs_in_flight; ++i) {
    run[i] = tile + i * block_threads + threadIdx.x;
    slot[i] = divide(run[i], walk.slots_per_run);
    start[i] = walk.first;
  }
  SLUICE_KEEP_LOOP
  for (int a = 0; a + 1 < walk.rank; ++a) {
    SLUICE_UNROLL
    for (u32 i = 0; i < packs_in_flight; ++i) {
      start[i] += divide(run[i], walk.axes[a].extent) * walk.axes[a].stride;
    }
  }
  const run_walk::axis& outermost = walk.axes[walk.rank - 1];
  const auto run_bytes = static_cast<u32>(walk.run_bytes);
  SLUICE_UNROLL
  for (u32 i = 0; i < packs_in_flight; ++i) {
    const bool inside = run[i] < outermost.extent.value;
    const char* first = start[i] + run[i] * outermost.stride;
    const u32 head = bytes_before_pack(first);
    const u32 byte = head + slot[i] * pack_bytes;
    out.has_pack[i] = inside && byte + pack_bytes <= run_bytes;
    if (out.has_pack[i]) out.pack[i] = load_input<uint4>(first + byte);
    if (!walk.ragged) continue;
    // The host made sure that no slot is both among the first for a head and the last for a tail.
    const u32 from_front = slot[i] * loader.size();
    const u32 from_back = (walk.slots_per_run.value - slot[i]) * loader.size();
    const bool in_head = from_front < head;
    out.has_edge[i] = inside && (in_head || from_back <= (run_bytes - head) % pack_bytes);
    if (out.has_edge[i])
      out.edge[i] = loader.load(first + (in_head ? from_front : run_bytes - from_back));
  }
}

}  // namespace sluice::detail::gpu
