#pragma once

#include "cuda/launch_kernel.hpp"
// The kernels need the runtime's declarations first.
#include <sluice/cuda/device/reduce_kernels.hpp>
#include <sluice/reducers/norm.hpp>

namespace sluice::detail::gpu {

/// Instantiates twelve kernels: six reducers, on runs and on any strides.
template <class Loader>
int launch_norm(const norm_launch& job, const Loader& loader) {
  return with_norm_reducer<typename Loader::value>(job.p, [&](auto reducer) {
    using chosen = decltype(reducer);
    const reduce_walk& walk = job.walk;
    return walk.by_runs ? launch(reduce_runs<Loader, chosen>, job.site, walk.runs, loader, reducer,
                                 job.place)
                        : launch(reduce_strided<Loader, chosen>, job.site, walk.first, walk.strided,
                                 loader, reducer, job.place);
  });
}

}  // namespace sluice::detail::gpu
