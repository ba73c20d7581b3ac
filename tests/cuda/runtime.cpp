// The CUDA runtime and CUB calls of toolkit.cuh and toolkit_calls.hpp. There are two devices, and
// work is done as soon as it is queued.
#include <cstdlib>
#include <numeric>
#include <string_view>

#include "toolkit_calls.hpp"

namespace host_cuda {
namespace {

constexpr std::size_t kMemoryBytes = std::size_t{8} << 30U;
/// The address of an element stands for that device's context.
std::array<int, 2> contexts{0, 1};
int* current = nullptr;

/// As in CUDA, a call that needs a device opens the first one's context if there is none.
int use_device() {
  if (current == nullptr) current = contexts.data();
  calls().contexts.insert(*current);
  return *current;
}

}  // namespace

Machine& machine() {
  static Machine settings;
  return settings;
}

Calls& calls() {
  static Calls made;
  return made;
}

void note_queued(cudaStream_t stream) { calls().queued.emplace_back(use_device(), stream); }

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
  ++calls().launches;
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
  *count = static_cast<int>(host_cuda::contexts.size());
  return cudaSuccess;
}

cudaError_t cudaDriverGetVersion(int* version) {
  *version = host_cuda::machine().driver;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int device) {
  host_cuda::current = &host_cuda::contexts.at(device);
  host_cuda::use_device();
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  std::ranges::copy(std::string_view("CUDA on fibers"), std::begin(properties->name));
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device) {
  const int capability = host_cuda::machine().capabilities.at(device);
  *value = std::array{host_cuda::kProcessors, capability / 10, capability % 10}.at(attribute);
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(std::size_t* free, std::size_t* total) {
  host_cuda::use_device();
  *free = *total = host_cuda::kMemoryBytes;
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  host_cuda::use_device();
  ++host_cuda::calls().allocations;
  const bool made = bytes <= host_cuda::kMemoryBytes && posix_memalign(memory, 256, bytes) == 0;
  return made ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFree(void* memory) {
  host_cuda::use_device();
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

cudaError_t cudaStreamIsCapturing(cudaStream_t /*stream*/, cudaStreamCaptureStatus* status) {
  *status = cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

cudaError_t cudaDeviceSynchronize() { return cudaStreamSynchronize(nullptr); }

cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) {
  host_cuda::use_device();
  ++host_cuda::calls().waits;
  return cudaSuccess;
}
// NOLINTEND(readability-identifier-naming,*-no-malloc)

namespace vacate::gpu {

cudaError_t sum_statistics(void* scratch, std::size_t& scratch_bytes, const Statistics* rooms,
                           rules::i64 size, Statistics* sum, cudaStream_t stream) {
  if (scratch == nullptr) {
    scratch_bytes = 1000;
    return cudaSuccess;
  }
  cudaMemsetAsync(scratch, 0xA5, scratch_bytes, stream);  // as CUB might
  *sum = std::accumulate(rooms, rooms + size, Statistics{}, rules::AddStatistics{});
  return cudaSuccess;
}

void* current_context() { return host_cuda::current; }
void set_context(void* context) { host_cuda::current = static_cast<int*>(context); }

std::function<void()> record_graph(const std::function<void(Stream)>& queue) {
  return [queue] { queue(nullptr); };
}

}  // namespace vacate::gpu
