find_package(Boost CONFIG REQUIRED COMPONENTS context)

add_library(simt STATIC blocks.cpp machine.cpp memory.cpp streams.cpp)
target_include_directories(simt PUBLIC include)
target_compile_features(simt PUBLIC cxx_std_20)
target_link_libraries(simt PRIVATE Boost::context)
sluice_own_code(simt)

# The CUDA backend, unmodified, built by the host compiler. It takes the place of sluice::cuda.
add_library(sluice_simulated_cuda STATIC ${SLUICE_CUDA_SOURCES})
set_source_files_properties(${SLUICE_CUDA_SOURCES} PROPERTIES LANGUAGE CXX)
target_include_directories(sluice_simulated_cuda PRIVATE ${PROJECT_SOURCE_DIR}/kernels/src)
target_compile_options(sluice_simulated_cuda PRIVATE -O1 -fno-strict-aliasing ${SLUICE_EXACT_ARITHMETIC})
target_link_libraries(sluice_simulated_cuda PUBLIC sluice::kernels simt)
sluice_own_code(sluice_simulated_cuda)

sluice_add_test(simulator SOURCES simulator_test.cpp LINK simt GTest::gmock_main)
sluice_add_test(simulated_backend SOURCES costs_test.cpp faults_test.cpp
                LINK sluice_simulated_cuda test_support GTest::gmock_main)
