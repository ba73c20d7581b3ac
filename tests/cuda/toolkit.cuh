// Takes the place of cuda/toolkit/toolkit.cuh: the part of CUDA that the back end uses, on the CPU.
// Each CUDA thread is a fiber (see fibers.hpp), and device memory is the heap, which ASan watches.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <set>

#include "fibers.hpp"

// NOLINTBEGIN: these are CUDA's names and signatures.
#define CUDART_VERSION 13050
#define __global__
#define __grid_constant__
#define __launch_bounds__(...)
inline const host_cuda::Dimension& threadIdx = host_cuda::running.thread;
inline const host_cuda::Dimension& blockIdx = host_cuda::running.block;
inline const host_cuda::Dimension& blockDim = host_cuda::running.threads;
inline const host_cuda::Dimension& gridDim = host_cuda::running.blocks;

using dim3 = host_cuda::Dimension;
using cudaStream_t = struct HostStream*;
enum cudaError_t {
  cudaSuccess,
  cudaErrorMemoryAllocation,
  cudaErrorInsufficientDriver,
  cudaErrorInvalidConfiguration,
  cudaErrorLaunchFailure
};
enum cudaMemcpyKind { cudaMemcpyDefault };
enum cudaDeviceAttr {
  cudaDevAttrMultiProcessorCount,
  cudaDevAttrComputeCapabilityMajor,
  cudaDevAttrComputeCapabilityMinor
};
enum cudaStreamCaptureStatus { cudaStreamCaptureStatusNone };
enum cudaLaunchAttributeID { cudaLaunchAttributeCooperative };
struct cudaDeviceProp {
  char name[256];
};
struct cudaLaunchAttribute {
  cudaLaunchAttributeID id;
  struct {
    int cooperative;
  } val;
};
struct cudaLaunchConfig_t {
  dim3 gridDim, blockDim;
  std::size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute* attrs;
  unsigned numAttrs;
};

cudaError_t cudaGetLastError();
const char* cudaGetErrorString(cudaError_t status);
cudaError_t cudaGetDeviceCount(int* count);
cudaError_t cudaDriverGetVersion(int* version);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total);
cudaError_t cudaMalloc(void** memory, std::size_t bytes);
cudaError_t cudaFree(void* memory);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);
cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);

namespace host_cuda {
/// Few, so that small tests fill the device and wrap round it.
inline constexpr int kProcessors = 3;
inline constexpr int kBlocksPerProcessor = 2;

/// What a test may change.
struct Machine {
  std::array<int, 2> capabilities{90, 90};
  int driver = 13000;
};
Machine& machine();

/// What the program has asked of the runtime.
struct Calls {
  int waits = 0;
  int allocations = 0;
  int launches = 0;
  std::set<int> contexts;  ///< the devices on which CUDA would have opened one
  std::vector<std::pair<int, cudaStream_t>>
      queued;  ///< the device and stream of each piece of work
};
Calls& calls();
void note_queued(cudaStream_t stream);
cudaError_t launch(const cudaLaunchConfig_t& config, const std::function<void()>& thread);
}  // namespace host_cuda

template <class Kernel>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, Kernel, int, std::size_t) {
  *blocks = host_cuda::kBlocksPerProcessor;
  return cudaSuccess;
}
template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  return host_cuda::launch(*config, [&] { kernel(arguments...); });
}

inline void __syncthreads() { host_cuda::meet_block(); }
inline void __syncwarp() { host_cuda::meet_warp(0); }
inline void __nanosleep(unsigned) { host_cuda::let_others_run(); }

template <class T>
T __shfl_sync(unsigned, T value, int lane, int width = 32) {
  const unsigned group = threadIdx.x % 32 & ~(width - 1U);
  return static_cast<T>(host_cuda::meet_warp(value)[group + (lane & (width - 1))]);
}
template <class T>
T __shfl_xor_sync(unsigned mask, T value, int lanes) {
  return __shfl_sync(mask, value, static_cast<int>(threadIdx.x) ^ lanes);
}
inline unsigned __ballot_sync(unsigned, bool flag) {
  const std::uint64_t* flags = host_cuda::meet_warp(flag);
  unsigned votes = 0;
  for (unsigned lane = 0; lane < 32; ++lane) votes |= static_cast<unsigned>(flags[lane]) << lane;
  return votes;
}
inline bool __any_sync(unsigned mask, bool flag) { return __ballot_sync(mask, flag) != 0; }

// Fibers switch only where they wait, so these need no lock.
template <class T, class Value>
T atomicAdd(T* address, Value value) {
  return std::exchange(*address, *address + value);
}
inline unsigned atomicMax(unsigned* address, unsigned value) {
  return std::exchange(*address, std::max(*address, value));
}

template <class T>
T __ldg(const T* address) {
  return *address;
}
inline unsigned min(unsigned a, unsigned b) { return std::min(a, b); }
inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned bits) {
  return static_cast<unsigned>((std::uint64_t{high} << 32 | low) << (bits & 31) >> 32);
}
inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  const std::uint64_t bytes = std::uint64_t{high} << 32 | low;
  unsigned result = 0;
  for (unsigned k = 0; k < 4; ++k) result |= (bytes >> 8 * (selector >> 4 * k & 7) & 255) << 8 * k;
  return result;
}
// NOLINTEND

namespace vacate::gpu {

inline std::byte* shared_memory() { return host_cuda::running.shared; }

inline unsigned warp_sum(unsigned value) {
  const std::uint64_t* values = host_cuda::meet_warp(value);
  std::uint64_t sum = 0;
  for (unsigned lane = 0; lane < 32; ++lane) sum += values[lane];
  return static_cast<unsigned>(sum);
}

}  // namespace vacate::gpu
