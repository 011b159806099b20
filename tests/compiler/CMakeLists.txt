if(NOT SLUICE_HAS_CUDA)
  return()
endif()

add_library(sm_90_ptx OBJECT ${PROJECT_SOURCE_DIR}/kernels/src/cuda/norm_real.cu)
set_target_properties(sm_90_ptx PROPERTIES CUDA_PTX_COMPILATION ON CUDA_ARCHITECTURES 90-virtual
                                           CUDA_COMPILER_LAUNCHER "" EXPORT_COMPILE_COMMANDS OFF)
target_include_directories(sm_90_ptx PRIVATE $<TARGET_PROPERTY:sluice_cuda_kernels,INCLUDE_DIRECTORIES>)

add_test(NAME kernel_report
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_kernels.py
                 --ptxas ${CUDAToolkit_BIN_DIR}/ptxas --ptx $<TARGET_OBJECTS:sm_90_ptx>
                 --library $<TARGET_FILE:sluice_cuda>)
