# Sets SLUICE_HAS_MPI.
set(SLUICE_HAS_MPI OFF)
if(NOT SLUICE_MPI)
  return()
endif()

set(MPI_CXX_SKIP_MPICXX ON) # the C++ bindings, which MPI 3 removed
if(SLUICE_MPI STREQUAL "AUTO")
  find_package(MPI QUIET COMPONENTS CXX)
else()
  find_package(MPI REQUIRED COMPONENTS CXX)
endif()
if(NOT MPI_CXX_FOUND)
  message(STATUS "Sluice: no MPI found, so there will be no sluice::mpi")
  return()
endif()
set(SLUICE_HAS_MPI ON)

# Runs a target on so many ranks of this machine, whoever the user and however few the cores. A rank
# that hangs fails the test by its time limit.
function(sluice_add_mpi_test name ranks target)
  add_test(NAME ${name} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks}
                                $<TARGET_FILE:${target}> ${ARGN})
  set(open_mpi OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_pml=ob1
               OMPI_MCA_btl=self,vader OMPI_MCA_btl_vader_single_copy_mechanism=none
               OMPI_MCA_plm=isolated OMPI_MCA_rmaps_base_oversubscribe=1
               OMPI_MCA_hwloc_base_binding_policy=none OMPI_MCA_mpi_yield_when_idle=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${open_mpi};${SLUICE_TEST_CACHES}" TIMEOUT 300)
endfunction()
