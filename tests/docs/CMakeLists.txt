add_executable(support_table support_table.cpp)
target_link_libraries(support_table PRIVATE sluice::sluice)
sluice_test_code(support_table)

function(add_docs_test check)
  add_test(NAME docs_${check} COMMAND_EXPAND_LISTS
           COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_docs.py ${PROJECT_SOURCE_DIR} ${check}
                   ${ARGN} "${include_flags}")
endfunction()

add_docs_test(links)
add_docs_test(snippets ${CMAKE_CXX_COMPILER})
add_docs_test(support $<TARGET_FILE:support_table>)
if(SLUICE_CLANG)
  add_docs_test(names ${SLUICE_CLANG})
endif()
