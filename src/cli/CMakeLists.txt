add_library(vacate_cli_frame STATIC frame/main.cpp frame/result.cpp frame/trial.cpp)
target_include_directories(vacate_cli_frame PUBLIC . ..)
target_link_libraries(vacate_cli_frame PUBLIC vacate::core PRIVATE CLI11::CLI11)
# Parsing takes microseconds, and optimising CLI11 would take most of a minute.
set_source_files_properties(frame/main.cpp PROPERTIES COMPILE_OPTIONS -O0)

# Each file here is a command. They register themselves, so they are linked as objects.
file(GLOB commands CONFIGURE_DEPENDS *.cpp)
add_library(vacate_commands OBJECT ${commands} frame/registry.cpp scale/point.cpp)
target_link_libraries(vacate_commands PUBLIC vacate_cli_frame)

add_executable(vacate libtorch/hand_over.cpp)
target_link_libraries(vacate PRIVATE vacate_commands)
vacate_own_runtime(vacate)

if(VACATE_TORCH)
  # The commands that need LibTorch.
  file(GLOB learning CONFIGURE_DEPENDS learn/*.cpp)
  add_executable(vacate-torch ${learning} libtorch/linked.cpp)
  target_link_libraries(vacate-torch PRIVATE vacate_commands vacate::torch)
  vacate_own_runtime(vacate-torch)
endif()
