// The machine's devices, and Sluice's own queue on each.
#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <map>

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
  struct registry {
    std::mutex mutex;
    std::map<cl_device_id, khronos::CommandQueue> queues;
  };
  static auto& all = *new registry;  // never destroyed: the driver may be gone at exit
  const std::scoped_lock lock(all.mutex);
  if (const auto found = all.queues.find(device.id); found != all.queues.end())
    return opencl{found->second()};
  cl_platform_id platform = nullptr;
  cl_int status = clGetDeviceInfo(device.id, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                                  static_cast<void*>(&platform), nullptr);
  khronos::CommandQueue queue;
  if (status == CL_SUCCESS) {
    const khronos::Device handle(device.id, true);
    const std::array<cl_context_properties, 3> properties{
        CL_CONTEXT_PLATFORM, reinterpret_cast<cl_context_properties>(platform), 0};
    const khronos::Context context(handle, properties.data(), nullptr, nullptr, &status);
    if (status == CL_SUCCESS) queue = khronos::CommandQueue(context, handle, 0, &status);
  }
  return ocl::check_status(operation, status, "making a queue", device.name).map([&] {
    return opencl{(all.queues[device.id] = queue)()};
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

}  // namespace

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

result<std::vector<opencl_device>> opencl_devices() { return list_devices("opencl_devices"); }

result<opencl> opencl_space(const opencl_device& device) {
  return own_space("opencl_space", device);
}

result<opencl> opencl_space() { return ocl::default_space("opencl_space"); }

}  // namespace sluice
