// Finishes a state, and stores its results.
#pragma once

#include <sluice/cuda/device/global_memory.hpp>

namespace sluice::detail::gpu {

/// Each result goes to `offset_of(k)` on its output's track.
template <class Reducer, class OffsetOf>
SLUICE_DEVICE void store_results(const reduce_job& job, const track* to, const Reducer& reducer,
                                 const typename Reducer::state& state, i64 repeats,
                                 OffsetOf offset_of) {
  constexpr int count = results_of<Reducer>;
  const auto results = reducer.finish(state, repeats);
  SLUICE_UNROLL
  for (int k = 0; k < count; ++k) {
    if constexpr (is_same<decltype(results), const outcomes<count>>) {
      if (k != 0 && job.format[k].units == 0) return;
      store_element(to[k].first + offset_of(k), results.item[k], job.format[k]);
    } else {
      store_object(to[k].first + offset_of(k), results);
    }
  }
}

/// A norm whose root can be taken from a sum that needed no scale.
template <class Reducer>
concept has_plain_root = requires(typename Reducer::real sum) { Reducer::plain_root(sum); };

template <has_plain_root Reducer>
SLUICE_DEVICE void store_plain_root(char* address, double sum) {
  store(address, to_bits(Reducer::plain_root(static_cast<typename Reducer::real>(sum))));
}

/// For results of few elements, none of them repeated, where finishing is much of the work.
template <class Reducer, class OffsetOf>
SLUICE_DEVICE void store_short_results(const reduce_job& job, const track* to,
                                       const Reducer& reducer, const typename Reducer::state& state,
                                       OffsetOf offset_of) {
  if constexpr (has_plain_root<Reducer>) {
    if (reducer.has_plain_norm(state))
      return store_plain_root<Reducer>(to->first + offset_of(0), state.sum.value());
  }
  store_results(job, to, reducer, state, 1, offset_of);
}

}  // namespace sluice::detail::gpu
