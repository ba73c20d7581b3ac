file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(vacate_core PRIVATE ${sources})
target_link_libraries(vacate_core PRIVATE GIF::GIF PNG::PNG)
