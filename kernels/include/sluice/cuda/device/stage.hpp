// Brings a stage of a slab_walk into shared memory with 16-byte loads, whatever its rows' length.
#pragma once

#include <sluice/cuda/device/run_slots.hpp>

namespace sluice::detail::gpu {

/// A thread's share of a stage, on its way there. Every operand is aligned as the first is.
template <int Operands>
struct stage_share {
  uint4 pack[Operands][packs_in_flight];
  unsigned char edge[Operands];  // a byte from before the first pack or after the last
  u32 rows;
  u32 head;       // the bytes before the first pack
  int own_packs;  // the packs from this thread's first to the end
  int own_edge;   // where its edge is in the stage, or -1

  /// Starts the loads of the stage whose first row is `row`, which must exist.
  SLUICE_DEVICE void fetch(const slab_walk& slab, const track* on, u64 row) {
    const u64 start = row * slab.pitch;
    rows = static_cast<u32>(math::min<u64>(slab.rows_per_stage, slab.rows - row));
    head = bytes_before_pack(on[0].first + start);
    const u32 bytes = (rows - 1) * slab.pitch + slab.row_bytes;
    const u32 packs = (math::max(bytes, head) - head) / pack_bytes;
    const u32 edge_byte = threadIdx.x < head ? threadIdx.x : threadIdx.x + packs * pack_bytes;
    own_packs = static_cast<int>(packs - threadIdx.x);
    own_edge = edge_byte < bytes ? static_cast<int>(edge_byte) : -1;
    SLUICE_UNROLL
    for (int k = 0; k < Operands; ++k) {
      const char* own = moved(on[k].first + start, head + threadIdx.x * pack_bytes);
      SLUICE_UNROLL
      for (u32 i = 0; i < packs_in_flight; ++i) {
        if (has_pack(i)) pack[k][i] = input_memory::load<uint4>(own + i * round_bytes);
      }
      if (own_edge >= 0)
        edge[k] = input_memory::load<unsigned char>(on[k].first + start + edge_byte);
    }
  }

  /// Stores it, and returns where the first operand's first row is. Each further operand is
  /// `slab_walk::staged_bytes` on. The whole block must call this.
  [[nodiscard]] SLUICE_DEVICE const char* deposit(const slab_walk& slab) const {
    alignas(pack_bytes) __shared__ char staged[Operands * slab_walk::staged_bytes];
    char* const first_pack = staged + pack_bytes;
    const auto skewed = [&](u32 byte) {
      return byte + high_product(byte, slab.skew_multiplier) * slab_walk::skew_bytes;
    };
    __syncthreads();  // every thread is done with the last stage
    SLUICE_UNROLL
    for (u32 k = 0; k < Operands; ++k) {
      char* const own = first_pack + k * slab_walk::staged_bytes;
      SLUICE_UNROLL
      for (u32 i = 0; i < packs_in_flight; ++i) {
        if (!has_pack(i)) break;
        auto* halves =
            reinterpret_cast<uint2*>(own + skewed(threadIdx.x * pack_bytes + i * round_bytes));
        halves[0] = {pack[k][i].x, pack[k][i].y};
        halves[1] = {pack[k][i].z, pack[k][i].w};
      }
      if (own_edge >= 0)
        (own - head)[skewed(static_cast<u32>(own_edge))] = static_cast<char>(edge[k]);
    }
    __syncthreads();
    return first_pack - head;
  }

  static constexpr u32 round_bytes = block_threads * pack_bytes;

  [[nodiscard]] SLUICE_DEVICE bool has_pack(u32 i) const {
    return static_cast<int>(i * block_threads) < own_packs;
  }
};

/// Calls `use(staged, first_row, rows)` for stages `number`, `number + step` and so on, while the
/// loads of the next are in flight. The whole block must call this.
template <int Operands, class Use>
SLUICE_DEVICE void for_each_stage(const slab_walk& slab, const track* on, u32 number, u32 step,
                                  Use use) {
  const u64 apart = u64{step} * slab.rows_per_stage;
  stage_share<Operands> share{};
  u64 row = u64{number} * slab.rows_per_stage;
  if (row < slab.rows) share.fetch(slab, on, row);
  SLUICE_KEEP_LOOP
  for (; row < slab.rows; row += apart) {
    const char* staged = share.deposit(slab);
    const u32 rows = share.rows;
    if (row + apart < slab.rows) share.fetch(slab, on, row + apart);
    use(staged, row, rows);
  }
}

}  // namespace sluice::detail::gpu
