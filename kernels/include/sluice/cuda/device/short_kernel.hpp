// The reduction kernel for many results of a few elements each, such as the columns of 3 x N. A
// thread has several results to itself, so nothing is merged, and one set of divisions locates them
// all.
#pragma once

#include <sluice/cuda/device/reduce_kernels.hpp>

namespace sluice::detail::gpu {

/// Axis 0 is the only reduced one. The walk's outputs are work items, whose elements are results.
template <class Loader, class Reducer>
SLUICE_DEVICE void run_reduce_short(const reduce_job& job, const track* on, const Loader& loader,
                                    const Reducer& reducer) {
  constexpr int results = short_results(in_flight<Loader>);
  constexpr int logical = Loader::operands;
  const track* to = on + logical + 1;
  const auto length = static_cast<int>(job.walk.items);
  SLUICE_KEEP_LOOP
  for (u64 number = thread_in_grid(); number < job.walk.outputs; number += threads_in_grid()) {
    auto item = locate_output<logical + 1 + results_of<Reducer>>(job.walk, on, number);
    typename Reducer::state states[results];
    SLUICE_UNROLL
    for (auto& state : states) state = reducer.identity();

    cursor<Loader> batch_start(on, item);
    SLUICE_KEEP_LOOP
    for (int done = 0; done < length; done += short_batch) {
      typename Loader::raw element[results][short_batch]{};
      cursor<Loader> start = batch_start;
      SLUICE_UNROLL
      for (int r = 0; r < results; ++r) {
        start.read(
            element[r], length - done, [&](int i) { return on[i].stride[0]; },
            [&](const char* const* at) { return loader.template load<input_memory>(at); });
        // In place of a result that it lacks, a thread reads its last again.
        if (r + 1 < item.elements) start.move([&](int i) { return on[i].step; });
      }
      batch_start.move([&](int i) { return short_batch * on[i].stride[0]; });

      SLUICE_UNROLL
      for (int r = 0; r < results; ++r) {
        typename Loader::value batch[short_batch];
        SLUICE_UNROLL
        for (int j = 0; j < short_batch; ++j) batch[j] = loader.widen(element[r][j]);
        feed(
            reducer, states[r], batch, [&](int j) { return j < length - done; },
            evenly_spaced<short_batch>(job.first_index + done * on[logical].stride[0],
                                       on[logical].stride[0]));
      }
    }

    if constexpr (has_plain_root<Reducer>) {
      bool all_plain = true;
      SLUICE_UNROLL
      for (const auto& state : states) all_plain &= reducer.needs_only_root(state);
      if (all_plain) {
        char* address = to->first + item.offset[logical + 1];
        SLUICE_UNROLL
        for (int r = 0; r < results; ++r) {
          if (r < item.elements) store_plain_root(reducer, address, states[r].sum[0].value());
          address = moved(address, to->step);
        }
        continue;
      }
    }
    SLUICE_KEEP_LOOP
    for (int r = 0; r < item.elements; ++r) {
      store_short_results(job, to, reducer, take_first(states),
                          [&](int k) { return item.offset[logical + 1 + k] + r * to[k].step; });
    }
  }
}

template <class Loader, class Reducer>
__global__ void __launch_bounds__(
    block_threads, (resident_blocks<Loader, Reducer, short_results(in_flight<Loader>)>))
    reduce_short(const __grid_constant__ reduce_job job,
                 const __grid_constant__ reduce_tracks<Loader, Reducer> on, const Loader loader,
                 const Reducer reducer) {
  run_reduce_short(job, on.of, loader, reducer);
}

}  // namespace sluice::detail::gpu
