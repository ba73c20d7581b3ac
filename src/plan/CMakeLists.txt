target_sources(vacate_core PRIVATE
  built_in.cpp distances.cpp plan.cpp room_options.cpp text.cpp)
