sluice_add_test(arrays TOGETHER SOURCES half_test.cpp iteration_space_test.cpp overlap_test.cpp views_test.cpp
                LINK test_support GTest::gmock_main)
