vacate_find_python_package(torch torch==2.11.0 VACATE_TORCH)
set(VACATE_TORCH_DIR ${torch})
set(VACATE_TORCH_DIR ${torch} PARENT_SCOPE)
include(${PROJECT_SOURCE_DIR}/cmake/libtorch.cmake)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(vacate_torch STATIC ${sources})
add_library(vacate::torch ALIAS vacate_torch)
target_link_libraries(vacate_torch
  PUBLIC vacate::core vacate::libtorch
  PRIVATE fmt::fmt nlohmann_json::nlohmann_json ZLIB::ZLIB)

if(VACATE_CUDA)
  find_package(CUDAToolkit QUIET)
endif()
if(VACATE_CUDA AND CUDAToolkit_FOUND AND EXISTS ${torch}/lib/libtorch_cuda.so)
  target_compile_definitions(vacate_torch PRIVATE VACATE_TORCH_CUDA)
  # torch_cuda registers its kernels when it is loaded, so it is needed even if no symbol is.
  target_link_libraries(vacate_torch PRIVATE CUDA::cudart_static
    -Wl,--push-state,--no-as-needed,-ltorch_cuda,--pop-state -lc10_cuda)
endif()
