// Merges the states of all of a launch's threads, in an order that depends on the grid's size
// alone.
#pragma once

#include <sluice/cuda/device/global_memory.hpp>
#include <sluice/cuda/device/walks.hpp>

namespace sluice::detail::gpu {

/// Lane 0 gets the merge of the first `width` lanes' states. The whole warp must call this.
template <class Reducer, class State>
SLUICE_DEVICE State merge_warp(const Reducer& reducer, State state, u32 width) {
  SLUICE_KEEP_LOOP
  for (u32 distance = width / 2; distance > 0; distance /= 2) {
    auto words = __builtin_bit_cast(words_of<State>, state);
    SLUICE_UNROLL
    for (u32& word : words.word) word = __shfl_down_sync(0xffffffffU, word, distance);
    state = reducer.merge(state, __builtin_bit_cast(State, words));
  }
  return state;
}

/// Thread 0 gets the merge of the block's states. A barrier must separate two calls.
template <class Reducer, class State>
SLUICE_DEVICE State merge_block(const Reducer& reducer, State state) {
  constexpr u32 warps = block_threads / warp_threads;
  __shared__ State of_warp[warps];
  state = merge_warp(reducer, state, warp_threads);
  if (threadIdx.x % warp_threads == 0) of_warp[threadIdx.x / warp_threads] = state;
  __syncthreads();
  if (threadIdx.x >= warp_threads) return state;
  return merge_warp(reducer, of_warp[threadIdx.x % warps], warps);
}

/// Publishes thread 0's state, and tells every thread whether this block was the last to do so.
template <class State>
SLUICE_DEVICE bool arrive_last(const meeting_place& place, const State& state) {
  __shared__ bool is_last;
  if (threadIdx.x == 0) {
    store_object(place.partials + u64{blockIdx.x} * meeting_place::state_bytes, state);
    __threadfence();  // release: the partial is visible before the arrival is
    is_last = atomicInc(place.arrivals, gridDim.x - 1) == gridDim.x - 1;  // and wraps to zero
    __threadfence();  // acquire: the barrier extends it to the rest of the block
  }
  __syncthreads();
  return is_last;
}

/// Stores the merge of every thread's state in `place.result`.
template <class Reducer, class State>
SLUICE_DEVICE void merge_grid(const Reducer& reducer, State state, const meeting_place& place) {
  static_assert(sizeof(State) <= meeting_place::state_bytes);
  state = merge_block(reducer, state);
  if (gridDim.x > 1) {
    if (!arrive_last(place, state)) return;
    state = reducer.identity();
    SLUICE_KEEP_LOOP
    for (u64 block = threadIdx.x; block < gridDim.x; block += block_threads) {
      state = reducer.merge(
          state, load_object<State>(place.partials + block * meeting_place::state_bytes));
    }
    state = merge_block(reducer, state);
  }
  if (threadIdx.x == 0) store_object(place.result, state);
}

}  // namespace sluice::detail::gpu
