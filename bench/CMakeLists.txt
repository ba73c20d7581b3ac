file(GLOB sources CONFIGURE_DEPENDS *.cpp)
if(sources)
  add_executable(vacate_bench ${sources})
  target_link_libraries(vacate_bench PRIVATE vacate::core vacate_oracle fmt::fmt
                                             benchmark::benchmark_main)
endif()
