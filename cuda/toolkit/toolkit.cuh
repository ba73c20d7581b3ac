// The one door to the CUDA toolkit. The host-side kernel tests put their own file in its place.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>

#if defined(__CUDACC__)
namespace vacate::gpu {

/// The block's dynamic shared memory.
__device__ __forceinline__ std::byte* shared_memory() {
  extern __shared__ __align__(16) std::byte memory[];
  return memory;
}

__device__ __forceinline__ unsigned warp_sum(unsigned value) {
#if __CUDA_ARCH__ >= 800
  return __reduce_add_sync(~0U, value);
#else
  for (int lanes = 16; lanes > 0; lanes /= 2) value += __shfl_xor_sync(~0U, value, lanes);
  return value;
#endif
}

}  // namespace vacate::gpu
#endif
