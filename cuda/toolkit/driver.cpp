#include <cuda.h>

#include "launch.cuh"

namespace vacate::gpu {
namespace {

/// Through the runtime, since linking the driver would keep a program from starting without one.
template <class Function>
Function from_driver(const char* name) {
  void* function = nullptr;
  check(cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableDefault),
        "loading the driver");
  return reinterpret_cast<Function>(function);
}

}  // namespace

void* current_context() {
  static const auto kGet = from_driver<decltype(&cuCtxGetCurrent)>("cuCtxGetCurrent");
  CUcontext context = nullptr;
  kGet(&context);
  return context;
}

void set_context(void* context) {
  static const auto kSet = from_driver<decltype(&cuCtxSetCurrent)>("cuCtxSetCurrent");
  kSet(static_cast<CUcontext>(context));
}

std::function<void()> record_graph(const std::function<void(Stream)>& queue) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "making a stream");
  const std::shared_ptr<void> own_stream(stream, cudaStreamDestroy);
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal), "starting a graph");
  queue(stream);
  cudaGraph_t graph = nullptr;
  check(cudaStreamEndCapture(stream, &graph), "recording a graph");
  const std::shared_ptr<void> own_graph(graph, cudaGraphDestroy);
  cudaGraphExec_t runnable = nullptr;
  check(cudaGraphInstantiate(&runnable, graph), "preparing a graph");
  return [owned = std::shared_ptr<CUgraphExec_st>(runnable, cudaGraphExecDestroy)] {
    check(cudaGraphLaunch(owned.get(), nullptr), "replaying a graph");
  };
}

}  // namespace vacate::gpu
