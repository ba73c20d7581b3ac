target_include_directories(vacate_core PRIVATE .)
target_sources(vacate_core PRIVATE absent.cpp)
