find_package(Boost CONFIG REQUIRED COMPONENTS context)

add_library(simt STATIC blocks.cpp devices.cpp fiber.cpp libraries.cpp machine.cpp memory.cpp streams.cpp)
target_include_directories(simt PUBLIC include)
target_compile_features(simt PUBLIC cxx_std_20)
target_link_libraries(simt PRIVATE Boost::context ${CMAKE_DL_LIBS})
# Generated kernels are shared objects that call back into the program.
target_link_options(simt INTERFACE -rdynamic)
sluice_own_code(simt)

# The CUDA backend, unmodified, built by the host compiler. It takes the place of sluice::cuda.
add_library(sluice_simulated_cuda STATIC ${SLUICE_CUDA_SOURCES})
set_source_files_properties(${SLUICE_CUDA_SOURCES} PROPERTIES LANGUAGE CXX)
target_include_directories(sluice_simulated_cuda PRIVATE ${PROJECT_SOURCE_DIR}/kernels/src)
target_compile_options(sluice_simulated_cuda PRIVATE -O1 -fno-strict-aliasing ${SLUICE_EXACT_ARITHMETIC})
target_link_libraries(sluice_simulated_cuda PUBLIC sluice::kernels simt)
sluice_own_code(sluice_simulated_cuda)

# It takes the place of sluice::sluice, and has no OpenCL.
add_library(sluice_simulated STATIC $<TARGET_OBJECTS:sluice_sluice> $<TARGET_OBJECTS:absent_opencl>)
target_link_libraries(sluice_simulated PUBLIC sluice_simulated_cuda)

# What the simulated backend loads in place of NVRTC.
add_library(simt_nvrtc MODULE nvrtc.cpp)
target_compile_features(simt_nvrtc PRIVATE cxx_std_20)
target_compile_definitions(simt_nvrtc PRIVATE SIMT_COMPILER="${CMAKE_CXX_COMPILER}"
                                              SIMT_INCLUDE="${CMAKE_CURRENT_SOURCE_DIR}/include")
# Like NVRTC it is not instrumented: the backend calls it through pointers of its own types.
target_compile_options(simt_nvrtc PRIVATE -fno-sanitize=all)
sluice_own_code(simt_nvrtc)
add_dependencies(sluice_simulated_cuda simt_nvrtc)

# Such a test starts with an empty kernel cache, and leaves its sources for test_nvrtc.
set(generated ${PROJECT_BINARY_DIR}/tests/generated)
add_test(NAME clear_generated COMMAND ${CMAKE_COMMAND} -E rm -rf ${generated})
set_tests_properties(clear_generated PROPERTIES FIXTURES_SETUP no_kernels)
function(simt_use_in_test name)
  set(generated ${PROJECT_BINARY_DIR}/tests/generated)
  set_tests_properties(
    ${name} PROPERTIES FIXTURES_REQUIRED no_kernels FIXTURES_SETUP sources ENVIRONMENT
    "SLUICE_NVRTC=$<TARGET_FILE:simt_nvrtc>;SLUICE_CACHE_DIR=${generated}/cache;SIMT_SOURCES=${generated}/sources")
endfunction()

sluice_add_test(simulator SOURCES simulator_test.cpp LINK simt GTest::gmock_main)
sluice_add_test(simulated_backend TOGETHER SOURCES faults_test.cpp generated_kernels_test.cpp
                runtime_rules_test.cpp LINK sluice_simulated test_support GTest::gmock_main)
simt_use_in_test(simulated_backend)

sluice_add_test(each_failure SOURCES each_failure_test.cpp LINK sluice_simulated test_support GTest::gmock_main)
simt_use_in_test(each_failure)
sluice_add_test(lifetimes SOURCES lifetimes_test.cpp LINK sluice_simulated test_support GTest::gmock_main)

add_executable(simulated_poisson ${PROJECT_SOURCE_DIR}/docs/examples/poisson.cpp)
target_link_libraries(simulated_poisson PRIVATE sluice_simulated)
sluice_test_code(simulated_poisson)
add_test(NAME simulated_poisson COMMAND simulated_poisson)
set_tests_properties(simulated_poisson PROPERTIES PASS_REGULAR_EXPRESSION "cuda: solved" FAIL_REGULAR_EXPRESSION "wrong")
simt_use_in_test(simulated_poisson)
