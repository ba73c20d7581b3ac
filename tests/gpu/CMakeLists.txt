add_executable(graph_test graph_test.cpp)
target_link_libraries(graph_test PRIVATE vacate::core CUDA::cudart_static GTest::gtest_main)
gtest_discover_tests(graph_test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
