// Checked CUDA calls and kernel launches.
#pragma once

#include <string>

#include "toolkit_calls.hpp"
#include "vacate/error.hpp"

namespace vacate::gpu {

using rules::Batch;
using rules::divide_up;
using rules::i64;
using rules::u32;
using rules::u64;
using rules::u8;

inline constexpr u32 kWarp = 32;
inline constexpr u32 kAllLanes = ~0U;

inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or other users of the runtime would take the error for theirs
  throw DeviceError(std::string("CUDA failed while ") + doing + ": " + cudaGetErrorString(status));
}

/// Makes a device current for a while. It goes back by the context, because choosing the previous
/// device would open a context there, and in a thread that has used none that is GPU 0.
class DeviceScope {
 public:
  explicit DeviceScope(int device) { check(cudaSetDevice(device), "choosing the device"); }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() { set_context(before_); }

 private:
  void* before_ = current_context();
};

struct Grid {
  i64 blocks = 0;
  u32 threads = 0;
  std::size_t shared_bytes = 0;
  bool cooperative = false;  ///< the blocks wait for each other, so all must run at once
};

inline Grid thread_per_item(i64 items, u32 threads = 256) {
  return {divide_up<i64>(items, threads), threads};
}

template <class... Parameters, class... Arguments>
void launch(void (*kernel)(Parameters...), const Grid& grid, cudaStream_t stream,
            const Arguments&... arguments) {
  cudaLaunchAttribute cooperative{};
  cooperative.id = cudaLaunchAttributeCooperative;
  cooperative.val.cooperative = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<u32>(grid.blocks));
  config.blockDim = dim3(grid.threads);
  config.dynamicSmemBytes = grid.shared_bytes;
  config.stream = stream;
  config.attrs = &cooperative;
  config.numAttrs = grid.cooperative ? 1 : 0;
  check(cudaLaunchKernelEx(&config, kernel, arguments...), "launching a kernel");
}

}  // namespace vacate::gpu
