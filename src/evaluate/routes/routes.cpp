#include "evaluate/routes/search.hpp"

#include <algorithm>
#include <format>
#include <memory>

#include "gpu.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

void check(const RouteCall& call, std::span<std::byte> scratch) {
  if (call.rooms < 0 || std::min(call.rows, call.cols) < 1 ||
      std::max(call.rows, call.cols) > kMaxSide || (call.planes != 3 && call.planes != 5)) {
    throw InputError(std::format(
        "{} rooms of {}x{} with {} planes are no observation: give 3 or 5 planes, and sides of 1 "
        "to {}",
        call.rooms, call.rows, call.cols, call.planes, kMaxSide));
  }
  if (call.neighbours != 4 && call.neighbours != 8) {
    throw InputError(std::format("routes take 4 or 8 neighbours, not {}", call.neighbours));
  }
  if (call.format != Format::float32 && call.format != Format::bfloat16) {
    throw InputError("route planes hold fractions: observe in float32 or bfloat16");
  }
  const auto aligned = [](const void* memory) {
    return reinterpret_cast<std::uintptr_t>(memory) % 16 == 0;
  };
  if (!aligned(call.out) || !aligned(call.earlier) || !aligned(scratch.data())) {
    throw InputError("route planes and their scratch must start at a multiple of 16 bytes");
  }
  if (scratch.size() < route_scratch_bytes(call)) {
    throw InputError(std::format("these routes need {} bytes of scratch, not {}",
                                 route_scratch_bytes(call), scratch.size()));
  }
}

template <class Routes>
void draw_room(const RouteCall& call, std::int64_t room, std::byte* memory) {
  Routes routes(call, room, memory);
  const int cells = call.rows * call.cols;
  bool unchanged = call.earlier != nullptr;
  for (int cell = 0; unchanged && cell < cells; ++cell) unchanged = routes.unchanged(cell);
  if (unchanged) {
    for (int cell = 0; cell < cells; ++cell) routes.copy(cell);
    return;
  }
  for (int row = -1; row <= call.rows; ++row) {
    for (int col = -1; col <= call.cols; ++col) routes.read(row, col);
  }
  routes.search();
  for (int row = 0; row < call.rows; ++row) {
    for (int col = 0; col < call.cols; ++col) routes.write(row, col);
  }
}

template <class Routes>
void draw_on_cpu(const RouteCall& call) {
  const auto threads = static_cast<int>(std::clamp<std::int64_t>(call.threads, 1, call.rooms));
  const std::size_t bytes = rules::route_room_bytes(call.rows, call.cols);
  const auto memory = std::make_unique_for_overwrite<std::byte[]>(threads * bytes);
#pragma omp parallel for num_threads(threads)
  for (int thread = 0; thread < threads; ++thread) {
    const std::int64_t end = call.rooms * (thread + 1) / threads;
    for (std::int64_t room = call.rooms * thread / threads; room < end; ++room) {
      draw_room<Routes>(call, room, memory.get() + thread * bytes);
    }
  }
}

}  // namespace

std::size_t route_scratch_bytes(const RouteCall& call) {
  const std::size_t bytes = rules::route_room_bytes(call.rows, call.cols);
  return call.device.is_cuda() && bytes > rules::kMostSharedRouteBytes ? call.rooms * bytes : 0;
}

void draw_routes(const RouteCall& call, std::span<std::byte> scratch, Stream stream) {
  check(call, scratch);
  if (call.rooms == 0) return;
  if constexpr (gpu::kBuilt) {
    if (call.device.is_cuda()) return gpu::draw_routes(call, scratch.data(), stream);
  }
  rules::with_routes(call, [&]<class Routes>() { draw_on_cpu<Routes>(call); });
}

}  // namespace vacate
