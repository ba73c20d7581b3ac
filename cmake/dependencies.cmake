# A library that is installed is used; otherwise its pinned release is fetched.
include(FetchContent)

macro(vacate_dependency name repository tag)
  FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag}
                       GIT_SHALLOW ON SYSTEM EXCLUDE_FROM_ALL FIND_PACKAGE_ARGS)
  FetchContent_MakeAvailable(${name})
endmacro()

vacate_dependency(fmt fmtlib/fmt 9.1.0)
vacate_dependency(nlohmann_json nlohmann/json v3.11.3)
vacate_dependency(CLI11 CLIUtils/CLI11 v2.4.2)
if(VACATE_TESTS)
  set(BENCHMARK_ENABLE_TESTING OFF CACHE BOOL "")
  vacate_dependency(GTest google/googletest v1.14.0)
  vacate_dependency(benchmark google/benchmark v1.8.3)
endif()

# These come with the system or the compiler.
find_package(PNG REQUIRED)
find_package(GIF REQUIRED)
find_package(OpenMP REQUIRED COMPONENTS CXX)
