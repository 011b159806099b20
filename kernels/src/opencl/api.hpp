// The Khronos C++ bindings, for OpenCL 1.2 and without exceptions, as namespace `khronos`.
#pragma once

#define CL_HPP_TARGET_OPENCL_VERSION 120
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
// They are inline functions. Under their own name, the linker could swap in those of an application
// that has them throw.
#define cl sluice_khronos
#include <CL/opencl.hpp>
#undef cl

namespace sluice::detail::ocl {
namespace khronos = sluice_khronos;
}
