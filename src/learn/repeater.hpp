// Calls one function many times; on a GPU, by replaying a CUDA graph of it.
#pragma once

#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "vacate/error.hpp"

#ifdef VACATE_TORCH_CUDA
#include <ATen/cuda/CUDAGraph.h>
#endif

namespace vacate::learn {

/// Records the kernels that `body` queues on the current stream, without running them, and returns
/// what queues them again.
inline std::function<void()> capture([[maybe_unused]] const std::function<void()>& body) {
#ifdef VACATE_TORCH_CUDA
  // The graph has a memory pool of its own, and cannot reuse what the eager calls left cached.
  c10::cuda::CUDACachingAllocator::emptyCache();
  auto graph = std::make_shared<at::cuda::CUDAGraph>();
  // NCCL's watchdog thread queries events meanwhile, which the global mode forbids.
  graph->capture_begin({0, 0}, cudaStreamCaptureModeThreadLocal);
  try {
    body();
  } catch (const std::exception& error) {
    try {
      graph->capture_end();
    } catch (const c10::Error&) {
      // A spoilt capture ends with an error of its own; the first one names the cause.
    }
    const std::string_view cause = error.what();
    throw InputError(c10::str("the update cannot be captured in a CUDA graph (",
                              cause.substr(0, cause.find('\n')), "); train with --no-graph"));
  }
  graph->capture_end();
  return [graph] { graph->replay(); };
#else
  throw InputError("this build has no CUDA graphs; train with --no-graph");
#endif
}

class Repeater {
 public:
  /// Calls that run eagerly, while the libraries choose kernels and allocate workspaces. They are
  /// calls like the rest, so there is nothing to undo before the capture.
  static constexpr std::int64_t kEagerCalls = 3;

  Repeater(at::Device device, bool graph, std::function<void()> body)
      : body_(std::move(body)), graph_(graph) {
    // The default stream cannot be captured.
    if (device.is_cuda()) stream_ = cuda().getStreamFromGlobalPool(device);
  }

  /// Runs after the work on the current stream, and waits until it is done.
  void repeat(std::int64_t times) {
    if (stream_) cuda().getStream(stream_->device()).synchronize();
    const c10::OptionalStreamGuard guard(stream_);
    for (std::int64_t i = 0; i < times; ++i) {
      if (stream_ && graph_ && calls_ >= kEagerCalls && !replay_) {
        stream_->synchronize();
        replay_ = capture(body_);
      }
      (replay_ ? replay_ : body_)();
      ++calls_;
    }
    if (stream_) stream_->synchronize();
  }

  /// A graph holds the host's values as they were at its capture. Call this when one changes.
  void recapture() { replay_ = nullptr; }

 private:
  static c10::impl::VirtualGuardImpl cuda() { return {at::kCUDA}; }

  std::function<void()> body_;
  std::function<void()> replay_;
  bool graph_;
  std::optional<c10::Stream> stream_;
  std::int64_t calls_ = 0;
};

}  // namespace vacate::learn
