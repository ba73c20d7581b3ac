# Makes vacate::torch of the files in `learning`.
vacate_find_python_package(torch torch==2.16.0 VACATE_TORCH)
set(VACATE_TORCH_DIR ${torch})
set(VACATE_TORCH_DIR ${torch} PARENT_SCOPE)
include(${PROJECT_SOURCE_DIR}/cmake/libtorch.cmake)

add_library(vacate_torch STATIC ${learning})
add_library(vacate::torch ALIAS vacate_torch)
target_link_libraries(vacate_torch PUBLIC vacate::core vacate::libtorch
                      PRIVATE $<BUILD_LOCAL_INTERFACE:vacate_internal> ZLIB::ZLIB)
# LibTorch's headers take most of the time, so they are read once. The work is done in its libraries.
set_target_properties(vacate_torch PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(vacate_torch PRIVATE -Og)

# See gloo_names.hpp.
foreach(header algorithm common/error context rendezvous/store transport/device)
  file(CONFIGURE OUTPUT empty/gloo/${header}.h CONTENT "")
endforeach()
target_include_directories(vacate_torch PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/empty)
target_compile_definitions(vacate_torch PRIVATE USE_C10D_GLOO)

if(vacate_has_cuda AND EXISTS ${torch}/lib/libtorch_cuda.so)
  target_compile_definitions(vacate_torch PRIVATE VACATE_TORCH_CUDA)
  # torch_cuda registers its kernels when it is loaded, so it is needed even if no symbol is.
  target_link_libraries(vacate_torch PRIVATE vacate::cudart
    -Wl,--push-state,--no-as-needed,-ltorch_cuda,--pop-state -lc10_cuda)
  # The headers of the very CUDA libraries that the wheel was built with are installed beside it.
  target_compile_options(vacate_torch PRIVATE -idirafter${torch}/../nvidia/cu13/include)
endif()
