// Devices and their memory.
#include <format>

#include "base/words.hpp"
#include "gpu.hpp"
#include "launch.cuh"

namespace vacate::gpu {

int device_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

std::string why_none() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  cudaGetLastError();
  if (status == cudaErrorInsufficientDriver) return "no NVIDIA driver for CUDA 13 was found";
  return cudaGetErrorString(status);
}

int capability(int device) {
  int major = 0;
  int minor = 0;
  check(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, device),
        "asking the GPU");
  check(cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, device),
        "asking the GPU");
  return 10 * major + minor;
}

std::string why_unfit(int device) {
  const int own = capability(device);
  int driver = 0;
  check(cudaDriverGetVersion(&driver), "asking the driver");
  // In CMake's words: `90-real` is machine code, `90-virtual` is PTX, and `90` is both.
  for (std::string_view list = VACATE_GPU_CODE; !list.empty();) {
    std::string_view kind = cut(list, ',');
    const std::string_view name = cut(kind, '-');
    const int built = number_in<int>(name.substr(0, name.find_first_of("af"))).value_or(0);
    if (built > own) continue;
    if (kind != "virtual" && built / 10 == own / 10) return {};
    if (kind != "real" && driver >= CUDART_VERSION) return {};
  }
  if (own < 75)
    return std::format("CUDA 13 does not run on this {} (sm_{})", hardware(device), own);
  return std::format(
      "this copy of vacate has no code for the {} (sm_{}), only for {}: build it again in a new "
      "folder, or install it again, with CUDAARCHS={} in the environment",
      hardware(device), own, VACATE_GPU_CODE, own);
}

std::string hardware(int device) {
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "describing the device");
  return static_cast<const char*>(properties.name);
}

std::size_t free_memory(int device) {
  const DeviceScope scope(device);
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "measuring memory");
  return free;
}

void synchronize(int device, Stream stream) {
  const DeviceScope scope(device);
  check(cudaStreamSynchronize(static_cast<cudaStream_t>(stream)), "running queued work");
}

void follow_other_streams(int device, Stream stream) {
  const DeviceScope scope(device);
  cudaStreamCaptureStatus capture{};
  check(cudaStreamIsCapturing(static_cast<cudaStream_t>(stream), &capture), "using a new stream");
  if (capture == cudaStreamCaptureStatusNone) check(cudaDeviceSynchronize(), "running queued work");
}

std::function<void()> capture(int device, const std::function<void(Stream)>& queue) {
  const DeviceScope scope(device);
  return [device, replay = record_graph(queue)] {
    const DeviceScope replaying(device);
    replay();
  };
}

std::shared_ptr<void> allocate(int device, std::size_t bytes) {
  const DeviceScope scope(device);
  void* address = nullptr;
  const cudaError_t status = cudaMalloc(&address, bytes + (bytes == 0 ? 1 : 0));
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status, "allocating");
  std::shared_ptr<void> memory(address, [device](void* owned) {
    try {
      const DeviceScope freeing(device);
      cudaFree(owned);
    } catch (const DeviceError&) {
      // The runtime has shut down with the process, and the memory has gone with it.
    }
  });
  zero_bytes(device, address, bytes, nullptr);
  synchronize(device, nullptr);
  return memory;
}

void copy_bytes(int device, void* to, const void* from, std::size_t bytes, Stream stream) {
  const DeviceScope scope(device);
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, static_cast<cudaStream_t>(stream)),
        "copying");
  synchronize(device, stream);
}

void zero_bytes(int device, void* memory, std::size_t bytes, Stream stream) {
  const DeviceScope scope(device);
  check(cudaMemsetAsync(memory, 0, bytes, static_cast<cudaStream_t>(stream)), "clearing memory");
}

}  // namespace vacate::gpu
