// The module's own CUDA calls.
#pragma once

#include "vacate/device.hpp"
#include "vacate/error.hpp"

#ifdef VACATE_PYTHON_CUDA
#include <cuda_runtime_api.h>
#endif

namespace vacate::python {

/// Makes later work on `stream` follow what is queued on every other. It waits for the whole
/// device, because the stream of the previous call may no longer exist. A stream that is being
/// captured runs nothing, and a wait would end its capture.
inline void follow_other_streams([[maybe_unused]] Device device, [[maybe_unused]] Stream stream) {
#ifdef VACATE_PYTHON_CUDA
  const auto check = [](cudaError_t status) {
    if (status == cudaSuccess) return;
    cudaGetLastError();
    throw DeviceError(std::string("CUDA failed on a new stream: ") + cudaGetErrorString(status));
  };
  int before = 0;
  check(cudaGetDevice(&before));
  check(cudaSetDevice(device.index));
  cudaStreamCaptureStatus capture{};
  cudaError_t status = cudaStreamIsCapturing(static_cast<cudaStream_t>(stream), &capture);
  if (status == cudaSuccess && capture == cudaStreamCaptureStatusNone) {
    status = cudaDeviceSynchronize();
  }
  if (before != device.index) cudaSetDevice(before);
  check(status);
#endif
}

}  // namespace vacate::python
