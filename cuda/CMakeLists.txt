target_include_directories(vacate_core PRIVATE .)

# The host-side kernel tests compile these too, with their own toolkit.cuh and device_wide.
set(kernels crowd.cu dense.cu person_loss.cu routes.cu small_rooms.cu teams.cu tiles.cu)
set(host backend.cpp runtime.cpp)
set(portable_sources ${kernels} ${host})
list(TRANSFORM portable_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(VACATE_KERNEL_SOURCES ${portable_sources} PARENT_SCOPE)

if(NOT CMAKE_CUDA_COMPILER_LOADED)
  message(STATUS "vacate: no CUDA toolkit is in use, so this build runs on the CPU only")
  target_sources(vacate_core PRIVATE absent.cpp crowd_absent.cpp)
  # In objects of their own, which the host-side kernel tests can replace.
  set_source_files_properties(absent.cpp crowd_absent.cpp TARGET_DIRECTORY vacate_core PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON)
  return()
endif()

add_library(vacate_kernels OBJECT ${kernels} ${host} toolkit/device_wide.cu)
target_include_directories(vacate_kernels PRIVATE
  . toolkit ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(vacate_kernels PRIVATE CUDA::cudart_static)
set_target_properties(vacate_kernels PROPERTIES UNITY_BUILD OFF)
target_compile_features(vacate_kernels PRIVATE cuda_std_20)
target_compile_options(vacate_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-lineinfo;-Xptxas=-warn-spills,-warn-lmem-usage>")
# A fused multiply-add rounds differently from the CPU's two operations.
set_source_files_properties(crowd.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
target_sources(vacate_core PRIVATE $<TARGET_OBJECTS:vacate_kernels>)
target_link_libraries(vacate_core PRIVATE CUDA::cudart_static)
