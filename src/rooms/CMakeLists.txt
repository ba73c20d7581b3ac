target_sources(vacate_core PRIVATE
  benchmark.cpp device.cpp limits.cpp memory_layout.cpp plan_planes.cpp policy.cpp rooms.cpp
  person_loss.cpp routes.cpp state.cpp)
