if(NOT SLUICE_HAS_OPENCL)
  sluice_skip_test(opencl "the OpenCL backend was not built")
  return()
endif()

sluice_add_test(opencl_balance SOURCES balance_test.cpp LINK sluice::sluice test_support GTest::gmock_main)

# Where the backend is built, a missing device fails these tests.
sluice_add_test(opencl_interop SOURCES interop_test.cpp
                LINK sluice::sluice test_support OpenCL::OpenCL GTest::gmock_main)
set_tests_properties(opencl_interop PROPERTIES ENVIRONMENT "${SLUICE_TEST_CACHES}")

find_program(SLUICE_OCLGRIND oclgrind)
if(NOT SLUICE_OCLGRIND)
  sluice_skip_test(opencl_races "oclgrind is not installed")
  return()
endif()
add_executable(test_opencl_shapes shapes_test.cpp)
target_link_libraries(test_opencl_shapes PRIVATE sluice::sluice test_support GTest::gmock_main)
sluice_test_code(test_opencl_shapes)
set(under_oclgrind ${SLUICE_OCLGRIND} --data-races --uniform-writes --check-api
                   $<TARGET_FILE:test_opencl_shapes> --gtest_brief=1)
add_test(NAME opencl_races COMMAND ${under_oclgrind})
add_test(NAME opencl_planted_race COMMAND ${under_oclgrind} --gtest_filter=*WholeRowsAndColumns/0)
# Oclgrind reports on standard error, and leaves the exit status alone.
set_tests_properties(opencl_races PROPERTIES ENVIRONMENT SLUICE_CACHE_BYTES=0
                     FAIL_REGULAR_EXPRESSION "data race;Kernel: ;Oclgrind -;OCLGRIND")
set_tests_properties(opencl_planted_race PROPERTIES ENVIRONMENT "SLUICE_CACHE_BYTES=0;PLANT_A_RACE=1"
                     PASS_REGULAR_EXPRESSION "data race")
