// Route planes: a warp reads and writes a room together, and its first lane searches.
#include "evaluate/routes/search.hpp"
#include "launch.cuh"

namespace vacate::gpu {
namespace {

/// With no `scratch` the room is in shared memory.
template <class Routes>
__global__ void __launch_bounds__(kWarp)
    draw_room(const __grid_constant__ RouteCall call, std::byte* scratch, std::size_t room_bytes) {
  Routes routes(call, blockIdx.x,
                scratch != nullptr ? scratch + blockIdx.x * room_bytes : shared_memory());
  const auto lane = static_cast<int>(threadIdx.x);
  const int cells = call.rows * call.cols;
  bool unchanged = call.earlier != nullptr;
  for (int i = lane; unchanged && i < cells; i += kWarp) unchanged = routes.unchanged(i);
  if (!__any_sync(kAllLanes, !unchanged)) {
    for (int i = lane; i < cells; i += kWarp) routes.copy(i);
    return;
  }
  const int width = call.cols + 2;
  for (int i = lane; i < (call.rows + 2) * width; i += kWarp) {
    routes.read(i / width - 1, i % width - 1);
  }
  __syncwarp();
  if (lane == 0) routes.search();
  __syncwarp();
  for (int i = lane; i < cells; i += kWarp) routes.write(i / call.cols, i % call.cols);
}

}  // namespace

void draw_routes(const RouteCall& call, std::byte* scratch, Stream stream) {
  const DeviceScope scope(call.device.index);
  const std::size_t bytes = rules::route_room_bytes(call.rows, call.cols);
  const bool shared = bytes <= rules::kMostSharedRouteBytes;
  rules::with_routes(call, [&]<class Routes>() {
    launch(draw_room<Routes>, {call.rooms, kWarp, shared ? bytes : 0},
           static_cast<cudaStream_t>(stream), call, shared ? nullptr : scratch, bytes);
  });
}

}  // namespace vacate::gpu
