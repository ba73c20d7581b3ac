target_include_directories(vacate_core PRIVATE .)

# The host-side kernel tests compile these too, with their own toolkit/.
set(kernels crowd.cu dense.cu person_loss.cu routes.cu small_rooms.cu teams.cu tiles.cu)
set(host backend.cpp runtime.cpp)
set(portable_sources ${kernels} ${host})
list(TRANSFORM portable_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
set(VACATE_KERNEL_SOURCES ${portable_sources} PARENT_SCOPE)

# A library of its own, so that those tests can link the rest without it.
if(NOT vacate_has_cuda)
  message(STATUS "vacate: this build runs on the CPU only")
  add_library(vacate_kernels OBJECT absent.cpp)
else()
  add_library(vacate_kernels OBJECT ${kernels} ${host} toolkit/device_wide.cu toolkit/driver.cpp)
  list(JOIN vacate_gpu_code "," code)
  set_source_files_properties(runtime.cpp PROPERTIES COMPILE_DEFINITIONS VACATE_GPU_CODE="${code}")
  target_link_libraries(vacate_kernels PRIVATE vacate::cudart)
  target_link_libraries(vacate_core PRIVATE vacate::cudart)
endif()
target_include_directories(vacate_kernels PRIVATE
  . toolkit ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
set_target_properties(vacate_kernels PROPERTIES UNITY_BUILD OFF)
target_compile_options(vacate_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-lineinfo;-Xptxas=-warn-spills,-warn-lmem-usage>")
# A fused multiply-add rounds differently from the CPU's two operations.
set_source_files_properties(crowd.cu PROPERTIES COMPILE_OPTIONS --fmad=false)
target_sources(vacate_core PRIVATE $<TARGET_OBJECTS:vacate_kernels>)
