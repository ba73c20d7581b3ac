file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(vacate_core PRIVATE ${sources})
target_link_libraries(vacate_core PRIVATE nlohmann_json::nlohmann_json OpenMP::OpenMP_CXX)
set_source_files_properties(version.cpp TARGET_DIRECTORY vacate_core
  PROPERTIES COMPILE_DEFINITIONS VACATE_VERSION="${PROJECT_VERSION}")
