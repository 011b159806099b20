#include "cuda/device_scope.hpp"

#include <atomic>
#include <map>
#include <mutex>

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

/// The context that the runtime uses on a device. It is retained once, and kept. The driver numbers
/// its errors as the runtime does.
cudaError_t find_primary_context(int device, void*& context) {
  static constinit std::atomic<int (*)(int*, int)> get_device;
  static constinit std::atomic<int (*)(void**, int)> retain;
  static std::mutex mutex;
  static auto& known = *new std::map<int, void*>;  // never destroyed: arrays may outlive main
  const std::scoped_lock lock(mutex);
  if (const auto found = known.find(device); found != known.end()) {
    context = found->second;
    return cudaSuccess;
  }
  int handle = 0;
  cudaError_t status = find_in_driver("cuDeviceGet", get_device);
  if (status == cudaSuccess) status = find_in_driver("cuDevicePrimaryCtxRetain", retain);
  if (status == cudaSuccess) status = static_cast<cudaError_t>(get_device.load()(&handle, device));
  if (status == cudaSuccess) status = static_cast<cudaError_t>(retain.load()(&context, handle));
  if (status == cudaSuccess) known[device] = context;
  return status;
}

}  // namespace

/// cudaSetDevice is not used, because the runtime may go on with that device once the thread is
/// without a context again.
cudaError_t device_scope::select(int device) {
  static constinit std::atomic<int (*)(void**)> get_context;
  static constinit std::atomic<int (*)(void*)> set_context;
  void* wanted = nullptr;
  cudaError_t status = find_primary_context(device, wanted);
  if (status == cudaSuccess) status = find_in_driver("cuCtxGetCurrent", get_context);
  if (status == cudaSuccess) status = find_in_driver("cuCtxSetCurrent", set_context);
  if (status == cudaSuccess) status = static_cast<cudaError_t>(get_context.load()(&context_));
  if (status != cudaSuccess) return status;
  restore_ = set_context;
  return static_cast<cudaError_t>(restore_(wanted));
}

/// Like every clean-up, it is tried twice.
device_scope::~device_scope() {
  if (restore_ != nullptr && restore_(context_) != 0) restore_(context_);
}

}  // namespace sluice::detail::gpu
