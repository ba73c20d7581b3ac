// Devices and their memory.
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

std::shared_ptr<void> allocate(int device, std::size_t bytes) {
  const DeviceScope scope(device);
  void* address = nullptr;
  const cudaError_t status = cudaMalloc(&address, bytes + (bytes == 0 ? 1 : 0));
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check(status, "allocating");
  std::shared_ptr<void> memory(address, [](void* owned) { cudaFree(owned); });
  zero_bytes(device, address, bytes, nullptr);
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
  synchronize(device, stream);
}

}  // namespace vacate::gpu
