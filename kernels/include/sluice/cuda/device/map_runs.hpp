// The kernel that writes contiguous runs a pack at a time, and their heads and tails by element.
//
// Its walk counts the destination's bytes. Beside what map_elements needs, a loader has:
//   - `width`, the elements in a pack, and `unit`, the bytes of one in the destination;
//   - `packed`, which `load_packed` fetches and `write_packed` stores the results of;
//   - `packs`, how many of those a thread has in flight.
#pragma once

#include <sluice/cuda/device/map_kernels.hpp>
#include <sluice/cuda/device/run_slots.hpp>

namespace sluice::detail::gpu {

/// An operand with narrower elements than another's has shorter packs. They fill a uint4 from x.
template <u32 Bytes>
using word_of = if_else<(Bytes > 4), u64, widest_word<Bytes>>;

template <class Memory, u32 Bytes>
SLUICE_DEVICE uint4 load_pack(const char* address) {
  if constexpr (Bytes == pack_bytes) {
    return Memory::template load<uint4>(address);
  } else {
    const u64 bits = Memory::template load<word_of<Bytes>>(address);
    return {static_cast<u32>(bits), static_cast<u32>(bits >> 32U), 0, 0};
  }
}

/// Element i of a pack of elements of Size bytes, as a loader's `load` would give it.
template <class Raw, int Size>
SLUICE_DEVICE Raw element_in(const uint4& pack, int i) {
  if constexpr (Size < 4) {
    return piece_of<u32>(pack, i * Size / 4) >> (8 * (i * Size % 4));
  } else if constexpr (Size == pack_bytes) {
    return __builtin_bit_cast(Raw, pack);
  } else if constexpr (Size == sizeof(Raw)) {
    return __builtin_bit_cast(Raw, piece_of<word_of<Size>>(pack, i));
  } else {
    return piece_of<u32>(pack, i);
  }
}

/// Stores Count elements of Size bytes at once. `element(i)` gives the `outcome` of each.
template <u32 Size, u32 Count, class Element>
SLUICE_DEVICE void store_pack(char* address, Element element) {
  u64 half[2]{};
  SLUICE_UNROLL
  for (u32 i = 0; i < Count; ++i) {
    const outcome bits = element(static_cast<int>(i));
    if constexpr (Size == pack_bytes) half[1] = bits.high;
    half[i * Size / 8] |= u64{static_cast<word_of<Size>>(bits.low)} << (8 * (i * Size % 8));
  }
  if constexpr (Size * Count == pack_bytes) {
    store(address, __builtin_bit_cast(uint4, outcome{half[0], half[1]}));
  } else {
    store(address, static_cast<word_of<Size * Count>>(half[0]));
  }
}

/// Copies any element type, as bytes.
struct run_copier : word_copier<unsigned char> {
  using packed = uint4;
  static constexpr u32 width = pack_bytes;
  static constexpr u32 unit = 1;
  static constexpr u32 packs = packs_in_flight;

  template <class Memory>
  SLUICE_DEVICE static packed load_packed(const char* const* at) {
    return Memory::template load<uint4>(*at);
  }
  SLUICE_DEVICE static void write_packed(char* address, const packed& in) { store(address, in); }
};

/// Fills with any element type. Its operand is the destination, and is never read: `pattern` is
/// what every aligned pack is to hold.
struct run_filler : run_copier {
  outcome pattern;

  template <class Memory>
  [[nodiscard]] SLUICE_DEVICE raw load(const char* const* at) const {
    const auto byte = static_cast<u32>(reinterpret_cast<u64>(*at)) % pack_bytes;
    return static_cast<raw>((byte < 8 ? pattern.low : pattern.high) >> (8 * (byte % 8)));
  }
  template <class Memory>
  [[nodiscard]] SLUICE_DEVICE packed load_packed(const char* const* /*at*/) const {
    return __builtin_bit_cast(packed, pattern);
  }
};

template <class Loader>
SLUICE_DEVICE void run_map_runs(const map_job& job, const track* on, const Loader& loader) {
  using memory = typename Loader::memory;
  constexpr int out = Loader::operands;
  constexpr u32 pack = Loader::width * Loader::unit;
  constexpr u32 count = Loader::packs;
  SLUICE_KEEP_LOOP
  for (u64 first = u64{blockIdx.x} * block_threads * count + threadIdx.x; first < job.runs.slots;
       first += threads_in_grid() * count) {
    typename Loader::packed body[count]{};
    typename Loader::raw edge[count]{};
    char* body_to[count]{};
    char* edge_to[count]{};
    SLUICE_UNROLL
    for (u32 i = 0; i < count; ++i) {
      const auto run = locate_slot<out + 1>(job.runs, job.walk.rank - 1, on,
                                            static_cast<u32>(first) + i * block_threads);
      if (!run.exists) continue;
      char* const start = on[out].first + run.offset[out];
      const auto inputs_at = [&](piece_of_run<u64> piece, auto load) {
        const char* at[Loader::operands];
        SLUICE_UNROLL
        for (int k = 0; k < out; ++k) {
          const u64 along = piece.byte / Loader::unit * static_cast<u32>(on[k].stride[0]);
          at[k] = on[k].first + run.offset[k] + along;
        }
        return load(at);
      };
      const u32 head = bytes_before_pack(start, pack);
      if (const auto piece = pack_in_slot<u64>(job.runs, run.slot, head, pack); piece.exists) {
        body[i] =
            inputs_at(piece, [&](auto at) { return loader.template load_packed<memory>(at); });
        body_to[i] = start + piece.byte;
      }
      if (!job.runs.ragged) continue;
      if (const auto piece = edge_in_slot<u64>(job.runs, run.slot, head, Loader::unit, pack);
          piece.exists) {
        edge[i] = inputs_at(piece, [&](auto at) { return loader.template load<memory>(at); });
        edge_to[i] = start + piece.byte;
      }
    }
    SLUICE_UNROLL
    for (u32 i = 0; i < count; ++i) {
      if (body_to[i] != nullptr) loader.write_packed(body_to[i], body[i]);
    }
    if (!job.runs.ragged) continue;
    SLUICE_UNROLL
    for (u32 i = 0; i < count; ++i) {
      if (edge_to[i] != nullptr) loader.write(edge_to[i], edge[i]);
    }
  }
}

template <class Loader>
__global__ void __launch_bounds__(block_threads, 4)
    map_runs(const __grid_constant__ map_job job,
             const __grid_constant__ tracks<Loader::operands + 1> on, const Loader loader) {
  run_map_runs(job, on.of, loader);
}

}  // namespace sluice::detail::gpu
