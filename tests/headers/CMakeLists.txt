# Every installed header compiles alone. Those for device code see the simulator's runtime.
set(flags "${include_flags}" -I${PROJECT_SOURCE_DIR}/tests/simt/include)
get_target_property(eigen Eigen3::Eigen INTERFACE_INCLUDE_DIRECTORIES)
foreach(folder ${eigen} ${MPI_CXX_INCLUDE_DIRS})
  list(APPEND flags -isystem${folder})
endforeach()
set(left_out "")
if(NOT SLUICE_HAS_MPI)
  list(APPEND left_out --without=mpi)
endif()
if(SLUICE_HAS_CUDA)
  list(APPEND left_out --nvcc=${CMAKE_CUDA_COMPILER})
endif()
add_test(NAME headers_alone COMMAND_EXPAND_LISTS
         COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_alone.py ${left_out} --
                 ${PROJECT_SOURCE_DIR} ${CMAKE_CXX_COMPILER} "${flags}")
set_tests_properties(headers_alone PROPERTIES LABELS lint)
