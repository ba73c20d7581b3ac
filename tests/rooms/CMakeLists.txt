file(GLOB oracle CONFIGURE_DEPENDS oracle/*.cpp)
add_library(vacate_oracle STATIC ${oracle})
target_include_directories(vacate_oracle PUBLIC . ${PROJECT_SOURCE_DIR}/include)

# Harness and suite name no library, so that they link with vacate::core or with the kernels' host
# build.
file(GLOB harness CONFIGURE_DEPENDS harness/*.cpp)
add_library(vacate_harness OBJECT ${harness})
target_link_libraries(vacate_harness PUBLIC vacate_oracle GTest::gtest_main)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
add_library(vacate_rooms_suite OBJECT ${tests})
target_link_libraries(vacate_rooms_suite PUBLIC vacate_harness)
target_sources(vacate_rooms_suite INTERFACE $<TARGET_OBJECTS:vacate_harness>)
# Optimised assertions take longer to compile than they save.
target_compile_options(vacate_rooms_suite PRIVATE -Og)

add_executable(rooms_test)
target_link_libraries(rooms_test PRIVATE vacate_rooms_suite vacate::core)
vacate_own_runtime(rooms_test)
gtest_discover_tests(rooms_test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
