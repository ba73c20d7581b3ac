// Calls one function many times; on a GPU, by replaying CUDA graphs of it.
#pragma once

#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <functional>
#include <memory>
#include <string_view>

#include "vacate/error.hpp"

#ifdef VACATE_TORCH_CUDA
#include <ATen/cuda/CUDAGraph.h>
#endif

namespace vacate::learn {

/// A graph holds the host's values as they were at its capture, so whatever changes from call to
/// call must be on the device.
class Repeater {
 public:
  /// Calls that run eagerly, while the libraries choose kernels and allocate workspaces. They are
  /// calls like the rest, so there is nothing to undo before the capture.
  static constexpr std::int64_t kEagerCalls = 3;
  static constexpr std::int64_t kCallsPerReplay = 8;
  /// `last` is false in a call that the same replay follows with another.
  using Body = std::function<void(bool last)>;

  Repeater(at::Device device, bool graph, Body body)
      : body_(std::move(body)), device_(device), graph_(graph && device.is_cuda()) {}

  /// Queues the calls on the current stream. It waits only until the graphs are made.
  void repeat(std::int64_t times) {
    if (!graph_) {
      for (; times > 0; --times) body_(true);
      return;
    }
    if (!one_) times -= prepare(times);
    for (; times >= kCallsPerReplay; times -= kCallsPerReplay) many_();
    for (; times > 0; --times) one_();
  }

 private:
  /// Makes the eager calls that are due, up to `times`, and the graphs if that leaves any. Returns
  /// how many calls it made.
  std::int64_t prepare(std::int64_t times) {
    // The default stream cannot be captured, and cuBLAS keeps a workspace for each stream.
    const c10::impl::VirtualGuardImpl cuda(at::kCUDA);
    if (!side_) side_ = cuda.getStreamFromGlobalPool(device_);
    cuda.getStream(device_).synchronize();
    const c10::StreamGuard guard(*side_);
    std::int64_t made = 0;
    for (; made < times && eager_calls_ < kEagerCalls; ++made, ++eager_calls_) body_(true);
    side_->synchronize();
    if (made < times) capture();
    return made;
  }

  void capture() {
#ifdef VACATE_TORCH_CUDA
    // The graphs share a pool of their own, and cannot reuse what the eager calls left cached.
    c10::cuda::CUDACachingAllocator::emptyCache();
    const c10::MempoolId_t pool = at::cuda::graph_pool_handle();
    const auto record = [&](std::int64_t calls) -> std::function<void()> {
      auto graph = std::make_shared<at::cuda::CUDAGraph>();
      // Other threads, such as NCCL's, may call CUDA meanwhile, which the global mode forbids.
      graph->capture_begin(pool, cudaStreamCaptureModeThreadLocal);
      try {
        for (; calls > 0; --calls) body_(calls == 1);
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
    };
    many_ = record(kCallsPerReplay);
    one_ = record(1);
#else
    throw InputError("this build has no CUDA graphs; train with --no-graph");
#endif
  }

  Body body_;
  at::Device device_;
  bool graph_;
  std::optional<c10::Stream> side_;
  std::int64_t eager_calls_ = 0;
  std::function<void()> many_;
  std::function<void()> one_;
};

}  // namespace vacate::learn
