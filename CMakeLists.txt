cmake_minimum_required(VERSION 4.4)
project(vacate VERSION 0.1.0 LANGUAGES CXX)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "GNU" OR CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "vacate needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is "
    "${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION}. Install it, set CXX to its g++, and "
    "build in a new folder.")
endif()

option(VACATE_CUDA "Build the CUDA back end" ON)
option(VACATE_NATIVE "Build only for this machine's processor and GPUs" OFF)
option(VACATE_TORCH "Build vacate::torch and the trainer" ON)
option(VACATE_PYTHON "Build the Python package" ${PROJECT_IS_TOP_LEVEL})
option(VACATE_TESTS "Build the tests, benchmarks and examples" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
# Most of a build would go on reading the same headers again. So files are compiled in batches, and
# a name in an unnamed namespace must be unique within its library or program.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
set(CMAKE_UNITY_BUILD_BATCH_SIZE 12)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers>")

include(cmake/dependencies.cmake)
include(cmake/cuda.cmake)
include(cmake/own_runtime.cmake)

add_subdirectory(src)
if(VACATE_PYTHON)
  add_subdirectory(python)
endif()
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
endif()

if(VACATE_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples)
endif()
