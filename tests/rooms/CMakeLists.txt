file(GLOB oracle CONFIGURE_DEPENDS oracle/*.cpp)
add_library(vacate_oracle STATIC ${oracle})
target_include_directories(vacate_oracle PUBLIC . ${PROJECT_SOURCE_DIR}/include)

# The suite names no library, so that it links with vacate::core or with the kernels' host build.
file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
add_library(vacate_rooms_suite OBJECT ${harness} ${tests})
target_link_libraries(vacate_rooms_suite PUBLIC vacate_oracle GTest::gtest_main)
# Optimised assertions take longer to compile than they save.
set_source_files_properties(${tests} PROPERTIES COMPILE_OPTIONS -Og)

add_executable(rooms_test)
target_link_libraries(rooms_test PRIVATE vacate_rooms_suite vacate::core)
gtest_discover_tests(rooms_test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
