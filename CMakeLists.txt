cmake_minimum_required(VERSION 3.22)
project(
  sluice
  VERSION 0.1.0
  DESCRIPTION "Reductions on arrays and views, at memory speed"
  LANGUAGES CXX)

set(SLUICE_CUDA AUTO CACHE STRING "Build the CUDA backend: ON, OFF, or AUTO if nvcc is found")
set_property(CACHE SLUICE_CUDA PROPERTY STRINGS AUTO ON OFF)
set(SLUICE_OPENCL AUTO CACHE STRING "Build the OpenCL backend: ON, OFF, or AUTO if its headers are found")
set_property(CACHE SLUICE_OPENCL PROPERTY STRINGS AUTO ON OFF)
set(SLUICE_MPI AUTO CACHE STRING "Build sluice::mpi: ON, OFF, or AUTO if MPI is found")
set_property(CACHE SLUICE_MPI PROPERTY STRINGS AUTO ON OFF)
option(SLUICE_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(SLUICE_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(SLUICE_BENCH "Build the benchmarks" OFF)
option(SLUICE_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(SLUICE_FETCH "Download a library that is missing" ON)
option(SLUICE_WERROR "Make warnings in Sluice's own code errors" OFF)
set(SLUICE_SANITIZE "" CACHE STRING "Sanitizers to build with, as a value of -fsanitize")
if(DEFINED BUILD_TESTING AND NOT BUILD_TESTING)
  set(SLUICE_TESTS OFF)
  set(SLUICE_EXAMPLES OFF)
  set(SLUICE_BENCH OFF)
endif()

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_EXTENSIONS OFF)

include(GNUInstallDirs)
include(.cmake/cuda.cmake)
include(.cmake/dependencies.cmake)
include(.cmake/mpi.cmake)
include(.cmake/opencl.cmake)
include(.cmake/sanitizers.cmake)
include(.cmake/targets.cmake)

add_subdirectory(dispatch)
add_subdirectory(arrays)
add_subdirectory(kernels)
if(SLUICE_INSTALL)
  include(.cmake/install.cmake)
endif()

# Tests and examples keep the kernels that they build here, and not in the user's own caches.
set(SLUICE_TEST_CACHES SLUICE_CACHE_DIR=${PROJECT_BINARY_DIR}/kernel_cache
                       POCL_CACHE_DIR=${PROJECT_BINARY_DIR}/pocl_cache)
if(SLUICE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(SLUICE_EXAMPLES)
  add_subdirectory(docs/examples)
endif()
if(SLUICE_BENCH)
  add_subdirectory(bench)
endif()
