// Devices and their contexts.
#include <string_view>

#include "machine.hpp"

namespace simt {
namespace detail {
namespace {

void make_current(int device) {
  context = device;
  the_machine().has_context.at(static_cast<std::size_t>(device)) = true;
}

/// A context's handle is the address of its device's flag.
int get_context(void** handle) {
  return driver_call([&] {
    *handle = context ? &the_machine().has_context.at(static_cast<std::size_t>(*context)) : nullptr;
    return cudaSuccess;
  });
}

int set_context(void* handle) {
  return driver_call([&] {
    context.reset();
    if (handle != nullptr)
      context = static_cast<int>(static_cast<bool*>(handle) - the_machine().has_context.data());
    return cudaSuccess;
  });
}

int get_device(int* handle, int ordinal) {
  return driver_call([&] {
    *handle = ordinal;
    return ordinal >= 0 && ordinal < devices ? cudaSuccess : cudaErrorInvalidDevice;
  });
}

int retain_primary_context(void** handle, int device) {
  return driver_call([&] {
    *handle = &(the_machine().has_context.at(static_cast<std::size_t>(device)) = true);
    return cudaSuccess;
  });
}

}  // namespace

cudaError_t runtime_call(const std::function<cudaError_t()>& body, std::source_location caller) {
  return contextless_call(
      [&] {
        make_current(current_device());
        return body();
      },
      caller);
}

}  // namespace detail

bool has_context(int device) {
  const std::scoped_lock lock(detail::the_machine().mutex);
  return detail::the_machine().has_context.at(static_cast<std::size_t>(device));
}

int device_of_context() { return detail::context.value_or(-1); }

}  // namespace simt

using namespace simt::detail;

cudaError_t cudaGetDeviceCount(int* count) {
  return contextless_call([&] {
    *count = simt::devices;
    return cudaSuccess;
  });
}

cudaError_t cudaGetDevice(int* device) {
  return contextless_call([&] {
    *device = current_device();
    return cudaSuccess;
  });
}

cudaError_t cudaSetDevice(int device) {
  return contextless_call([&] {
    if (device < 0 || device >= simt::devices) return cudaErrorInvalidDevice;
    make_current(chosen_device = device);
    return cudaSuccess;
  });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int /*device*/) {
  return contextless_call([&] {
    *value = attribute == cudaDevAttrMultiProcessorCount      ? simt::multiprocessors
             : attribute == cudaDevAttrComputeCapabilityMajor ? 9
             : attribute == cudaDevAttrMemoryPoolsSupported
                 ? static_cast<int>(the_machine().has_pools)
                 : 0;
    return cudaSuccess;
  });
}

cudaError_t cudaGetDriverEntryPointByVersion(const char* name, void** function,
                                             unsigned /*version*/, unsigned long long /*flags*/,
                                             void* /*outcome*/) {
  return contextless_call([&] {
    const std::string_view wanted = name;
    *function = wanted == "cuCtxGetCurrent"   ? reinterpret_cast<void*>(get_context)
                : wanted == "cuCtxSetCurrent" ? reinterpret_cast<void*>(set_context)
                : wanted == "cuDeviceGet"     ? reinterpret_cast<void*>(get_device)
                : wanted == "cuDevicePrimaryCtxRetain"
                    ? reinterpret_cast<void*>(retain_primary_context)
                    : nullptr;
    return cudaSuccess;
  });
}
