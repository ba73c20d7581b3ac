add_executable(graph_test graph_test.cpp)
target_link_libraries(graph_test PRIVATE vacate::core vacate::cudart GTest::gtest_main)
vacate_own_runtime(graph_test)
gtest_discover_tests(graph_test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
