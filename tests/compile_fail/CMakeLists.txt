set(here ${CMAKE_CURRENT_SOURCE_DIR})
foreach(compiler ${compilers})
  cmake_path(GET compiler FILENAME name)
  add_test(NAME errors_${name} COMMAND_EXPAND_LISTS
           COMMAND Python3::Interpreter ${here}/check_errors.py ${here}/cases.cpp ${compiler}
                   "${include_flags}" -I${PROJECT_SOURCE_DIR}/tests)
  add_test(NAME two_files_${name} COMMAND_EXPAND_LISTS
           COMMAND sh ${here}/check_link.sh ${here}/two_files.cpp ${compiler} "${include_flags}")
endforeach()

# The forms that do compile are held to the warnings and to clang-tidy like any other code.
add_library(compile_fail_controls OBJECT cases.cpp two_files.cpp)
target_link_libraries(compile_fail_controls PRIVATE sluice::sluice)
sluice_test_code(compile_fail_controls)
set_target_properties(compile_fail_controls PROPERTIES UNITY_BUILD OFF)
