find_package(hwy 1.0 CONFIG REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)

# The reducers depend on each operation being rounded as written.
set(exact_arithmetic -fno-fast-math -ffp-contract=off -fno-math-errno)

# The operations, the planner and the CPU backend.
set(vector_sources float_kernels.cpp integer_kernels.cpp norm_kernels.cpp pack.cpp quotient.cpp
                   step_kernels.cpp)
list(TRANSFORM vector_sources PREPEND src/cpu/)
# These count on the compiler's vectoriser, and read elements as the words and pairs that they are.
set_source_files_properties(${vector_sources} PROPERTIES COMPILE_OPTIONS
                            "$<$<NOT:$<CONFIG:Debug>>:-O3>;-fno-strict-aliasing;-fno-trapping-math")
include(${PROJECT_SOURCE_DIR}/.cmake/embed.cmake)
file(GLOB device_headers CONFIGURE_DEPENDS include/sluice/cuda/device/*.hpp include/sluice/reducers/*.hpp)
sluice_embed(gpu ${device_headers} include/sluice/expressions/element_math.hpp
             include/sluice/expressions/functions.hpp ../arrays/include/sluice/arrays/half_bits.hpp)
sluice_add_library(
  kernels ${vector_sources} src/checks.cpp src/formula.cpp src/list_checks.cpp
  src/partial_state.cpp src/plan.cpp src/reduce_plan.cpp src/reduction.cpp
  src/cpu/direct.cpp src/cpu/evaluator.cpp src/cpu/list.cpp src/cpu/map.cpp src/cpu/map_formula.cpp src/cpu/memory.cpp
  src/cpu/reduce.cpp src/cpu/schedule.cpp src/cpu/tile_reducer.cpp src/generator/disk_cache.cpp
  src/generator/generator.cpp
  # Explaining a CUDA call and compiling its source need neither a device nor the toolkit's headers.
  src/cuda/explain.cpp src/cuda/kernel_source.cpp src/cuda/nvrtc.cpp src/cuda/reducer_list.cpp
  src/cuda/shapes.cpp src/cuda/walk_builder.cpp src/cuda/write_shape.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/embedded_gpu.cpp)
if(SLUICE_HAS_CUDA)
  set_source_files_properties(
    src/cuda/nvrtc.cpp PROPERTIES COMPILE_DEFINITIONS
    "SLUICE_NVRTC_NAME=\"libnvrtc.so.${CUDAToolkit_VERSION_MAJOR}\";SLUICE_NVRTC_FOLDER=\"${CUDAToolkit_LIBRARY_DIR}/\"")
endif()
target_include_directories(sluice_kernels PUBLIC include PRIVATE src)
target_link_libraries(sluice_kernels PUBLIC sluice::arrays PRIVATE hwy::hwy OpenMP::OpenMP_CXX
                      ${CMAKE_DL_LIBS})
target_compile_options(sluice_kernels PRIVATE ${exact_arithmetic})
# Left out: two sets that add nothing here, and those whose vectors have no size known when compiling.
target_compile_definitions(
  sluice_kernels
  PRIVATE "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128|HWY_RVV)")

# The simulator in tests/simt builds these same files with the host compiler.
set(cuda_host_sources call.cpp generated_kernel.cpp list.cpp map.cpp memory.cpp reduce.cpp staging.cpp
                      workspace.cpp)
set(cuda_device_sources list_kernels.cu map_elements.cu reduce_bfloat16.cu reduce_complex.cu
                        reduce_double.cu reduce_float.cu reduce_float16.cu reduce_integer.cu)
list(TRANSFORM cuda_host_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/src/cuda/)
list(TRANSFORM cuda_device_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/src/cuda/)
set(SLUICE_CUDA_SOURCES ${cuda_host_sources} ${cuda_device_sources} PARENT_SCOPE)
set(SLUICE_EXACT_ARITHMETIC ${exact_arithmetic} PARENT_SCOPE)

if(SLUICE_HAS_CUDA)
  # Kernels see only header-free code, so they link nothing that would bring in host options.
  add_library(sluice_cuda_kernels OBJECT ${cuda_device_sources})
  set_target_properties(sluice_cuda_kernels PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_include_directories(sluice_cuda_kernels PRIVATE include src ../arrays/include)
  sluice_own_code(sluice_cuda_kernels)

  sluice_add_library(cuda ${cuda_host_sources} $<TARGET_OBJECTS:sluice_cuda_kernels>)
  target_link_libraries(sluice_cuda PRIVATE CUDA::cudart_static)
else()
  sluice_add_library(cuda src/cuda/absent.cpp)
endif()
target_include_directories(sluice_cuda PRIVATE src)
target_link_libraries(sluice_cuda PUBLIC sluice::kernels)
target_compile_options(sluice_cuda PRIVATE ${exact_arithmetic})

if(SLUICE_HAS_OPENCL)
  file(GLOB_RECURSE opencl_c CONFIGURE_DEPENDS src/opencl/cl/*)
  sluice_embed(ocl ${opencl_c})
  set(opencl_sources call.cpp device.cpp devices.cpp dialect.cpp kernel_source.cpp launch.cpp list.cpp
                     map.cpp memory.cpp program.cpp program_text.cpp reduce.cpp reducer_list.cpp
                     shapes.cpp workspace.cpp)
  list(TRANSFORM opencl_sources PREPEND src/opencl/)
  sluice_add_library(opencl ${opencl_sources} ${CMAKE_CURRENT_BINARY_DIR}/embedded_ocl.cpp)
  target_include_directories(sluice_opencl SYSTEM PRIVATE ${SLUICE_OPENCL_BINDINGS})
  target_link_libraries(sluice_opencl PRIVATE OpenCL::OpenCL)
  # A job's fields are named where they are set, and the others are zero.
  target_compile_options(sluice_opencl PRIVATE -Wno-missing-field-initializers)
else()
  sluice_add_library(opencl src/opencl/absent.cpp)
endif()
target_include_directories(sluice_opencl PRIVATE src)
target_link_libraries(sluice_opencl PUBLIC sluice::kernels)

# What needs every backend.
sluice_add_library(sluice src/any_view.cpp src/lists.cpp)
target_include_directories(sluice_sluice PRIVATE src)
target_link_libraries(sluice_sluice PUBLIC sluice::cuda sluice::opencl sluice::kernels)

if(SLUICE_HAS_MPI)
  sluice_add_library(mpi src/mpi/exchange.cpp)
  target_link_libraries(sluice_mpi PUBLIC sluice::sluice MPI::MPI_CXX)
endif()
