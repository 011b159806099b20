// Errors and the controls in simt.hpp.
#include "machine.hpp"

#include <utility>

namespace simt {
namespace {
thread_local cudaError_t last_error = cudaSuccess;
}

detail::machine& detail::the_machine() {
  static auto* const instance = [] {
    auto* made = new machine;  // never destroyed, like a real context
    for (int device = 0; device != devices; ++device) {
      made->default_streams.at(static_cast<std::size_t>(device)).device = device;
    }
    return made;
  }();
  return *instance;
}

cudaError_t detail::contextless_call(const std::function<cudaError_t()>& body,
                                     std::source_location caller) {
  machine& m = the_machine();
  const std::scoped_lock lock(m.mutex);
  ++m.counted.calls;
  const bool planted = --m.calls_until_failure == 0;
  if (planted) m.failed_call = caller.function_name();
  const cudaError_t status = m.is_unloaded ? cudaErrorCudartUnloading
                             : planted     ? m.planted_error
                                           : body();
  if (status != cudaSuccess && status != cudaErrorNotReady) last_error = status;
  return status;
}

int detail::driver_call(const std::function<cudaError_t()>& body, std::source_location caller) {
  const cudaError_t of_runtime = last_error;
  const cudaError_t status = contextless_call(body, caller);
  last_error = of_runtime;
  return status;
}

void detail::raise_fault(cudaError_t error, const std::string& text) {
  machine& m = the_machine();
  if (m.fault != cudaSuccess) return;
  m.fault = error;
  m.fault_text = text;
}

using detail::the_machine;

counters take_counters() {
  const std::scoped_lock lock(the_machine().mutex);
  return std::exchange(the_machine().counted, {});
}

std::int64_t live_allocations() {
  const std::scoped_lock lock(the_machine().mutex);
  return static_cast<std::int64_t>(the_machine().allocations.size());
}

std::int64_t live_resources() {
  const std::scoped_lock lock(the_machine().mutex);
  return std::ssize(the_machine().allocations) + the_machine().handles;
}

void seed(std::uint64_t value) {
  const std::scoped_lock lock(the_machine().mutex);
  the_machine().random.seed(value);
}

void fail_call(std::int64_t n, cudaError_t error) {
  const std::scoped_lock lock(the_machine().mutex);
  the_machine().calls_until_failure = n;
  the_machine().planted_error = error;
  if (n != 0) the_machine().failed_call.clear();
}

std::string failed_call() {
  const std::scoped_lock lock(the_machine().mutex);
  return the_machine().failed_call;
}

void unload() {
  const std::scoped_lock lock(the_machine().mutex);
  the_machine().is_unloaded = true;
}

std::string take_fault() {
  const std::scoped_lock lock(the_machine().mutex);
  the_machine().fault = last_error = cudaSuccess;
  return std::exchange(the_machine().fault_text, {});
}

}  // namespace simt

const char* cudaGetErrorString(cudaError_t error) {
  const simt::detail::machine& m = simt::the_machine();
  if (error != cudaSuccess && error == m.fault) return m.fault_text.c_str();
  return error == cudaErrorMemoryAllocation ? "out of memory" : "simulated error";
}

cudaError_t cudaGetLastError() { return std::exchange(simt::last_error, cudaSuccess); }
