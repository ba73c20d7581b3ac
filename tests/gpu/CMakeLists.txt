add_executable(graph_test graph_test.cpp)
target_link_libraries(graph_test PRIVATE vacate::core vacate::cudart GTest::gtest_main)
vacate_own_runtime(graph_test)
gtest_discover_tests(graph_test DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)

# With the CUPTI that PyTorch installs.
set(cuda_packages ${VACATE_TORCH_DIR}/../nvidia/cu13)
if(EXISTS ${cuda_packages}/include/cupti.h)
  add_library(kernel_times MODULE kernel_times.cpp)
  target_include_directories(kernel_times SYSTEM PRIVATE ${cuda_packages}/include ${CUDAToolkit_INCLUDE_DIRS})
  target_link_libraries(kernel_times PRIVATE ${cuda_packages}/lib/libcupti.so.13)
  set_target_properties(kernel_times PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
  vacate_own_runtime(kernel_times)
endif()
