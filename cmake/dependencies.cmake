# A library that is installed is used; otherwise its pinned release is fetched.
include(FetchContent)

macro(vacate_dependency name debian repository tag)
  find_package(${name} QUIET)
  if(NOT ${name}_FOUND)
    message(STATUS "vacate: ${name} is not installed (Debian and Ubuntu: ${debian}), so it is "
                   "fetched with git from github.com/${repository}")
    FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag}
                         GIT_SHALLOW ON SYSTEM EXCLUDE_FROM_ALL)
    FetchContent_MakeAvailable(${name})
  endif()
endmacro()

# These come with the system or the compiler.
macro(vacate_system_dependency name debian)
  find_package(${name} QUIET ${ARGN})
  if(NOT ${name}_FOUND)
    message(FATAL_ERROR "vacate needs ${name} and its headers (Debian and Ubuntu: ${debian}). "
                        "Install them, and build again.")
  endif()
endmacro()

vacate_system_dependency(ZLIB zlib1g-dev)
vacate_system_dependency(PNG libpng-dev)
vacate_system_dependency(GIF libgif-dev)
vacate_system_dependency(OpenMP g++ COMPONENTS CXX)

vacate_dependency(nlohmann_json nlohmann-json3-dev nlohmann/json v3.11.3)
vacate_dependency(CLI11 libcli11-dev CLIUtils/CLI11 v2.4.2)
if(VACATE_TESTS)
  set(BENCHMARK_ENABLE_TESTING OFF CACHE BOOL "")
  vacate_dependency(GTest libgmock-dev google/googletest v1.14.0)
  vacate_dependency(benchmark libbenchmark-dev google/benchmark v1.8.3)
endif()

if(NOT Python_EXECUTABLE AND EXISTS ${PROJECT_SOURCE_DIR}/.venv/bin/python)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()

# Sets `result` to the folder of a Python package, without importing it.
function(vacate_find_python_package result requirement option)
  find_package(Python QUIET COMPONENTS Interpreter)
  string(REGEX MATCH "^[a-z]+" name ${requirement})
  execute_process(
    COMMAND ${Python_EXECUTABLE} -c "import importlib.util as u; print(u.find_spec('${name}').origin)"
    OUTPUT_VARIABLE file OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(NOT file)
    message(FATAL_ERROR "The Python at '${Python_EXECUTABLE}' has no ${name}. Install ${requirement} "
                        "there, name another with -DPython_EXECUTABLE, or pass -D${option}=OFF.")
  endif()
  file(REAL_PATH ${file} file)
  cmake_path(GET file PARENT_PATH folder)
  set(${result} ${folder} PARENT_SCOPE)
endfunction()
