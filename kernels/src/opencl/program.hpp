// A spec's kernel, built when it is first needed and kept with its device.
#pragma once

#include "opencl/call.hpp"
#include "opencl/kernel_source.hpp"

namespace sluice::detail::ocl {

/// Refuses a spec that needs what the device lacks.
[[nodiscard]] result<void> check_supported(const call& current, const kernel_spec& spec);

[[nodiscard]] result<built_kernel*> find_kernel(const call& current, const kernel_spec& spec);

}  // namespace sluice::detail::ocl
