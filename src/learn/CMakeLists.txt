vacate_find_python_package(torch torch==2.16.0 VACATE_TORCH)
set(VACATE_TORCH_DIR ${torch})
set(VACATE_TORCH_DIR ${torch} PARENT_SCOPE)
include(${PROJECT_SOURCE_DIR}/cmake/libtorch.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(vacate_torch STATIC ${sources})
add_library(vacate::torch ALIAS vacate_torch)
target_include_directories(vacate_torch PRIVATE ..)
target_link_libraries(vacate_torch
  PUBLIC vacate::core vacate::libtorch
  PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)

# See gloo_names.hpp.
foreach(header algorithm common/error context rendezvous/store transport/device)
  file(CONFIGURE OUTPUT empty/gloo/${header}.h CONTENT "")
endforeach()
set_source_files_properties(ranks.cpp PROPERTIES
  COMPILE_DEFINITIONS "USE_DISTRIBUTED;USE_C10D_GLOO"
  INCLUDE_DIRECTORIES ${CMAKE_CURRENT_BINARY_DIR}/empty)
# These only direct work that is done elsewhere, and would take long to optimise.
set_source_files_properties(ranks.cpp run_folder.cpp safetensors.cpp PROPERTIES COMPILE_OPTIONS -Og)

if(vacate_has_cuda AND EXISTS ${torch}/lib/libtorch_cuda.so)
  target_compile_definitions(vacate_torch PRIVATE VACATE_TORCH_CUDA)
  # torch_cuda registers its kernels when it is loaded, so it is needed even if no symbol is.
  target_link_libraries(vacate_torch PRIVATE vacate::cudart
    -Wl,--push-state,--no-as-needed,-ltorch_cuda,--pop-state -lc10_cuda)
  # The headers of the very CUDA libraries that the wheel was built with are installed beside it.
  cmake_path(GET torch PARENT_PATH packages)
  target_compile_options(vacate_torch PRIVATE -idirafter${packages}/nvidia/cu13/include)
endif()
