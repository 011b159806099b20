add_test(NAME gpu_bundle_script COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/check_run.py
                                        ${PROJECT_SOURCE_DIR}/bench)
