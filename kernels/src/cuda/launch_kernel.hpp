// For the .cu files. A launch is a plain function call, so the simulator builds them unchanged.
#pragma once

#include <cuda_runtime.h>

#include "cuda/launch.hpp"

namespace sluice::detail::gpu {

template <class... Parameters, class... Args>
int launch(void (*kernel)(Parameters...), launch_site site, const Args&... args) {
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(site.blocks);
  config.blockDim = dim3(block_threads);
  config.stream = site.stream;
  return cudaLaunchKernelEx(&config, kernel, args...);
}

}  // namespace sluice::detail::gpu
