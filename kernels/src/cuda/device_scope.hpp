// Makes a device current for a while, and then gives the thread back the context that it had.
#pragma once

#include <cuda_runtime_api.h>

namespace sluice::detail::gpu {

/// Selecting the earlier device again would not do: cudaSetDevice creates a context, which takes
/// memory on a device that the process may never use.
class device_scope {
 public:
  device_scope() = default;
  device_scope(const device_scope&) = delete;
  device_scope& operator=(const device_scope&) = delete;
  ~device_scope();

  /// At most once.
  [[nodiscard]] cudaError_t select(int device);

 private:
  void* context_ = nullptr;  // null if the thread had none
  int (*restore_)(void* context) = nullptr;
};

}  // namespace sluice::detail::gpu
