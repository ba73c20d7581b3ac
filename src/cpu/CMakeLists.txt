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
  target_compile_options(vacate_${level} PRIVATE "$<$<CXX_COMPILER_ID:GNU>:${keep_in_registers}>")
  target_sources(vacate_core PRIVATE $<TARGET_OBJECTS:vacate_${level}>)
endfunction()

vacate_simd_level(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(avx2 -mavx2 -mbmi -mbmi2 -mpopcnt -mtune=skylake)
  vacate_simd_level(avx2 ${avx2})
  # GCC 12 takes the deliberately undefined operands in its own intrinsics for mistakes.
  vacate_simd_level(avx512 ${avx2} -mavx512f -mavx512bw -mavx512dq -mavx512vl -mavx512vbmi
    -mavx512vbmi2 -mavx512vpopcntdq "$<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized;-Wno-uninitialized>")
endif()
