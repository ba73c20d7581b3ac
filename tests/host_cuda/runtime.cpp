// The CUDA runtime and CUB calls of toolkit.cuh and device_wide.hpp. There are two devices, and
// work is done as soon as it is queued.
#include <cstdlib>
#include <numeric>
#include <string_view>

#include "device_wide.hpp"

namespace host_cuda {
namespace {

constexpr int kDevices = 2;
constexpr std::size_t kMemoryBytes = std::size_t{8} << 30U;
int current_device = 0;

}  // namespace

Calls& calls() {
  static Calls made;
  return made;
}

void note_queued(cudaStream_t stream) { calls().queued.emplace_back(current_device, stream); }

cudaError_t launch(const cudaLaunchConfig_t& config, const std::function<void()>& thread) {
  const unsigned blocks = config.gridDim.x;
  const unsigned threads = config.blockDim.x;
  const bool cooperative = config.numAttrs > 0 && config.attrs->val.cooperative != 0;
  if (blocks == 0 || threads == 0 || threads > 1024 || threads % 32 != 0 ||
      config.dynamicSmemBytes > std::size_t{48} << 10U ||
      (cooperative && blocks > kProcessors * kBlocksPerProcessor)) {
    return cudaErrorInvalidConfiguration;
  }
  note_queued(config.stream);
  return run_grid(blocks, threads, config.dynamicSmemBytes, cooperative ? blocks : 1, thread)
             ? cudaSuccess
             : cudaErrorLaunchFailure;
}

}  // namespace host_cuda

// NOLINTBEGIN(readability-identifier-naming,*-no-malloc): CUDA's names.
cudaError_t cudaGetLastError() { return cudaSuccess; }

const char* cudaGetErrorString(cudaError_t status) {
  return status == cudaErrorLaunchFailure ? "threads wait for ever" : "invalid request";
}

cudaError_t cudaGetDeviceCount(int* count) {
  *count = host_cuda::kDevices;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* device) {
  *device = host_cuda::current_device;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  host_cuda::current_device = device;
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  std::ranges::copy(std::string_view("CUDA on fibers"), std::begin(properties->name));
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int /*device*/) {
  *value = host_cuda::kProcessors;
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  *free = *total = host_cuda::kMemoryBytes;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  ++host_cuda::calls().allocations;
  const bool made = bytes <= host_cuda::kMemoryBytes && posix_memalign(memory, 256, bytes) == 0;
  return made ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFree(void* memory) {
  std::free(memory);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  host_cuda::note_queued(stream);
  std::memcpy(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t stream) {
  host_cuda::note_queued(stream);
  std::memset(memory, value, bytes);
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) {
  ++host_cuda::calls().waits;
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming,*-no-malloc)

namespace vacate::gpu {
namespace {

/// Answers a request for the size, or else fills the scratch memory as CUB might.
bool only_sizing(void* scratch, std::size_t& scratch_bytes, cudaStream_t stream) {
  if (scratch == nullptr) {
    scratch_bytes = 1000;
    return true;
  }
  cudaMemsetAsync(scratch, 0xA5, scratch_bytes, stream);
  return false;
}

}  // namespace

cudaError_t list_flagged(void* scratch, std::size_t& scratch_bytes, const rules::u8* flags,
                         rules::i64 size, rules::u32* indices, rules::u32* count,
                         cudaStream_t stream) {
  if (only_sizing(scratch, scratch_bytes, stream)) return cudaSuccess;
  *count = 0;
  for (rules::u32 index = 0; index < size; ++index) {
    if (flags[index] != 0) indices[(*count)++] = index;
  }
  return cudaSuccess;
}

cudaError_t sum_statistics(void* scratch, std::size_t& scratch_bytes, const Statistics* rooms,
                           rules::i64 size, Statistics* sum, cudaStream_t stream) {
  if (only_sizing(scratch, scratch_bytes, stream)) return cudaSuccess;
  *sum = std::accumulate(rooms, rooms + size, Statistics{}, rules::AddStatistics{});
  return cudaSuccess;
}

}  // namespace vacate::gpu
