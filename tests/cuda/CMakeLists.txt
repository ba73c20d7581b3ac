# The CUDA back end's real sources, compiled for the CPU, in place of the library's own. So in this
# program the device "cuda" is the launcher in fibers.hpp.
find_package(Boost CONFIG REQUIRED COMPONENTS context)

get_target_property(objects vacate_core SOURCES)
list(FILTER objects INCLUDE REGEX "^\\$<TARGET_OBJECTS:")
list(FILTER objects EXCLUDE REGEX vacate_kernels)
add_library(vacate_without_kernels STATIC $<TARGET_OBJECTS:vacate_core> ${objects})
target_link_libraries(vacate_without_kernels PRIVATE GIF::GIF PNG::PNG OpenMP::OpenMP_CXX)

get_target_property(sources vacate_kernels SOURCES)
list(FILTER sources EXCLUDE REGEX /toolkit/)
set(kernels ${sources})
list(FILTER kernels INCLUDE REGEX "\\.cu$")
set_source_files_properties(${kernels} PROPERTIES LANGUAGE CXX)

file(GLOB own CONFIGURE_DEPENDS *.cpp)
# The trainer's defaults depend on the GPU, and need no LibTorch.
add_executable(host_cuda_test ${sources} ${own} ${PROJECT_SOURCE_DIR}/src/learn/options.cpp)
target_compile_definitions(host_cuda_test PRIVATE VACATE_GPU_CODE="80-real,90-real,120")
target_include_directories(host_cuda_test PRIVATE .)
set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
target_compile_options(host_cuda_test PRIVATE -O1 -g1 ${sanitizers})
target_link_options(host_cuda_test PRIVATE ${sanitizers})
target_link_libraries(host_cuda_test PRIVATE vacate_rooms_suite vacate_crowd_suite vacate_harness
                                             vacate_without_kernels Boost::context)

add_test(NAME host_cuda COMMAND host_cuda_test --gtest_filter=-*avx*:*portable*)
set_tests_properties(host_cuda PROPERTIES ENVIRONMENT VACATE_TEST_LIGHT=1)
