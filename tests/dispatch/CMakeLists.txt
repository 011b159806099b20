set(cases ${PROJECT_SOURCE_DIR}/tests/data/dispatch.txt)
set(generator ${CMAKE_CURRENT_SOURCE_DIR}/generate_julia_test.py)
add_custom_command(OUTPUT julia_test.cpp DEPENDS ${cases} ${generator}
                   COMMAND Python3::Interpreter ${generator} ${cases} julia_test.cpp)

set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/julia_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# These link the dispatch library alone.
sluice_add_test(dispatch TOGETHER SOURCES julia_test.cpp ambiguities_test.cpp registry_test.cpp visit_test.cpp LINK sluice::dispatch GTest::gmock_main)
