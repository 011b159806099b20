// Listing the OpenCL devices, and choosing one.
#pragma once

#include <cstdint>
#include <sluice/arrays/spaces.hpp>
#include <sluice/result.hpp>
#include <string>
#include <vector>

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): OpenCL's name
struct _cl_device_id;

namespace sluice {

/// What a device reports of itself.
struct opencl_device {
  _cl_device_id* id = nullptr;  ///< a cl_device_id
  std::string name;
  std::string platform;
  bool is_gpu = false;
  bool is_cpu = false;
  bool has_fp64 = false;
  bool keeps_subnormals = false;  ///< in float
  std::uint64_t memory_bytes = 0;
  std::uint64_t largest_allocation = 0;
};

/// Every device of every platform. If there is none, the error says why.
[[nodiscard]] result<std::vector<opencl_device>> opencl_devices();

/// The space of Sluice's own queue on that device, which lasts as long as the process.
[[nodiscard]] result<opencl> opencl_space(const opencl_device& device);

/// The same for the default device: the space that `opencl{}` stands for.
[[nodiscard]] result<opencl> opencl_space();

}  // namespace sluice
