# Each file here is a command. They register themselves, so they are linked as objects.
file(GLOB commands CONFIGURE_DEPENDS *.cpp frame/*.cpp)
add_library(vacate_commands OBJECT ${commands})
target_include_directories(vacate_commands PUBLIC .)
target_link_libraries(vacate_commands PUBLIC vacate::core PRIVATE CLI11::CLI11)
# They take microseconds, and optimising CLI11 would take most of a minute.
target_compile_options(vacate_commands PUBLIC -O0)

add_executable(vacate libtorch/hand_over.cpp)
target_link_libraries(vacate PRIVATE vacate_commands)
vacate_own_runtime(vacate)

if(VACATE_TORCH)
  add_executable(vacate-torch libtorch/learning.cpp libtorch/linked.cpp)
  target_link_libraries(vacate-torch PRIVATE vacate_commands vacate::torch)
  vacate_own_runtime(vacate-torch)
endif()
