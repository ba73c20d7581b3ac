# Picks nvcc and the GPUs to compile for. `vacate_has_cuda` says whether there is a CUDA back end,
# and vacate::cudart is then its runtime.
set(vacate_has_cuda OFF)
if(NOT VACATE_CUDA)
  return()
endif()

execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
                OUTPUT_VARIABLE visible ERROR_QUIET)
string(REGEX MATCHALL "[0-9]+\\.[0-9]" visible "${visible}")
list(TRANSFORM visible REPLACE "\\." "")
# CUDA 13 has no code for GPUs before Turing.
list(FILTER visible INCLUDE REGEX "^(75|[89].|...)$")
if(VACATE_NATIVE AND NOT visible)
  return()
endif()

# The first that takes GCC 16 and C++23.
set(least_nvcc 13.5)
function(vacate_is_new_enough result nvcc)
  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE text ERROR_QUIET)
  if(NOT text MATCHES "release ([0-9.]+)" OR CMAKE_MATCH_1 VERSION_LESS least_nvcc)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Into a folder of its own: PyTorch keeps an older CUDA runtime under the same names.
function(vacate_fetch_nvcc folder)
  set(list ${PROJECT_SOURCE_DIR}/cmake/requirements-cuda.txt)
  file(SHA1 ${list} wanted)
  if(EXISTS ${folder}/${wanted})
    return()
  endif()
  message(STATUS "vacate: no nvcc ${least_nvcc} or later was found, so pip fetches NVIDIA's")
  file(REMOVE_RECURSE ${folder})
  find_package(Python QUIET COMPONENTS Interpreter)
  execute_process(COMMAND ${Python_EXECUTABLE} -m pip install --quiet --disable-pip-version-check
                          --no-deps --target ${folder} --requirement ${list}
                  RESULT_VARIABLE failed ERROR_VARIABLE cause)
  if(failed)
    message(FATAL_ERROR "pip could not fetch nvcc: ${cause}\nInstall CUDA Toolkit ${least_nvcc} or "
                        "later, or pass -DVACATE_CUDA=OFF to build for the CPU alone.")
  endif()
  # CMake knows a toolkit by this name, which a wheel cannot hold.
  file(CREATE_LINK libcudart.so.13 ${folder}/nvidia/cu13/lib/libcudart.so SYMBOLIC)
  file(TOUCH ${folder}/${wanted})
endfunction()

set(fetched_nvcc ${PROJECT_BINARY_DIR}/nvcc/nvidia/cu13/bin/nvcc)
if(NOT CMAKE_CUDA_COMPILER AND DEFINED ENV{CUDACXX})
  set(CMAKE_CUDA_COMPILER $ENV{CUDACXX})
endif()
find_program(CMAKE_CUDA_COMPILER nvcc VALIDATOR vacate_is_new_enough PATH_SUFFIXES bin
             HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH PATHS /usr/local/cuda)
if(NOT CMAKE_CUDA_COMPILER OR CMAKE_CUDA_COMPILER STREQUAL fetched_nvcc)
  vacate_fetch_nvcc(${PROJECT_BINARY_DIR}/nvcc)
  set(CMAKE_CUDA_COMPILER ${fetched_nvcc} CACHE FILEPATH "" FORCE)
endif()
set(usable TRUE)
vacate_is_new_enough(usable ${CMAKE_CUDA_COMPILER})
if(NOT usable)
  message(FATAL_ERROR "vacate needs nvcc ${least_nvcc} or later, which ${CMAKE_CUDA_COMPILER} is "
                      "not. Name no CUDA compiler and build in a new folder, and one is fetched.")
endif()

# Machine code for one GPU serves the later ones of its generation. A driver older than nvcc cannot
# compile its PTX, so that is only for generations to come.
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES "$ENV{CUDAARCHS}")
endif()
if(NOT CMAKE_CUDA_ARCHITECTURES)
  list(TRANSFORM visible APPEND -real OUTPUT_VARIABLE CMAKE_CUDA_ARCHITECTURES)
  if(NOT VACATE_NATIVE)
    list(FILTER CMAKE_CUDA_ARCHITECTURES INCLUDE REGEX "^75")
    list(APPEND CMAKE_CUDA_ARCHITECTURES 80-real 90-real 100-real 110-real 120)
  endif()
  list(REMOVE_DUPLICATES CMAKE_CUDA_ARCHITECTURES)
endif()

# Left to itself, nvcc reads the headers of whichever g++ it finds first.
if(NOT CMAKE_CUDA_HOST_COMPILER)
  set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
endif()
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
set(CMAKE_CUDA_STANDARD 23)
set(CMAKE_CUDA_STANDARD_REQUIRED ON)
enable_language(CUDA)
find_package(CUDAToolkit ${least_nvcc} REQUIRED)
# With `native`, `all` and `all-major` spelt out.
string(MAKE_C_IDENTIFIER "CMAKE_CUDA_ARCHITECTURES_${CMAKE_CUDA_ARCHITECTURES}" named)
string(TOUPPER ${named} named)
set(vacate_gpu_code ${CMAKE_CUDA_ARCHITECTURES})
if(DEFINED ${named})
  set(vacate_gpu_code ${${named}})
endif()

add_library(vacate::cudart INTERFACE IMPORTED GLOBAL)
target_link_libraries(vacate::cudart INTERFACE CUDA::cudart_static)
set(vacate_has_cuda ON)
