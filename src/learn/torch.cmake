# Makes vacate::torch of the files in `learning`.
vacate_find_python_package(torch torch==2.16.0 VACATE_TORCH)
set(VACATE_TORCH_DIR ${torch})
set(VACATE_TORCH_DIR ${torch} PARENT_SCOPE)
include(${PROJECT_SOURCE_DIR}/cmake/libtorch.cmake)

# Objects of their own, which wait for no other target.
add_library(vacate_learning OBJECT ${learning})
target_link_libraries(vacate_learning PRIVATE vacate_internal vacate::libtorch)
add_library(vacate_torch STATIC $<TARGET_OBJECTS:vacate_learning> $<TARGET_OBJECTS:vacate_general>)
add_library(vacate::torch ALIAS vacate_torch)
target_link_libraries(vacate_torch PUBLIC vacate::core vacate::libtorch PRIVATE ZLIB::ZLIB)
# LibTorch's headers take most of the time, so they are read once. The work is done in its libraries.
set_target_properties(vacate_learning PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(vacate_learning PRIVATE -Og)

add_library(vacate_general OBJECT ${general})
target_link_libraries(vacate_general PRIVATE vacate_internal)
# An older ccache does not look at an embedded file, so its hash is part of the command.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS run/general/weights.safetensors)
file(SHA1 ${CMAKE_CURRENT_SOURCE_DIR}/run/general/weights.safetensors hash)
target_compile_definitions(vacate_general PRIVATE VACATE_WEIGHTS_${hash})

# See gloo_names.hpp.
foreach(header algorithm common/error context rendezvous/store transport/device)
  file(CONFIGURE OUTPUT empty/gloo/${header}.h CONTENT "")
endforeach()
target_include_directories(vacate_learning PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/empty)
target_compile_definitions(vacate_learning PRIVATE USE_C10D_GLOO)

if(vacate_has_cuda AND EXISTS ${torch}/lib/libtorch_cuda.so)
  target_compile_definitions(vacate_learning PRIVATE VACATE_TORCH_CUDA)
  target_link_libraries(vacate_learning PRIVATE vacate::cudart)
  # torch_cuda registers its kernels when it is loaded, so it is needed even if no symbol is.
  target_link_libraries(vacate_torch PRIVATE vacate::cudart
    -Wl,--push-state,--no-as-needed,-ltorch_cuda,--pop-state -lc10_cuda)
  # The headers of the very CUDA libraries that the wheel was built with are installed beside it.
  target_compile_options(vacate_learning PRIVATE -idirafter${torch}/../nvidia/cu13/include)
endif()
