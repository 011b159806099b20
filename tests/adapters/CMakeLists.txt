# Each adapter is tested against the real library. ./dev puts those that Debian lacks in build/.
set(extras ${PROJECT_SOURCE_DIR}/build/extras/include)
set(everything sluice::sluice test_support GTest::gmock_main)

sluice_add_test(adapters TOGETHER SOURCES dlpack_test.cpp eigen_test.cpp std_test.cpp LINK ${everything} Eigen3::Eigen)

set(eigen_5 ${PROJECT_SOURCE_DIR}/build/eigen-5/include/eigen3)
if(EXISTS ${eigen_5})
  sluice_add_test(eigen_5 SOURCES eigen_test.cpp LINK ${everything})
  target_include_directories(test_eigen_5 SYSTEM PRIVATE ${eigen_5})
else()
  sluice_skip_test(eigen_5 "Eigen 5 is not in ${eigen_5}")
endif()

if(EXISTS ${extras}/dlpack/dlpack.h)
  sluice_add_test(dlpack_versioned SOURCES dlpack_test.cpp LINK ${everything})
  target_include_directories(test_dlpack_versioned SYSTEM PRIVATE ${extras})
  target_compile_definitions(test_dlpack_versioned PRIVATE EXPECT_VERSIONED)
else()
  sluice_skip_test(dlpack_versioned "DLPack 1.x is not in ${extras}")
endif()

function(add_mdspan_test name include_directory header namespace array)
  sluice_add_test(${name} SOURCES mdspan_test.cpp LINK sluice::arrays)
  target_include_directories(test_${name} SYSTEM PRIVATE ${include_directory})
  target_compile_definitions(test_${name} PRIVATE MDSPAN_HEADER="${header}"
                                                  MDSPAN_NAMESPACE=${namespace} MDSPAN_ARRAY=${array})
endfunction()

if(EXISTS ${extras}/experimental/mdspan)
  add_mdspan_test(mdspan_kokkos ${extras} experimental/mdspan std::experimental std::array)
else()
  sluice_skip_test(mdspan_kokkos "Kokkos's mdspan is not in ${extras}")
endif()

if(SLUICE_HAS_CUDA)
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS APPEND /cccl OUTPUT_VARIABLE cccl)
  add_mdspan_test(mdspan_cuda "${cccl};${CUDAToolkit_INCLUDE_DIRS}" cuda/std/mdspan cuda::std cuda::std::array)
  sluice_add_test(cuda_consumer SOURCES cuda_consumer_test.cu LINK ${everything})
else()
  sluice_skip_test(cuda_consumer "there is no CUDA Toolkit")
endif()

# g++ 12 has no <mdspan>, so the standard one is libc++'s, with the few sources that a view needs.
find_path(SLUICE_LIBCXX mdspan PATHS /usr/lib/llvm-19/include/c++/v1 NO_DEFAULT_PATH)
if(SLUICE_CLANG AND SLUICE_LIBCXX)
  set(sources tests/adapters/mdspan_test.cpp arrays/src/checks.cpp arrays/src/layout.cpp
              arrays/src/overlap.cpp dispatch/src/error.cpp)
  list(TRANSFORM sources PREPEND ${PROJECT_SOURCE_DIR}/)
  add_test(NAME mdspan_std COMMAND_EXPAND_LISTS
           COMMAND sh -c [["$@" -o mdspan_std && ./mdspan_std]] sh ${SLUICE_CLANG} -std=c++23 -stdlib=libc++
                   "${include_flags}" "-DMDSPAN_HEADER=<mdspan>" -DMDSPAN_NAMESPACE=std -DMDSPAN_ARRAY=std::array ${sources})
else()
  sluice_skip_test(mdspan_std "it needs clang++-19 and libc++")
endif()
