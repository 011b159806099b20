// The simulator's stand-in for CUDA C++ and its launch.
#pragma once

#include <simt_device.h>

#include <functional>
#include <tuple>

namespace simt::detail {
cudaError_t launch(const cudaLaunchConfig_t& config, std::function<void()> thread_body);
}

// NOLINTBEGIN(readability-identifier-naming): CUDA's name
template <class... Parameters, class... Args>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Args&&... args) {
  static_assert((sizeof(Parameters) + ... + 0) <= 4096, "a kernel takes at most 4 KiB");
  return simt::detail::launch(
      *config, [kernel, held = std::tuple<Parameters...>(args...)] { std::apply(kernel, held); });
}
// NOLINTEND(readability-identifier-naming)
