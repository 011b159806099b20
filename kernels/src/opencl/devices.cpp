// The machine's devices, and Sluice's own queue on each.
#include <pthread.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <map>

#include "host_state.hpp"
#include "opencl/device.hpp"

namespace sluice {
namespace {

using namespace detail;
namespace khronos = ocl::khronos;

result<std::vector<opencl_device>> list_devices(std::string_view operation) {
  static std::mutex mutex;  // not every platform survives being started by two threads at once
  const std::scoped_lock lock(mutex);
  std::vector<khronos::Platform> platforms;
  khronos::Platform::get(&platforms);
  std::vector<opencl_device> all;
  for (const khronos::Platform& platform : platforms) {
    std::vector<khronos::Device> handles;
    platform.getDevices(CL_DEVICE_TYPE_ALL, &handles);
    for (const khronos::Device& handle : handles) all.push_back(ocl::describe(handle));
  }
  if (!all.empty()) return all;
  return fail(
      errc::unavailable, operation,
      {platforms.empty() ? "there is no opencl platform" : "no opencl platform has a device",
       "; install a driver, or use sluice::cpu where sluice::available<sluice::opencl>() "
       "is false"});
}

result<opencl> own_space(std::string_view operation, const opencl_device& device) {
  // No handle may be used after its last reference is released, even if others depend on it.
  struct own_queue {
    khronos::Context context;
    khronos::CommandQueue queue;
  };
  struct registry {
    std::mutex mutex;
    std::map<cl_device_id, own_queue> queues;
  };
  static auto& all = *new registry;  // never destroyed: the driver may be gone at exit
  const std::scoped_lock lock(all.mutex);
  if (const auto found = all.queues.find(device.id); found != all.queues.end())
    return opencl{found->second.queue()};
  cl_platform_id platform = nullptr;
  cl_int status = clGetDeviceInfo(device.id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                                  static_cast<void*>(&platform), nullptr);
  own_queue made;
  if (status == CL_SUCCESS) {
    const khronos::Device handle(device.id, true);
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
    made.context = khronos::Context(handle, properties.data(), nullptr, nullptr, &status);
    if (status == CL_SUCCESS) made.queue = khronos::CommandQueue(made.context, handle, 0, &status);
  }
  return ocl::check_status(operation, status, "making a queue", device.name).map([&] {
    return opencl{(all.queues[device.id] = made).queue()};
  });
}

/// The one that SLUICE_OPENCL_DEVICE numbers, else the first GPU, else the first.
result<opencl_device> default_among(std::string_view operation,
                                    const std::vector<opencl_device>& all) {
  const char* setting = std::getenv("SLUICE_OPENCL_DEVICE");
  const std::string_view text = setting != nullptr ? setting : "";
  if (text.empty()) {
    const auto gpu = std::ranges::find_if(all, &opencl_device::is_gpu);
    return gpu != all.end() ? *gpu : all.front();
  }
  std::size_t number = 0;
  const auto [end, status] = std::from_chars(text.begin(), text.end(), number);
  if (status == std::errc{} && end == text.end() && number < all.size()) return all[number];
  return fail(errc::unavailable, operation,
              {"SLUICE_OPENCL_DEVICE is \"", text, "\", and this machine has ", all.size(),
               " opencl devices; set it to a position in sluice::opencl_devices(), from 0"});
}

template <class Work>
auto in_this_process(std::string_view operation, Work work) {
  return shielded(operation, [&] {
    return ocl::check_process(operation).and_then([&] { return work(operation); });
  });
}

}  // namespace

result<void> detail::ocl::check_process(std::string_view operation) noexcept {
  static bool is_forked = false;
  [[maybe_unused]] static const int watches =
      pthread_atfork(nullptr, nullptr, [] { is_forked = true; });
  if (!is_forked) return {};
  return fail(errc::unavailable, operation,
              {"this process was forked from one that had used opencl; fork before the first use, "
               "start the child with exec, or use sluice::cpu"});
}

result<opencl> detail::ocl::default_space(std::string_view operation) {
  static std::mutex mutex;
  static opencl chosen;
  const std::scoped_lock lock(mutex);
  if (chosen.queue != nullptr) return chosen;
  return list_devices(operation)
      .and_then([&](const auto& all) { return default_among(operation, all); })
      .and_then([&](const opencl_device& device) { return own_space(operation, device); })
      .map([](const opencl& space) { return chosen = space; });
}

result<std::vector<opencl_device>> opencl_devices() {
  return in_this_process("opencl_devices", list_devices);
}

result<opencl> opencl_space(const opencl_device& device) {
  return in_this_process("opencl_space",
                         [&](std::string_view operation) { return own_space(operation, device); });
}

result<opencl> opencl_space() { return in_this_process("opencl_space", ocl::default_space); }

}  // namespace sluice
