add_executable(step_rooms step_rooms.cpp)
target_link_libraries(step_rooms PRIVATE vacate::core)
add_test(NAME example.step_rooms COMMAND step_rooms)

if(VACATE_TORCH)
  foreach(example own_agent own_network)
    add_executable(${example} ${example}.cpp)
    target_link_libraries(${example} PRIVATE vacate::torch)
    # LibTorch's headers take long to optimise, and the work is done in its libraries.
    target_compile_options(${example} PRIVATE -O0)
    add_test(NAME example.${example} COMMAND ${example})
    # It trains on every core.
    set_tests_properties(example.${example} PROPERTIES RUN_SERIAL ON)
  endforeach()
endif()
