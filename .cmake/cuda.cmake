# Sets SLUICE_HAS_CUDA, and enables the language if it is true.
set(SLUICE_HAS_CUDA OFF)
if(NOT SLUICE_CUDA)
  return()
endif()

if(NOT CMAKE_CUDA_COMPILER)
  find_program(
    SLUICE_NVCC NAMES $ENV{CUDACXX} nvcc
    PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda
    PATH_SUFFIXES bin)
  if(NOT SLUICE_NVCC AND SLUICE_CUDA STREQUAL "AUTO")
    message(STATUS "Sluice: no nvcc found, so sluice::cuda will be unavailable")
    return()
  endif()
  set(CMAKE_CUDA_COMPILER "${SLUICE_NVCC}" CACHE FILEPATH "CUDA compiler")
endif()

execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --version OUTPUT_VARIABLE sluice_nvcc_banner)
if(NOT sluice_nvcc_banner MATCHES "release ([0-9]+)" OR CMAKE_MATCH_1 LESS 12)
  if(SLUICE_CUDA STREQUAL "AUTO")
    message(STATUS "Sluice: nvcc is older than 12, so sluice::cuda will be unavailable")
    return()
  endif()
  message(FATAL_ERROR "SLUICE_CUDA=ON needs nvcc 12 or later. Set CMAKE_CUDA_COMPILER to one.")
endif()

include(${CMAKE_CURRENT_LIST_DIR}/cuda_architectures.cmake)
if(DEFINED CMAKE_CUDA_ARCHITECTURES OR DEFINED ENV{CUDAARCHS})
  enable_language(CUDA)
elseif(PROJECT_IS_TOP_LEVEL)
  sluice_default_architectures(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_COMPILER})
  enable_language(CUDA)
else()
  # This caches nvcc's own default, which a parent that enables CUDA later must find unchanged.
  enable_language(CUDA)
  set(SLUICE_NVCC_DEFAULT "${CMAKE_CUDA_ARCHITECTURES}" CACHE INTERNAL "")
endif()
if(DEFINED SLUICE_NVCC_DEFAULT AND CMAKE_CUDA_ARCHITECTURES STREQUAL SLUICE_NVCC_DEFAULT)
  sluice_default_architectures(CMAKE_CUDA_ARCHITECTURES ${CMAKE_CUDA_COMPILER})
endif()
if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION) # CMake before 3.25.2 does not know that nvcc has it
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  list(APPEND CMAKE_CUDA_COMPILE_FEATURES cuda_std_20)
endif()
set(CMAKE_CUDA_STANDARD 20)
find_package(CUDAToolkit REQUIRED)
set(SLUICE_HAS_CUDA ON)
