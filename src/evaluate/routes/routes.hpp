// Input planes that show a network the way out, allowing for fire and for queues.
// docs/training.md says how the routes are found.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "vacate/config.hpp"

namespace vacate {

/// The first four are the observation's own. All lie between -1 and 1 in a room of any size.
namespace route_plane {
enum Index : std::uint8_t {
  walls,
  exits,
  people,
  fire,  ///< 0 when fire is off
  /// On an open cell, for those who could be the one to enter it, the mean of: 1 if that brings
  /// them along their route, 0 if it leaves them as far from its end, and -1 otherwise.
  progress,
  /// On an open cell, 1 if entering lowers someone's D, else -1 if someone can enter; otherwise 0.
  tier,
  queue,     ///< w / (w + 8), where someone here would wait w steps for their turn at the exit
  nearness,  ///< 4 / (4 + the moves to that exit); 0 where there is no way out
  count
};
}  // namespace route_plane

/// Observations, and where their route planes go. All memory is on `device`.
struct RouteCall {
  std::int64_t rooms = 0;
  int rows = 0;
  int cols = 0;
  int planes = 3;  ///< of the observation: 3, or 5 with fire
  int neighbours = 4;
  Format format = Format::float32;    ///< of both arrays: float32 or bfloat16
  const void* observation = nullptr;  ///< [N, C, planes]
  void* out = nullptr;                ///< [N, C, route_plane::count], aligned to 16 bytes
  /// If given, the `routes` policy's mask, [N, C], is written here in place of `out`.
  std::uint8_t* selected = nullptr;
  /// Optional: what an earlier call wrote for these rooms. One that has not changed since is copied
  /// from here and not searched again.
  const void* earlier = nullptr;
  Device device;
  int threads = 1;  ///< CPU only
};

/// Working space that the call needs on its device; 0 on the CPU and for small rooms.
std::size_t route_scratch_bytes(const RouteCall& call);
/// On CUDA it only queues a kernel. The CPU and a GPU give the same bits.
void draw_routes(const RouteCall& call, std::span<std::byte> scratch, Stream stream = nullptr);

namespace gpu {
void draw_routes(const RouteCall& call, std::byte* scratch, Stream stream);
}

}  // namespace vacate
