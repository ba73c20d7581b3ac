file(GLOB sources CONFIGURE_DEPENDS *.cpp)
target_sources(vacate_core PRIVATE ${sources})

# The built-in belief tables are the file that users copy.
file(READ beliefs.json beliefs)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS beliefs.json)
file(CONFIGURE OUTPUT generated/beliefs.inc CONTENT "R\"json(@beliefs@)json\"\n" @ONLY)
set_source_files_properties(files.cpp TARGET_DIRECTORY vacate_core PROPERTIES
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/generated COMPILE_OPTIONS -Og)

# A fused multiply-add rounds differently, and only some back ends would use one.
set_source_files_properties(confidence.cpp TARGET_DIRECTORY vacate_core PROPERTIES
  COMPILE_OPTIONS -ffp-contract=off)
foreach(level portable avx2 avx512)
  if(TARGET vacate_${level})
    add_library(vacate_crowd_${level} OBJECT cpu/stages.cpp)
    target_include_directories(vacate_crowd_${level} PRIVATE ${PROJECT_SOURCE_DIR}/include ..)
    target_compile_definitions(vacate_crowd_${level} PRIVATE VACATE_LEVEL=${level})
    get_target_property(options vacate_${level} COMPILE_OPTIONS)
    target_compile_options(vacate_crowd_${level} PRIVATE ${options} -ffp-contract=off)
    target_link_libraries(vacate_crowd_${level} PRIVATE OpenMP::OpenMP_CXX)
    target_sources(vacate_core PRIVATE $<TARGET_OBJECTS:vacate_crowd_${level}>)
  endif()
endforeach()
