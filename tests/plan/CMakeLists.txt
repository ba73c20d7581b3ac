file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(plan_test ${tests} fuzz/targets.cpp)
target_link_libraries(plan_test PRIVATE vacate::core PNG::PNG GTest::gtest_main)
target_compile_definitions(plan_test PRIVATE
  VACATE_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/samples"
  VACATE_PUBLIC_MAPS="${PROJECT_SOURCE_DIR}/../shared/maps")
target_compile_options(plan_test PRIVATE -Og)
gtest_discover_tests(plan_test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
