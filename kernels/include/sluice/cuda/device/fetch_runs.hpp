// The loads of one thread for one round of a run_walk. No load reaches outside the view.
#pragma once

#include <sluice/cuda/device/run_slots.hpp>

namespace sluice::detail::gpu {

template <class Loader>
struct fetched {
  uint4 pack[packs_in_flight][Loader::operands];
  typename Loader::raw edge[packs_in_flight];
  u32 packs;  // bit i is set if pack i exists
  u32 edges;
};

/// Reads the runs of one output.
template <class Loader>
struct run_reader {
  const reduce_job& job;
  const track* on;
  const Loader& loader;
  const char* first;

  /// Fetches slots `slot`, `slot + lanes`, and so on.
  [[nodiscard]] SLUICE_DEVICE fetched<Loader> fetch(u64 slot) const {
    fetched<Loader> out{};
    if (is_single_run()) {
      fetch_single_run(out, slot);
    } else {
      fetch_runs(out, static_cast<u32>(slot));
    }
    return out;
  }

  [[nodiscard]] SLUICE_DEVICE bool is_single_run() const { return job.walk.rank == 1; }

  /// The step of the logical index along a run.
  [[nodiscard]] SLUICE_DEVICE i64 weight() const { return on[logical].stride[0]; }

  /// The logical index of a slot's edge, or of the first element of its pack. It is worked out
  /// anew, because keeping it from `fetch` would take sixteen registers.
  [[nodiscard]] SLUICE_DEVICE i64 index_at(u64 slot, bool of_edge) const {
    if (is_single_run()) {
      const u32 head = bytes_before_pack(first);
      return job.first_index + index_along_run(of_edge ? single_edge(static_cast<u32>(slot), head)
                                                       : head + slot * pack_bytes);
    }
    const auto run =
        locate_slot<logical + 1>(job.runs, job.walk.rank - 1, on, static_cast<u32>(slot));
    const u32 head = bytes_before_pack(first + run.offset[0]);
    const auto piece = of_edge ? edge_in_slot(job.runs, run.slot, head, loader.size())
                               : pack_in_slot(job.runs, run.slot, head);
    return job.first_index + run.offset[logical] + index_along_run(piece.byte);
  }

 private:
  static constexpr int logical = Loader::operands;

  template <class Unsigned>
  [[nodiscard]] SLUICE_DEVICE i64 index_along_run(Unsigned byte) const {
    const u32 size = loader.size();
    const u32 shift = size == 16 ? 4 : size == 8 ? 3 : size / 2;
    return static_cast<i64>(byte >> shift) * weight();
  }

  SLUICE_DEVICE void load_pack(fetched<Loader>& out, u32 i, const char* address) const {
    SLUICE_UNROLL
    for (int k = 0; k < Loader::operands; ++k) {
      out.pack[i][k] = input_memory::load<uint4>(address + (on[k].first - on[0].first));
    }
    out.packs |= 1U << i;
  }

  SLUICE_DEVICE void load_edge(fetched<Loader>& out, u32 i, const char* address) const {
    const char* at[Loader::operands];
    SLUICE_UNROLL
    for (int k = 0; k < Loader::operands; ++k) at[k] = address + (on[k].first - on[0].first);
    out.edge[i] = loader.template load<input_memory>(at);
    out.edges |= 1U << i;
  }

  [[nodiscard]] SLUICE_DEVICE u64 single_packs(u32 head) const {
    return job.runs.run_bytes > head ? (job.runs.run_bytes - head) / pack_bytes : 0;
  }

  /// The first slots of a single run have its head and then its tail, as if no packs lay between.
  [[nodiscard]] SLUICE_DEVICE u64 single_edge(u32 slot, u32 head) const {
    const u32 byte = slot * loader.size();
    return byte < head ? byte : byte + single_packs(head) * pack_bytes;
  }

  /// A single run needs no division, and may be of any length.
  SLUICE_DEVICE void fetch_single_run(fetched<Loader>& out, u64 slot) const {
    const u32 lanes = job.team.lanes;
    const u32 head = bytes_before_pack(first);
    const auto left = static_cast<int>(math::min<i64>(static_cast<i64>(single_packs(head) - slot),
                                                      block_threads * packs_in_flight));
    const char* address = moved(first, static_cast<i64>(head + slot * pack_bytes));
    SLUICE_UNROLL
    for (u32 i = 0; i < packs_in_flight; ++i) {
      if (static_cast<int>(i * lanes) < left)
        load_pack(out, i, address + u64{i * pack_bytes} * lanes);
    }
    if (!job.runs.ragged || slot >= lanes) return;
    SLUICE_UNROLL
    for (u32 i = 0; i < packs_in_flight; ++i) {
      const u64 byte = single_edge(static_cast<u32>(slot) + i * lanes, head);
      if (byte < job.runs.run_bytes) load_edge(out, i, first + byte);
    }
  }

  SLUICE_DEVICE void fetch_runs(fetched<Loader>& out, u32 first_slot) const {
    SLUICE_UNROLL
    for (u32 i = 0; i < packs_in_flight; ++i) {
      const auto run =
          locate_slot<1>(job.runs, job.walk.rank - 1, on, first_slot + i * job.team.lanes);
      const char* start = moved(first, run.offset[0]);
      const u32 head = bytes_before_pack(start);
      const auto pack = pack_in_slot(job.runs, run.slot, head);
      if (both_hold(run.exists, pack.exists)) load_pack(out, i, start + pack.byte);
      if (!job.runs.ragged) continue;
      const auto edge = edge_in_slot(job.runs, run.slot, head, loader.size());
      if (both_hold(run.exists, edge.exists)) load_edge(out, i, start + edge.byte);
    }
  }
};

}  // namespace sluice::detail::gpu
