// Instantiates the kernels of every built-in reducer for one loader.
#pragma once

#include <sluice/cuda/launch_kernels.hpp>

#include "cuda/precompiled.hpp"

namespace sluice::detail::gpu {

/// It refers to both arguments.
template <class Loader>
auto launcher_with(const reduce_launch& work, const Loader& loader) {
  return [&]<class Reducer>(const Reducer& reducer) {
    if constexpr (takes_pairs<Reducer>) {
      return launch_reduce(work, pair_loader<Loader>{loader}, reducer);
    } else {
      return launch_reduce(work, loader, reducer);
    }
  };
}

/// For a floating-point or complex element.
template <class Loader>
int launch_choice(const reduce_launch& work, const reducer_recipe& recipe, Loader loader) {
  using value = typename Loader::value;
  return is_widening(recipe, false, is_complex_value<value>)
             ? with_widening_reducer<value>(recipe, launcher_with(work, loader))
             : with_exact_reducer<value>(recipe, launcher_with(work, loader));
}

}  // namespace sluice::detail::gpu
