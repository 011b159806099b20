// For .cu files. A launch is a plain function call, so the simulator builds them unchanged. Each
// returns a cudaError_t.
#pragma once

#include <cuda_runtime.h>

#include <sluice/cuda/launch.hpp>
// The kernels need the runtime's declarations first.
#include <sluice/cuda/device/map_kernels.hpp>
#include <sluice/cuda/device/narrow_kernel.hpp>
#include <sluice/cuda/device/short_kernel.hpp>

namespace sluice::detail::gpu {

template <class... Parameters, class... Args>
int launch(void (*kernel)(Parameters...), launch_site site, const Args&... args) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(site.blocks);
  config.blockDim = dim3(block_threads);
  // A user's file may be compiled so that a null stream means another one than in the library.
  config.stream = site.stream != nullptr ? site.stream : cudaStreamLegacy;
  return cudaLaunchKernelEx(&config, kernel, args...);
}

template <class Tracks>
Tracks tracks_from(const track* first, u64 count) {
  Tracks all{};
  for (u64 i = 0; i != count; ++i) all.of[i] = first[i];
  return all;
}

/// Instantiates up to five kernels. shapes.cpp asks only for those that exist.
template <class Loader, class Reducer>
int launch_reduce(const reduce_launch& work, const Loader& loader, const Reducer& reducer) {
  const auto on = tracks_from<reduce_tracks<Loader, Reducer>>(work.on, work.track_count);
  const auto run = [&](auto* kernel, const auto& with) {
    return launch(kernel, work.site, work.job, on, with, reducer);
  };
  if (work.kernel == reduce_kernel::runs) return run(reduce_runs<Loader, Reducer>, loader);
  if constexpr (!heavy<Reducer> && Loader::neighbours != 0) {
    using wide = neighbour_loader<Loader>;
    if (work.kernel == reduce_kernel::neighbours)
      return run(reduce_strided<wide, Reducer>, wide{loader});
  }
  if constexpr (!heavy<Reducer>) {
    if (work.kernel == reduce_kernel::narrow) return run(reduce_narrow<Loader, Reducer>, loader);
  }
  if (work.kernel == reduce_kernel::short_results)
    return run(reduce_short<Loader, Reducer>, loader);
  if (work.kernel != reduce_kernel::strided) return cudaErrorInvalidValue;
  return run(reduce_strided<Loader, Reducer>, loader);
}

template <class Loader>
int launch_map(const map_launch& work, const Loader& loader) {
  constexpr int count = Loader::operands + 1;
  return launch(map_elements<Loader>, work.site, work.job,
                tracks_from<tracks<count>>(work.on, count), loader);
}

}  // namespace sluice::detail::gpu
