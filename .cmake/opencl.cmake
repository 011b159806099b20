# Sets SLUICE_HAS_OPENCL.
set(SLUICE_HAS_OPENCL OFF)
if(NOT SLUICE_OPENCL)
  return()
endif()

find_package(OpenCL QUIET)
find_path(SLUICE_OPENCL_BINDINGS CL/opencl.hpp HINTS ${OpenCL_INCLUDE_DIRS})
if(OpenCL_FOUND AND SLUICE_OPENCL_BINDINGS)
  set(SLUICE_HAS_OPENCL ON)
elseif(SLUICE_OPENCL STREQUAL "AUTO")
  message(STATUS "Sluice: no OpenCL loader or C++ bindings found, so sluice::opencl will be unavailable")
else()
  message(FATAL_ERROR "SLUICE_OPENCL=ON needs the ICD loader and CL/opencl.hpp. "
                      "On Debian they are in ocl-icd-opencl-dev and opencl-clhpp-headers.")
endif()
