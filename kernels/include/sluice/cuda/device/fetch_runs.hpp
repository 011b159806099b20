// The loads of one thread for one round of a run_walk. No load reaches outside the view.
#pragma once

#include <sluice/cuda/device/locate.hpp>

namespace sluice::detail::gpu {

template <class Loader>
struct fetched {
  uint4 pack[packs_in_flight][Loader::operands];
  typename Loader::raw edge[packs_in_flight];
  bool has_pack[packs_in_flight];
  bool has_edge[packs_in_flight];
  i64 pack_index[packs_in_flight];  // the logical index of its first element
  i64 edge_index[packs_in_flight];
};

SLUICE_DEVICE u32 bytes_before_pack(const char* address) {
  return (0U - static_cast<u32>(reinterpret_cast<u64>(address))) % pack_bytes;
}

/// Reads the runs of one output.
template <class Loader>
struct run_reader {
  const reduce_job& job;
  const track* on;
  const Loader& loader;
  const char* first;
  i64 first_index;

  /// Fetches slots `slot`, `slot + lanes`, and so on.
  [[nodiscard]] SLUICE_DEVICE fetched<Loader> fetch(u64 slot) const {
    fetched<Loader> out{};
    if (job.walk.rank == 1) {
      fetch_single_run(out, slot);
    } else {
      fetch_runs(out, static_cast<u32>(slot));
    }
    return out;
  }

  [[nodiscard]] SLUICE_DEVICE i64 weight(int axis) const {
    return on[Loader::operands].stride[axis];
  }

 private:
  template <class Unsigned>
  [[nodiscard]] SLUICE_DEVICE i64 index_along_run(Unsigned byte) const {
    const u32 size = loader.size();
    const u32 shift = size == 16 ? 4 : size == 8 ? 3 : size / 2;
    return static_cast<i64>(byte >> shift) * weight(0);
  }

  SLUICE_DEVICE void load_packs(uint4 (&packs)[Loader::operands], const char* address) const {
    SLUICE_UNROLL
    for (int k = 0; k < Loader::operands; ++k) {
      packs[k] = input_memory::load<uint4>(address + (on[k].first - on[0].first));
    }
  }

  [[nodiscard]] SLUICE_DEVICE typename Loader::raw load_edge(const char* address) const {
    const char* at[Loader::operands];
    SLUICE_UNROLL
    for (int k = 0; k < Loader::operands; ++k) at[k] = address + (on[k].first - on[0].first);
    return loader.template load<input_memory>(at);
  }

  /// A single run needs no division, and may be of any length.
  SLUICE_DEVICE void fetch_single_run(fetched<Loader>& out, u64 slot) const {
    const u64 run_bytes = job.runs.run_bytes;
    const u32 lanes = job.team.lanes;
    const u32 head = bytes_before_pack(first);
    SLUICE_UNROLL
    for (u32 i = 0; i < packs_in_flight; ++i) {
      const u64 byte = head + (slot + i * lanes) * pack_bytes;
      out.has_pack[i] = byte + pack_bytes <= run_bytes;
      out.pack_index[i] = first_index + index_along_run(byte);
      if (out.has_pack[i]) load_packs(out.pack[i], first + byte);
    }
    if (slot >= lanes || !job.runs.ragged) return;
    // The first round reads the head and the tail, as if no packs lay between them.
    const u64 packed = run_bytes > head ? (run_bytes - head) / pack_bytes * pack_bytes : 0;
    SLUICE_UNROLL
    for (u32 i = 0; i < packs_in_flight; ++i) {
      const u32 position = (static_cast<u32>(slot) + i * lanes) * loader.size();
      const u64 byte = position < head ? position : position + packed;
      out.has_edge[i] = byte < run_bytes;
      out.edge_index[i] = first_index + index_along_run(byte);
      if (out.has_edge[i]) out.edge[i] = load_edge(first + byte);
    }
  }

  SLUICE_DEVICE void fetch_runs(fetched<Loader>& out, u32 first_slot) const {
    const run_walk& walk = job.runs;
    const int outermost = job.walk.rank - 1;
    u32 run[packs_in_flight];
    u32 slot[packs_in_flight];
    const char* start[packs_in_flight];
    i64 index[packs_in_flight];
    SLUICE_UNROLL
    for (u32 i = 0; i < packs_in_flight; ++i) {
      run[i] = first_slot + i * job.team.lanes;
      slot[i] = divide(run[i], walk.slots_per_run);
      start[i] = first;
      index[i] = first_index;
    }
    SLUICE_KEEP_LOOP
    for (int a = 1; a < outermost; ++a) {
      SLUICE_UNROLL
      for (u32 i = 0; i < packs_in_flight; ++i) {
        const u32 coordinate = divide(run[i], walk.extent[a]);
        start[i] += coordinate * on[0].stride[a];
        index[i] += coordinate * weight(a);
      }
    }
    const auto run_bytes = static_cast<u32>(walk.run_bytes);
    SLUICE_UNROLL
    for (u32 i = 0; i < packs_in_flight; ++i) {
      const bool inside = run[i] < walk.extent[outermost].value;
      const char* row = start[i] + run[i] * on[0].stride[outermost];
      const i64 row_index = index[i] + run[i] * weight(outermost);
      const u32 head = bytes_before_pack(row);
      const u32 byte = head + slot[i] * pack_bytes;
      out.has_pack[i] = inside && byte + pack_bytes <= run_bytes;
      out.pack_index[i] = row_index + index_along_run(byte);
      if (out.has_pack[i]) load_packs(out.pack[i], row + byte);
      if (!walk.ragged) continue;
      // The host made sure that no slot is both among the first for a head and the last for a tail.
      const u32 from_front = slot[i] * loader.size();
      const u32 from_back = (walk.slots_per_run.value - slot[i]) * loader.size();
      const bool in_head = from_front < head;
      const u32 edge = in_head ? from_front : run_bytes - from_back;
      out.has_edge[i] = inside && (in_head || from_back <= (run_bytes - head) % pack_bytes);
      out.edge_index[i] = row_index + index_along_run(edge);
      if (out.has_edge[i]) out.edge[i] = load_edge(row + edge);
    }
  }
};

}  // namespace sluice::detail::gpu
