// Takes a warp through its rounds of a list_walk.
#pragma once

#include <sluice/cuda/device/locate.hpp>

#include "cuda/list_walk.hpp"

namespace sluice::detail::gpu {

SLUICE_DEVICE u32 warp_in_grid() {
  return blockIdx.x * (block_threads / warp_threads) + threadIdx.x / warp_threads;
}

SLUICE_DEVICE list_entry entry_at(const list_walk& walk, u64 number) {
  return load_object<list_entry>(walk.table + number * sizeof(list_entry));
}

SLUICE_DEVICE u64 first_round_of(const list_walk& walk, u64 number) {
  return input_memory::load<u64>(walk.table + number * sizeof(list_entry) + sizeof(char*));
}

/// The places of one thread in one round.
struct round_of_packs {
  static constexpr int count = packs_in_flight;

  char* first;
  i64 left;  // the packs from this thread's first to the end of the warp's share of the entry

  [[nodiscard]] SLUICE_DEVICE bool has(int i) const {
    return i * int{warp_threads} < static_cast<int>(math::min<i64>(left, packs_per_round));
  }
  [[nodiscard]] SLUICE_DEVICE char* at(int i) const {
    return moved(first, i * int{warp_threads * pack_bytes});
  }
};

struct round_of_loose {
  static constexpr int count = loose_in_flight;

  char* place[count];
  int left;

  SLUICE_DEVICE round_of_loose(const list_walk& walk, const list_entry& entry, u64 round,
                               u32 size) {
    const u64 first = round * loose_per_round + threadIdx.x % warp_threads;
    left = static_cast<int>(math::min<i64>(static_cast<i64>(entry.loose - first), loose_per_round));
    // Locating them all together would take more registers than a thread has.
    constexpr u32 together = 2;
    const char* axes = walk.table + (walk.entries + 1) * sizeof(list_entry);
    SLUICE_UNROLL
    for (u32 done = 0; done < count; done += together) {
      u64 number[together];
      char** own = place + done;
      SLUICE_UNROLL
      for (u32 i = 0; i < together; ++i) {
        number[i] = first + (done + i) * warp_threads;
        const u64 in_run =
            number[i] * size + (number[i] < entry.head ? 0 : entry.packs * pack_bytes);
        own[i] = moved(entry.first, entry.rank == 0 ? static_cast<i64>(in_run) : 0);
      }
      SLUICE_KEEP_LOOP
      for (u32 a = entry.first_axis; a != entry.first_axis + entry.rank; ++a) {
        const auto axis = load_object<list_axis>(axes + u64{a} * sizeof(list_axis));
        SLUICE_UNROLL
        for (u32 i = 0; i < together; ++i)
          own[i] = moved(own[i], static_cast<i64>(divide(number[i], axis.extent)) * axis.stride);
      }
    }
  }

  [[nodiscard]] SLUICE_DEVICE bool has(int i) const { return i * int{warp_threads} < left; }
  [[nodiscard]] SLUICE_DEVICE char* at(int i) const { return place[i]; }
};

/// The last entry whose rounds begin at or before this one.
SLUICE_DEVICE u32 entry_with(const list_walk& walk, u64 round) {
  u32 number = 0;
  for (auto beyond = static_cast<u32>(walk.entries); beyond - number > 1;) {
    const u32 middle = number + (beyond - number) / 2;
    const bool has_begun = first_round_of(walk, middle) <= round;
    number = has_begun ? middle : number;
    beyond = has_begun ? beyond : middle;
  }
  return number;
}

/// Calls `with_packs(places)` or `with_loose(places)` for each of the warp's rounds, and
/// `leave(number)` after the last that it has of each entry. The entry is read again for each kind
/// of round, so that it takes no registers during them.
template <class WithPacks, class WithLoose, class Leave>
SLUICE_DEVICE void for_each_round(const list_walk& walk, u32 size, WithPacks with_packs,
                                  WithLoose with_loose, Leave leave) {
  const auto begin = [&] { return warp_in_grid() * walk.rounds_per_warp; };
  if (warp_in_grid() >= walk.warps) return;
  for (u32 number = entry_with(walk, begin()); number < walk.entries; leave(number++)) {
    // The warp's rounds, counted from the entry's first.
    const auto from = [&](const list_entry& entry) {
      return math::max(begin(), entry.first_round) - entry.first_round;
    };
    const auto to = [&](const list_entry& entry) {
      return begin() + walk.rounds_per_warp - entry.first_round;
    };
    const list_entry entry = entry_at(walk, number);
    if (entry.first_round >= begin() + walk.rounds_per_warp) return;

    const u64 own = from(entry) * packs_per_round + threadIdx.x % warp_threads;
    round_of_packs packs{
        moved(entry.first, static_cast<i64>(entry.head * size + own * pack_bytes)),
        static_cast<i64>(math::min(entry.packs, to(entry) * packs_per_round) - own)};
    SLUICE_KEEP_LOOP
    for (; packs.left > 0; packs.left -= i64{packs_per_round}) {
      with_packs(packs);
      packs.first = packs.at(packs_in_flight);
    }

    SLUICE_KEEP_LOOP
    for (u64 done = 0; entry.loose != 0; ++done) {
      const list_entry again = entry_at(walk, number);
      const u64 first_loose = (again.packs + packs_per_round - 1) / packs_per_round;
      const u64 round = math::max(from(again), first_loose) + done;
      if (round >= to(again) || (round - first_loose) * loose_per_round >= again.loose) break;
      with_loose(round_of_loose(walk, again, round - first_loose, size));
    }
  }
}

}  // namespace sluice::detail::gpu
