# Compiles the back end, and the other layers' files in `kernels`.
set(here ${CMAKE_CURRENT_LIST_DIR})
if(NOT vacate_has_cuda)
  message(STATUS "vacate: this build runs on the CPU only")
  target_sources(vacate_core PRIVATE ${here}/absent.cpp)
  return()
endif()

list(TRANSFORM kernels PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/)
file(GLOB own CONFIGURE_DEPENDS ${here}/*.cu ${here}/toolkit/*.cu ${here}/toolkit/*.cpp)
vacate_part(vacate_kernels ${kernels} ${own} ${here}/backend.cpp ${here}/runtime.cpp)
target_include_directories(vacate_kernels PRIVATE ${here}/toolkit)
target_link_libraries(vacate_kernels PRIVATE vacate::cudart)
set_target_properties(vacate_kernels PROPERTIES UNITY_BUILD OFF)
target_compile_options(vacate_kernels PRIVATE
  "$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;-Xptxas=-warn-spills,-warn-lmem-usage>")
list(JOIN vacate_gpu_code "," code)
set_source_files_properties(${here}/runtime.cpp PROPERTIES COMPILE_DEFINITIONS VACATE_GPU_CODE="${code}")

target_compile_definitions(vacate_core PRIVATE VACATE_HAS_CUDA)
target_link_libraries(vacate_core PRIVATE vacate::cudart)
