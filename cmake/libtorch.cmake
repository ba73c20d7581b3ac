# vacate::libtorch is the LibTorch of the torch wheel in VACATE_TORCH_DIR. Its libraries are linked
# directly: find_package(Torch) would need a CUDA toolkit, and would change the whole build's CUDA
# flags. This file is installed too, and read by vacate-config.cmake.
add_library(vacate::libtorch INTERFACE IMPORTED GLOBAL)
target_include_directories(vacate::libtorch INTERFACE
  ${VACATE_TORCH_DIR}/include ${VACATE_TORCH_DIR}/include/torch/csrc/api/include)
# Those headers include the wheel's own fmt, which has no library.
target_compile_definitions(vacate::libtorch INTERFACE FMT_HEADER_ONLY)
target_link_libraries(vacate::libtorch INTERFACE -ltorch_cpu -lc10)

set(vacate_torch_lib ${VACATE_TORCH_DIR}/lib)
target_link_options(vacate::libtorch INTERFACE -L${vacate_torch_lib})
if(SKBUILD_PROJECT_NAME STREQUAL "vacate")
  # pip deletes the torch that it builds with, so the `vacate` command finds the installed one.
  target_link_options(vacate::libtorch INTERFACE LINKER:-rpath-link,${vacate_torch_lib})
else()
  # The wheel's folder goes into RUNPATH, which LD_LIBRARY_PATH overrides. Its libgomp.so.1 is found
  # there ahead of the system's, so the rooms and LibTorch share one pool of threads.
  target_link_options(vacate::libtorch INTERFACE
    LINKER:--enable-new-dtags,-rpath,${vacate_torch_lib})
endif()
