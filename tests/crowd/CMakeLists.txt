# The tests in back_ends/ name no library, so that they also link with the kernels' host build.
file(GLOB on_back_ends CONFIGURE_DEPENDS back_ends/*.cpp)
add_library(vacate_crowd_suite OBJECT ${on_back_ends})
target_include_directories(vacate_crowd_suite PUBLIC . ../plan)
target_link_libraries(vacate_crowd_suite PUBLIC vacate_harness)
target_compile_options(vacate_crowd_suite PRIVATE -Og)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(crowd_test ${tests})
target_compile_options(crowd_test PRIVATE -Og)
target_link_libraries(crowd_test PRIVATE vacate_crowd_suite vacate_harness vacate::core)
vacate_own_runtime(crowd_test)
gtest_discover_tests(crowd_test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

# The library's posteriors, for cli/test_inference.py to set beside pgmpy's.
add_executable(print_posteriors print_posteriors.cpp)
target_link_libraries(print_posteriors PRIVATE vacate::core)
