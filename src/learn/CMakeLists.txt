# The wheel's libraries are linked directly: find_package(Torch) would need a CUDA toolkit, and
# would change the CUDA flags of the whole build.
if(NOT Python3_EXECUTABLE AND EXISTS ${PROJECT_SOURCE_DIR}/.venv/bin/python)
  set(Python3_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()
find_package(Python3 REQUIRED COMPONENTS Interpreter)
execute_process(
  COMMAND ${Python3_EXECUTABLE} -c "import importlib.util as u; print(u.find_spec('torch').origin)"
  OUTPUT_VARIABLE torch_init OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT torch_init)
  message(FATAL_ERROR "${Python3_EXECUTABLE} has no torch. Install torch==2.11.0 there, name "
                      "another interpreter with -DPython3_EXECUTABLE, or pass -DVACATE_TORCH=OFF.")
endif()
file(REAL_PATH ${torch_init} torch_init)
cmake_path(GET torch_init PARENT_PATH torch)
find_package(ZLIB REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(vacate_torch STATIC ${sources})
add_library(vacate::torch ALIAS vacate_torch)
target_include_directories(vacate_torch SYSTEM PUBLIC
  ${torch}/include ${torch}/include/torch/csrc/api/include)
# Those headers include the wheel's own fmt, which hides the system's and has no library.
target_compile_definitions(vacate_torch PUBLIC FMT_HEADER_ONLY)
# The wheel's folder goes into RUNPATH, which LD_LIBRARY_PATH overrides. Its libgomp.so.1 is found
# there ahead of the system's, so the rooms and LibTorch share one pool of threads.
target_link_options(vacate_torch INTERFACE
  -L${torch}/lib LINKER:--enable-new-dtags,-rpath,${torch}/lib)
target_link_libraries(vacate_torch
  PUBLIC vacate::core -ltorch_cpu -lc10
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
