target_sources(vacate_core PRIVATE backend.cpp)
target_link_libraries(vacate_core PRIVATE OpenMP::OpenMP_CXX)

set(keep_in_registers -finline-limit=20000 --param=large-stack-frame=1000000
  --param=large-function-insns=1000000 --param=inline-unit-growth=10000
  --param=sra-max-scalarization-size-Ospeed=4096)

# Always optimised: an inline function left out of line could be linked in from a wider level.
function(vacate_simd_level level)
  add_library(vacate_${level} OBJECT stages.cpp)
  target_include_directories(vacate_${level} PRIVATE ${PROJECT_SOURCE_DIR}/include ..)
  target_compile_definitions(vacate_${level} PRIVATE VACATE_LEVEL=${level})
  target_compile_options(vacate_${level} PRIVATE -O2 ${ARGN})
  # GCC's `flatten` stops at the rules' lambdas, and it keeps structs of vectors in memory.
  target_compile_options(vacate_${level} PRIVATE ${keep_in_registers})
  target_sources(vacate_core PRIVATE $<TARGET_OBJECTS:vacate_${level}>)
endfunction()

set(avx2 avx2 bmi bmi2 popcnt)
set(avx512 ${avx2} avx512f avx512bw avx512dq avx512vl avx512vbmi avx512vbmi2 avx512vpopcntdq)
set(levels portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -march=native -Q --help=target OUTPUT_VARIABLE here)
  foreach(level avx2 avx512)
    list(TRANSFORM ${level} PREPEND -m)
    list(JOIN ${level} | any_of_them)
    if(NOT (VACATE_NATIVE AND here MATCHES "(${any_of_them})[ \t]+\\[disabled"))
      list(APPEND levels ${level})
    endif()
    list(APPEND ${level} -mtune=skylake)
  endforeach()
endif()
foreach(level ${levels})
  vacate_simd_level(${level} ${${level}})
endforeach()

list(TRANSFORM levels TOUPPER)
list(TRANSFORM levels PREPEND VACATE_HAS_)
target_compile_definitions(vacate_core PRIVATE ${levels})
