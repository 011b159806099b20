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

/// With OfIntegers, the loader's values were integers.
template <bool OfIntegers = false, class Loader>
int launch_choice(const reduce_launch& work, const reducer_request& request, Loader loader) {
  return with_reducer<typename Loader::value, OfIntegers>(request.choice, request.params,
                                                          launcher_with(work, loader));
}

}  // namespace sluice::detail::gpu
