# The folders mirror src/. Tests in a folder back_ends/ run on every back end, and also link with the
# kernels' host build in cuda/.
include(GoogleTest)

file(GLOB oracle CONFIGURE_DEPENDS rooms/oracle/*.cpp)
add_library(vacate_oracle STATIC ${oracle})
target_include_directories(vacate_oracle PUBLIC rooms ${PROJECT_SOURCE_DIR}/include)

# vacate_suite(NAME GLOB...): objects that name no library of vacate's.
function(vacate_suite name)
  file(GLOB files CONFIGURE_DEPENDS ${ARGN})
  add_library(${name} OBJECT ${files})
  target_include_directories(${name} PRIVATE crowd plan)
  target_link_libraries(${name} PUBLIC vacate_oracle vacate_internal GTest::gmock GTest::gtest_main)
  # Optimised assertions take longer to compile than they save.
  target_compile_options(${name} PRIVATE -Og)
endfunction()

# vacate_test(NAME SUITE...)
function(vacate_test name)
  add_executable(${name})
  target_link_libraries(${name} PRIVATE ${ARGN} vacate_harness)
  vacate_own_runtime(${name})
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
endfunction()

vacate_suite(vacate_harness rooms/harness/*.cpp)
target_compile_options(vacate_harness PRIVATE -O2)
vacate_suite(vacate_rooms_suite rules/back_ends/*.cpp rooms/back_ends/*.cpp evaluate/back_ends/*.cpp
             learn/back_ends/*.cpp)
vacate_suite(vacate_crowd_suite crowd/back_ends/*.cpp)
vacate_suite(vacate_plan_suite base/*.cpp plan/*.cpp plan/fuzz/targets.cpp rooms/*.cpp)
target_compile_definitions(vacate_plan_suite PRIVATE
  VACATE_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/plan/samples"
  VACATE_PUBLIC_MAPS="${PROJECT_SOURCE_DIR}/../shared/maps")
vacate_suite(vacate_draw_suite draw/*.cpp)
vacate_suite(vacate_study_suite crowd/*_test.cpp evaluate/*.cpp study/*.cpp)

vacate_test(rooms_test vacate_rooms_suite)
vacate_test(crowd_test vacate_crowd_suite)
vacate_test(other_test vacate_plan_suite vacate_draw_suite vacate_study_suite)

# The library's posteriors, for cli/test_inference.py to set beside pgmpy's.
add_executable(print_posteriors crowd/print_posteriors.cpp)
target_link_libraries(print_posteriors PRIVATE vacate::core)

if(VACATE_TORCH)
  file(GLOB files CONFIGURE_DEPENDS learn/*.cpp run/*.cpp)
  add_executable(learn_tests ${files})
  target_include_directories(learn_tests PRIVATE learn)
  target_link_libraries(learn_tests PRIVATE vacate::torch vacate_internal GTest::gmock_main)
  target_compile_options(learn_tests PRIVATE -O0)
  vacate_own_runtime(learn_tests)
  # Two processes rather than one per test, because each one loads LibTorch.
  add_test(NAME learn COMMAND learn_tests --gtest_filter=-*Gpu*)
  add_test(NAME learn.gpu COMMAND learn_tests --gtest_filter=*Gpu*)
  set_tests_properties(learn.gpu PROPERTIES SKIP_REGULAR_EXPRESSION "no GPU")
endif()
if(vacate_has_cuda)
  add_subdirectory(cuda)
  add_subdirectory(gpu)
endif()
