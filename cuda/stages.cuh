// Runs a view's stages on CUDA, with a kernel for each. A .cu file instantiates `run` for its
// views.
#pragma once

#include "gpu.hpp"
#include "launch.cuh"
#include "rules/stage.hpp"

namespace vacate::gpu {

/// A thread takes several cells, to spread the cost of finding its room.
template <class Stage>
constexpr u32 kItemsPerThread = Stage::kGrain == rules::Grain::item ? 1 : 4;
constexpr u32 kStageThreads = 128;
/// Per multiprocessor. Left to aim for more, the compiler spills registers.
constexpr u32 kLeastStageBlocks = 4;

template <class Stage, class View>
__global__ void __launch_bounds__(kStageThreads, kLeastStageBlocks)
    run_stage(const __grid_constant__ View view, i64 rooms, u32 threads_per_room) {
  const u64 thread = u64{blockIdx.x} * blockDim.x + threadIdx.x;
  const auto room = static_cast<i64>(thread / threads_per_room);
  if (room >= rooms) return;
  const Stage stage(view, room);
  if (!stage.due()) return;
  auto index = static_cast<u32>(thread - room * threads_per_room);
  VACATE_UNROLL
  for (u32 k = 0; k < kItemsPerThread<Stage>; ++k, index += threads_per_room) {
    if (index < Stage::items(view)) stage.template run<rules::OneLane>(index);
  }
}

template <class Stage, class View>
void launch_stage(const View& view, i64 rooms, cudaStream_t stream) {
  const u32 threads_per_room = divide_up(Stage::items(view), kItemsPerThread<Stage>);
  if (rooms * threads_per_room == 0) return;
  launch(run_stage<Stage, View>, thread_per_item(rooms * threads_per_room, kStageThreads), stream,
         view, rooms, threads_per_room);
}

template <class View, class... Stage>
void launch_stages(const View& view, rules::Stages<Stage...> /*stages*/, i64 rooms,
                   cudaStream_t stream) {
  (launch_stage<Stage>(view, rooms, stream), ...);
}

template <class View>
void run(const View& view, i64 rooms, int device, Stream stream) {
  const DeviceScope scope(device);
  launch_stages(view, stages_of(view), rooms, static_cast<cudaStream_t>(stream));
}

}  // namespace vacate::gpu
