file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(vacate_core PRIVATE ${sources})
