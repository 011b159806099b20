#include "cuda/device_scope.hpp"

#include <atomic>

namespace sluice::detail::gpu {
namespace {

/// The driver's functions come through the runtime, so that nothing links to the driver.
template <class Function>
cudaError_t find_in_driver(const char* name, std::atomic<Function*>& kept) {
  if (kept != nullptr) return cudaSuccess;
  void* found = nullptr;
#if CUDART_VERSION >= 12050
  const cudaError_t status =
      cudaGetDriverEntryPointByVersion(name, &found, 12000, cudaEnableDefault, nullptr);
#else
  const cudaError_t status = cudaGetDriverEntryPoint(name, &found, cudaEnableDefault, nullptr);
#endif
  if (status != cudaSuccess) return status;
  kept = reinterpret_cast<Function*>(found);
  return found != nullptr ? cudaSuccess : cudaErrorInsufficientDriver;
}

}  // namespace

cudaError_t device_scope::select(int device) {
  static constinit std::atomic<int (*)(void**)> get_context;
  static constinit std::atomic<int (*)(void*)> set_context;
  cudaError_t status = find_in_driver("cuCtxGetCurrent", get_context);
  if (status == cudaSuccess) status = find_in_driver("cuCtxSetCurrent", set_context);
  // The driver numbers its errors as the runtime does.
  if (status == cudaSuccess) status = static_cast<cudaError_t>(get_context.load()(&context_));
  if (status != cudaSuccess) return status;
  restore_ = set_context;
  return cudaSetDevice(device);
}

/// Like every clean-up, it is tried twice.
device_scope::~device_scope() {
  if (restore_ != nullptr && restore_(context_) != 0) restore_(context_);
}

}  // namespace sluice::detail::gpu
