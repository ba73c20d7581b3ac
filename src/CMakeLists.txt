# docs/architecture.md has the layers. A file belongs to a target by its folder and its ending.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
# Moves those that match from `sources` to `list`.
macro(vacate_take list pattern)
  set(${list} ${sources})
  list(FILTER ${list} INCLUDE REGEX ${pattern})
  list(FILTER sources EXCLUDE REGEX ${pattern})
endmacro()
vacate_take(commands "^cli/")
vacate_take(kernels "[.]cu$")
vacate_take(simd "[.]simd[.]cpp$")
vacate_take(general "^run/general/")
vacate_take(learning "^learn/([^/]*$|agents/)|^run/(folder|load_policy|run|safetensors)|^study/(paper|update_cost)")
# These only direct work that is done elsewhere, and would take long to optimise.
vacate_take(directing "^(base|run)/|^study/(bdi_report|scaling)|(files|chart|score_map|summary|trial|room_options|provenance)[.]cpp")

add_library(vacate_internal INTERFACE)
target_include_directories(vacate_internal INTERFACE ${PROJECT_SOURCE_DIR}/include . ../cuda)
target_link_libraries(vacate_internal INTERFACE OpenMP::OpenMP_CXX nlohmann_json::nlohmann_json)
# A fused multiply-add rounds differently, and only some back ends would use one.
target_compile_options(vacate_internal INTERFACE
  $<IF:$<COMPILE_LANGUAGE:CUDA>,--fmad=false,-ffp-contract=off>)

# First, so that Ninja starts the longest compilation first.
if(VACATE_TORCH)
  include(learn/torch.cmake)
endif()

# Everything that needs no LibTorch.
add_library(vacate_core STATIC ${sources})
add_library(vacate::core ALIAS vacate_core)
target_include_directories(vacate_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(vacate_core PUBLIC cxx_std_23)
target_link_libraries(vacate_core PRIVATE
  $<BUILD_LOCAL_INTERFACE:vacate_internal> GIF::GIF PNG::PNG ZLIB::ZLIB OpenMP::OpenMP_CXX)

# A part of it that is compiled with options of its own.
function(vacate_part name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE vacate_internal)
  target_sources(vacate_core PRIVATE $<TARGET_OBJECTS:${name}>)
endfunction()

vacate_part(vacate_directing ${directing})
target_compile_options(vacate_directing PRIVATE -Og)
# The built-in belief tables are the file that users copy.
file(READ crowd/beliefs.json beliefs)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS crowd/beliefs.json)
file(CONFIGURE OUTPUT generated/beliefs.inc CONTENT "R\"json(@beliefs@)json\"\n" @ONLY)
target_include_directories(vacate_directing PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_compile_definitions(vacate_directing PRIVATE VACATE_VERSION="${PROJECT_VERSION}")

# A network's outputs need not be the same bits on every processor.
set_source_files_properties(learn/kernels/convolution.simd.cpp PROPERTIES
  COMPILE_OPTIONS -ffp-contract=fast)
include(cpu/levels.cmake)
include(../cuda/kernels.cmake)
add_subdirectory(cli)
