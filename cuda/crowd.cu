// The crowds' stages on CUDA: a kernel for each.
#include "crowd/rules/bdi.hpp"
#include "crowd/rules/doorways.hpp"
#include "crowd/rules/floor_field.hpp"
#include "crowd/run.hpp"
#include "launch.cuh"

namespace vacate::gpu {
namespace {

/// A thread takes several cells, to spread the cost of finding its room.
template <class Stage>
constexpr u32 kItemsPerThread = Stage::kGrain == crowd::Grain::item ? 1 : 4;
constexpr u32 kThreads = 128;
/// Per multiprocessor. Left to aim for more, the compiler spills registers.
constexpr u32 kLeastBlocks = 4;

template <class Stage, class View>
__global__ void __launch_bounds__(kThreads, kLeastBlocks)
    run_stage(const __grid_constant__ View view, u32 threads_per_room) {
  const u64 thread = u64{blockIdx.x} * blockDim.x + threadIdx.x;
  const auto room = static_cast<i64>(thread / threads_per_room);
  if (room >= view.batch.rooms) return;
  const Stage stage(view, room);
  if (!stage.due()) return;
  auto index = static_cast<u32>(thread - room * threads_per_room);
  VACATE_UNROLL
  for (u32 k = 0; k < kItemsPerThread<Stage>; ++k, index += threads_per_room) {
    if (index < Stage::items(view)) stage.template run<crowd::OneLane>(index);
  }
}

template <class Stage, class View>
void launch_stage(const View& view, cudaStream_t stream) {
  const u32 threads_per_room = divide_up(Stage::items(view), kItemsPerThread<Stage>);
  if (threads_per_room == 0) return;
  launch(run_stage<Stage, View>, thread_per_item(view.batch.rooms * threads_per_room, kThreads),
         stream, view, threads_per_room);
}

template <class View, class... Stage>
void launch_stages(const View& view, crowd::Stages<Stage...> /*stages*/, cudaStream_t stream) {
  (launch_stage<Stage>(view, stream), ...);
}

}  // namespace

void run_crowd(crowd::AnyView view, int device, Stream stream) {
  const DeviceScope scope(device);
  std::visit(
      [&](const auto* each) {
        launch_stages(*each, stages_of(*each), static_cast<cudaStream_t>(stream));
      },
      view);
}

}  // namespace vacate::gpu
