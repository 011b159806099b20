find_package(GTest CONFIG REQUIRED)
find_package(Python3 REQUIRED COMPONENTS Interpreter)

# Tests spend their time in the library, so optimising them would only slow the build.
function(sluice_test_code target)
  sluice_own_code(${target})
  target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Og>)
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/kernels/src)
endfunction()

function(sluice_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(test_${name} ${arg_SOURCES})
  target_link_libraries(test_${name} PRIVATE ${arg_LINK})
  sluice_test_code(test_${name})
  add_test(NAME ${name} COMMAND test_${name} --gtest_brief=1)
endfunction()

add_library(test_support STATIC support/cases.cpp support/expect.cpp support/layouts.cpp
                                support/reference.cpp)
target_compile_definitions(test_support PRIVATE SLUICE_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
target_link_libraries(test_support PUBLIC sluice::kernels GTest::gmock)
sluice_test_code(test_support)

add_subdirectory(dispatch)
add_subdirectory(arrays)
add_subdirectory(simt)
add_subdirectory(kernels)
add_subdirectory(conformance)
add_subdirectory(compiler)
