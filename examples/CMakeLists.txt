add_executable(step_rooms step_rooms.cpp)
target_link_libraries(step_rooms PRIVATE vacate::core)
add_test(NAME example.step_rooms COMMAND step_rooms)

if(VACATE_TORCH)
  add_executable(own_network own_network.cpp)
  target_link_libraries(own_network PRIVATE vacate::torch)
  add_test(NAME example.own_network COMMAND own_network)
  # It trains on every core.
  set_tests_properties(example.own_network PROPERTIES RUN_SERIAL ON)
endif()
