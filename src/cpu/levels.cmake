# Compiles the files in `simd` once for each instruction set, or only for this machine's best.

# GCC's `flatten` stops at the rules' lambdas, and it keeps structs of vectors in memory.
set(keep_in_registers -finline-limit=20000 --param=large-stack-frame=1000000
  --param=large-function-insns=1000000 --param=inline-unit-growth=10000
  --param=sra-max-scalarization-size-Ospeed=4096)

set(avx2 avx2 bmi bmi2 fma popcnt)
set(avx512 ${avx2} avx512f avx512bw avx512dq avx512vl avx512vbmi avx512vbmi2 avx512vpopcntdq)
set(levels portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} -march=native -Q --help=target OUTPUT_VARIABLE here)
  foreach(level avx2 avx512)
    list(TRANSFORM ${level} PREPEND -m)
    list(JOIN ${level} | any_of_them)
    if(NOT VACATE_NATIVE)
      list(APPEND levels ${level})
    elseif(NOT here MATCHES "(${any_of_them})[ \t]+\\[disabled")
      set(levels ${level})
    endif()
    list(APPEND ${level} -mtune=skylake)
  endforeach()
endif()
foreach(level ${levels})
  vacate_part(vacate_${level} ${simd})
  target_compile_definitions(vacate_${level} PRIVATE VACATE_LEVEL=${level})
  # Always optimised: an inline function left out of line could be linked in from a wider level.
  target_compile_options(vacate_${level} PRIVATE -O2 ${${level}} ${keep_in_registers})
  string(TOUPPER ${level} name)
  target_compile_definitions(vacate_core PRIVATE VACATE_HAS_${name})
endforeach()
