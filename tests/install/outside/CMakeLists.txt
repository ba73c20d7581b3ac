# A user's project. It finds an installed vacate, or builds the one in VACATE_SOURCE.
cmake_minimum_required(VERSION 4.4)
project(outside LANGUAGES CXX)

if(VACATE_SOURCE)
  add_subdirectory(${VACATE_SOURCE} vacate EXCLUDE_FROM_ALL)
else()
  find_package(vacate 0.1 REQUIRED COMPONENTS core torch)
endif()

add_executable(evacuate evacuate.cpp)
target_link_libraries(evacuate PRIVATE vacate::core)

add_executable(learn learn.cpp)
target_link_libraries(learn PRIVATE vacate::torch)
