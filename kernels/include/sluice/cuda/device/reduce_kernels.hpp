// The two kernels of a whole-array reduction. Each is one launch: with one block it needs no
// workspace, and with several the last to finish merges the others' states.
#pragma once

#include <sluice/cuda/device/fetch_runs.hpp>
#include <sluice/cuda/device/loaders.hpp>
#include <sluice/cuda/device/merge_grid.hpp>

namespace sluice::detail::gpu {

/// Four blocks to a multiprocessor leave each thread 64 registers. Reducers that take logarithms
/// are limited by arithmetic, and do better with more registers than with more threads.
template <class Reducer>
inline constexpr int resident_blocks = requires { typename Reducer::log_type; } ? 2 : 4;

template <class Reducer, class Value = typename Reducer::value_type>
SLUICE_DEVICE Value padding_of(const Reducer& reducer) {
  return value_traits<Value>::filled_with(reducer.padding());
}

/// Accumulates those of some single elements that were loaded.
template <class Loader, class Reducer, int Count>
SLUICE_DEVICE void accumulate_elements(const Loader& loader, const Reducer& reducer,
                                       typename Reducer::state& state,
                                       const typename Loader::raw (&element)[Count],
                                       const bool (&loaded)[Count]) {
  typename Loader::value batch[Count];
  SLUICE_UNROLL
  for (int i = 0; i < Count; ++i)
    batch[i] = loaded[i] ? loader.widen(element[i]) : padding_of(reducer);
  reducer.accumulate(state, batch);
}

template <class Loader, class Reducer>
__global__ void __launch_bounds__(block_threads, resident_blocks<Reducer>)
    reduce_runs(const __grid_constant__ run_walk walk, const Loader loader, const Reducer reducer,
                const meeting_place place) {
  auto state = reducer.identity();
  // A run too short for any pack still has a tile, for its edges.
  const u64 end = math::max<u64>(walk.slots, 1);
  for (u64 tile = u64{blockIdx.x} * tile_slots; tile < end; tile += u64{gridDim.x} * tile_slots) {
    fetched<Loader> in{};
    if (walk.rank == 0) {
      fetch_single_run(in, walk, loader, tile);
    } else {
      fetch_runs(in, walk, loader, static_cast<u32>(tile));
    }
    bool any_edge = false;
    SLUICE_UNROLL
    for (const bool has_edge : in.has_edge) any_edge |= has_edge;
    if (any_edge) accumulate_elements(loader, reducer, state, in.edge, in.has_edge);

    SLUICE_KEEP_LOOP
    for (int round = 0; round < loader.rounds(); ++round) {
      typename Loader::value batch[packs_in_flight * Loader::per_round];
      SLUICE_UNROLL
      for (int i = 0; i < packs_in_flight * Loader::per_round; ++i) {
        const int pack = i / Loader::per_round;
        batch[i] = in.has_pack[pack] ? loader.unpack(in.pack[pack], round, i % Loader::per_round)
                                     : padding_of(reducer);
      }
      reducer.accumulate(state, batch);
    }
  }
  merge_grid(reducer, state, place);
}

template <class Loader, class Reducer>
__global__ void __launch_bounds__(block_threads, resident_blocks<Reducer>)
    reduce_strided(const char* first, const __grid_constant__ strided_walk<1> walk,
                   const Loader loader, const Reducer reducer, const meeting_place place) {
  constexpr int count = scalars_in_flight(sizeof(typename Loader::raw));
  auto state = reducer.identity();
  for (u64 number = thread_in_grid(); number < walk.items; number += threads_in_grid()) {
    const work_item<1> item = locate(walk, number);
    typename Loader::raw element[count]{};
    bool loaded[count];
    SLUICE_UNROLL
    for (int j = 0; j < count; ++j) {
      loaded[j] = static_cast<u64>(j) * walk.spacing < item.room;
      if (loaded[j]) element[j] = loader.load(first + item.offset[0] + j * walk.step[0]);
    }
    accumulate_elements(loader, reducer, state, element, loaded);
  }
  merge_grid(reducer, state, place);
}

}  // namespace sluice::detail::gpu
