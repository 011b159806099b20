// The kernels that take the norms of a list of arrays, and that scale one.
#pragma once

#include <sluice/cuda/device/feed.hpp>
#include <sluice/cuda/device/loaders.hpp>
#include <sluice/cuda/device/teams.hpp>
#include <sluice/reducers/clip.hpp>

#include "cuda/list_walk.hpp"

namespace sluice::detail::gpu {

SLUICE_DEVICE list_entry entry_at(const list_walk& walk, u64 number) {
  return load_object<list_entry>(walk.table + number * sizeof(list_entry));
}

SLUICE_DEVICE u64 first_round_of(const list_walk& walk, u64 number) {
  return input_memory::load<u64>(walk.table + number * sizeof(list_entry) + sizeof(char*));
}

/// The addresses of one thread in one round. Those that it does not have are null.
template <int Count>
struct round_places {
  char* at[Count];
};

SLUICE_DEVICE round_places<packs_in_flight> places_of_packs(const list_entry& entry, u64 round,
                                                            u32 size) {
  round_places<packs_in_flight> places;
  SLUICE_UNROLL
  for (u32 i = 0; i < packs_in_flight; ++i) {
    const u64 pack = round * packs_per_round + i * warp_threads + threadIdx.x % warp_threads;
    places.at[i] =
        pack < entry.packs ? entry.first + entry.head * size + pack * pack_bytes : nullptr;
  }
  return places;
}

SLUICE_DEVICE round_places<loose_in_flight> places_of_loose(const list_walk& walk,
                                                            const list_entry& entry, u64 round,
                                                            u32 size) {
  const u64 first = round * loose_per_round + threadIdx.x % warp_threads;
  u64 number[loose_in_flight];
  i64 offset[loose_in_flight];
  SLUICE_UNROLL
  for (u32 i = 0; i < loose_in_flight; ++i) {
    number[i] = math::min(first + i * warp_threads, entry.loose);
    const u64 in_run = number[i] * size + (number[i] < entry.head ? 0 : entry.packs * pack_bytes);
    offset[i] = entry.rank == 0 ? static_cast<i64>(in_run) : 0;
  }
  const char* axes = walk.table + (walk.entries + 1) * sizeof(list_entry);
  SLUICE_KEEP_LOOP
  for (u32 a = 0; a < entry.rank; ++a) {
    const auto axis = load_object<list_axis>(axes + u64{entry.first_axis + a} * sizeof(list_axis));
    SLUICE_UNROLL
    for (u32 i = 0; i < loose_in_flight; ++i)
      offset[i] += static_cast<i64>(divide(number[i], axis.extent)) * axis.stride;
  }
  round_places<loose_in_flight> places;
  SLUICE_UNROLL
  for (u32 i = 0; i < loose_in_flight; ++i)
    places.at[i] = first + i * warp_threads < entry.loose ? entry.first + offset[i] : nullptr;
  return places;
}

/// Calls `with_packs(places)` or `with_loose(places)` for each of the warp's rounds, and
/// `leave(number)` after the last that it has of each entry.
template <class WithPacks, class WithLoose, class Leave>
SLUICE_DEVICE void for_each_round(const list_walk& walk, u32 size, WithPacks with_packs,
                                  WithLoose with_loose, Leave leave) {
  u64 round = thread_in_grid() / warp_threads * walk.rounds_per_warp;
  const u64 end = math::min(round + walk.rounds_per_warp, first_round_of(walk, walk.entries));
  u64 number = 0;
  for (u64 beyond = walk.entries; beyond - number > 1;) {
    const u64 middle = (number + beyond) / 2;
    const bool has_begun = first_round_of(walk, middle) <= round;
    number = has_begun ? middle : number;
    beyond = has_begun ? beyond : middle;
  }
  for (; round < end; leave(number++)) {
    const list_entry entry = entry_at(walk, number);
    const u64 last = math::min(end, first_round_of(walk, number + 1));
    const u64 first_loose =
        entry.first_round + (entry.packs + packs_per_round - 1) / packs_per_round;
    SLUICE_KEEP_LOOP
    for (; round < math::min(last, first_loose); ++round)
      with_packs(places_of_packs(entry, round - entry.first_round, size));
    SLUICE_KEEP_LOOP
    for (; round < last; ++round)
      with_loose(places_of_loose(walk, entry, round - first_loose, size));
  }
}

/// The second launch: a warp merges the states of an entry, or the one block those of all.
template <class Reducer>
SLUICE_DEVICE void merge_list(const list_job& job, const Reducer& reducer) {
  using state = typename Reducer::state;
  const u32 lanes = job.of_each ? warp_threads : block_threads;
  const teamwork work{lanes, block_threads / lanes, 0, 0, 1, 0};
  const u64 results = job.of_each ? job.walk.entries : 1;
  for (u64 number = thread_in_grid() / lanes; number < results;
       number += threads_in_grid() / lanes) {
    const list_entry entry = entry_at(job.walk, number);
    const u64 first = entry.first_round / job.walk.rounds_per_warp;
    const u64 last = job.of_each
                         ? (first_round_of(job.walk, number + 1) - 1) / job.walk.rounds_per_warp
                         : job.walk.warps - 1;
    state all = reducer.identity();
    SLUICE_KEEP_LOOP
    for (u64 warp = first + lane_in(work); warp <= last; warp += lanes)
      all = reducer.merge(all, load_object<state>(job.partials + (warp + number) * sizeof(state)));
    all = merge_team(reducer, all, work);
    if (lane_in(work) != 0) continue;
    const bool has_elements = !job.of_each || entry.packs + entry.loose != 0;
    store_element(job.output + entry.position * job.output_stride,
                  reducer.finish(all, has_elements ? 1 : 0).item[0], job.format);
  }
}

/// Reducers that arithmetic limits are given no packs.
template <class Loader, class Reducer>
__global__ void __launch_bounds__(block_threads, (heavy<Reducer> ? 2 : 4))
    reduce_list(const __grid_constant__ list_job job, const Loader loader, const Reducer reducer) {
  if (job.merges) return merge_list(job, reducer);
  constexpr int per_round = Loader::per_round;
  const u64 warp = thread_in_grid() / warp_threads;
  const auto no_index = [](int) { return i64{0}; };
  auto state = reducer.identity();

  const auto with_packs = [&]([[maybe_unused]] const round_places<packs_in_flight>& places) {
    if constexpr (!heavy<Reducer>) {
      uint4 pack[packs_in_flight]{};
      SLUICE_UNROLL
      for (int i = 0; i < packs_in_flight; ++i) {
        if (places.at[i] != nullptr) pack[i] = input_memory::load<uint4>(places.at[i]);
      }
      SLUICE_KEEP_LOOP
      for (int round = 0; round < loader.rounds(); ++round) {
        typename Loader::value batch[packs_in_flight * per_round];
        SLUICE_UNROLL
        for (int i = 0; i < packs_in_flight * per_round; ++i)
          batch[i] = loader.unpack(pack + i / per_round, round, i % per_round);
        feed(
            reducer, state, batch, [&](int i) { return places.at[i / per_round] != nullptr; },
            no_index);
      }
    }
  };
  const auto with_loose = [&](const round_places<loose_in_flight>& places) {
    const auto has = [&](int i) { return places.at[i] != nullptr; };
    typename Loader::raw element[loose_in_flight]{};
    typename Loader::value batch[loose_in_flight];
    SLUICE_UNROLL
    for (int i = 0; i < loose_in_flight; ++i) {
      if (has(i)) element[i] = loader.template load<input_memory>(places.at + i);
    }
    SLUICE_UNROLL
    for (int i = 0; i < loose_in_flight; ++i) batch[i] = loader.widen(element[i]);
    feed(reducer, state, batch, has, no_index);
  };
  // Both the warp's number and the entry's only ever rise, so no two pairs have one sum.
  const auto hand_over = [&](u64 entry) {
    const teamwork work{warp_threads, block_threads / warp_threads, 0, 0, 1, 0};
    state = merge_team(reducer, state, work);
    if (lane_in(work) == 0) store_object(job.partials + (warp + entry) * sizeof state, state);
    state = reducer.identity();
  };
  for_each_round(job.walk, loader.size(), with_packs, with_loose, [&](u64 entry) {
    if (job.of_each) hand_over(entry);
  });
  if (!job.of_each && warp < job.walk.warps) hand_over(0);
}

/// Word holds one real element, which Loader widens.
template <class Word, class Loader>
__global__ void __launch_bounds__(block_threads)
    clip_list(const __grid_constant__ clip_job job, const narrowing half) {
  using real = typename Loader::value;
  const double total = job.pending_total == nullptr ? job.total
                       : job.is_pending_single      ? input_memory::load<float>(job.pending_total)
                                                    : input_memory::load<double>(job.pending_total);
  if (!needs_clipping(job.limit, total)) return;
  const clip_factors<real> by(job.limit, total);

  // Each place holds a Unit of one or more words.
  const auto scale = [&]<class Unit, int Count>(const round_places<Count>& places, Unit) {
    struct words {
      Word of[sizeof(Unit) / sizeof(Word)];  // NOLINT(bugprone-sizeof-expression): may be one
    };
    Unit unit[Count]{};
    SLUICE_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (places.at[i] != nullptr) unit[i] = coherent_memory::load<Unit>(places.at[i]);
    }
    SLUICE_UNROLL
    for (int i = 0; i < Count; ++i) {
      auto own = __builtin_bit_cast(words, unit[i]);
      SLUICE_UNROLL
      for (Word& word : own.of) {
        const real x = Loader::widen(word) * by.first * by.second;
        if constexpr (is_word<Word>) {
          word = static_cast<Word>(outcome_of(x, half).item[0].low);
        } else {
          word = x;
        }
      }
      if (places.at[i] != nullptr) store(places.at[i], __builtin_bit_cast(Unit, own));
    }
  };
  for_each_round(
      job.walk, sizeof(Word), [&](const auto& places) { scale(places, uint4{}); },
      [&](const auto& places) { scale(places, Word{}); }, [](u64) {});
}

/// A template, so that the header defines no symbol.
template <class Piece>
__global__ void __launch_bounds__(block_threads) write_table(const __grid_constant__ Piece piece) {
  for (u32 i = threadIdx.x; i < piece.count; i += block_threads)
    store(piece.destination + i * sizeof(u64), piece.word[i]);
}

}  // namespace sluice::detail::gpu
