// Gives a batch of values in registers to a reducer, in whichever way it takes them.
#pragma once

#include <sluice/cuda/device/global_memory.hpp>
#include <sluice/reducers/both.hpp>
#include <sluice/reducers/choose.hpp>

namespace sluice::detail::gpu {

/// `has(i)` says whether value i exists, and `index_of(i)` gives its logical index.
template <class Reducer, class Value, int Count, class Has, class IndexOf>
SLUICE_DEVICE void feed(const Reducer& reducer, typename Reducer::state& state,
                        Value (&values)[Count], Has has, IndexOf index_of) {
  if constexpr (requires { reducer.second; }) {
    decltype(Value::first) firsts[Count];
    decltype(Value::second) seconds[Count];
    SLUICE_UNROLL
    for (int i = 0; i < Count; ++i) {
      firsts[i] = values[i].first;
      seconds[i] = values[i].second;
    }
    feed(reducer.first, state.first, firsts, has, index_of);
    feed(reducer.second, state.second, seconds, has, index_of);
  } else if constexpr (lanewise<Reducer>) {
    auto all = reducer.neutral();
    SLUICE_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (has(i)) all = reducer.join(all, reducer.term(values[i]));
    }
    if constexpr (needs_index<Reducer>) {
      if (all < state.key) return;
      SLUICE_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (has(i) && reducer.term(values[i]) == all)
          state = reducer.merge(state, {all, index_of(i)});
      }
    } else {
      reducer.settle(state, all);
    }
  } else if constexpr (requires { reducer.padding(); }) {
    SLUICE_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (!has(i)) values[i] = value_traits<Value>::filled_with(reducer.padding());
    }
    reducer.accumulate(state, values);
  } else {
    SLUICE_UNROLL
    for (int i = 0; i < Count; ++i) {
      if (has(i)) reducer.add(state, values[i], index_of(i));
    }
  }
}

}  // namespace sluice::detail::gpu
