// The host functions that size grids and launch the kernels.
#pragma once

#include "launch.cuh"
#include "rules/tiling.hpp"

namespace vacate::gpu {

/// Rooms to restart: `count[0]` of `rooms`, or with null the whole batch.
struct RoomList {
  const u32* rooms = nullptr;
  const u32* count = nullptr;
};

/// Rooms whose words fit in a warp's lanes.
namespace small {
inline constexpr u32 kMostWords = kWarp;

void select(const Batch& batch, const rules::Selection& selection, cudaStream_t stream);
void nearest(const Batch& batch, u64* out, cudaStream_t stream);
void step(const Batch& batch, const rules::StepCall& call, int processors, cudaStream_t stream);
void restart(const Batch& batch, RoomList list, u64* people_out, int processors,
             cudaStream_t stream);
}  // namespace small

/// The rules that shift, on larger rooms.
namespace tiles {
inline constexpr u32 kMostWords = 2048;

void nearest(const Batch& batch, const rules::Tiling& tiling, u64* out, cudaStream_t stream);
/// Only marks `Batch::restarting`.
void step(const Batch& batch, const rules::Tiling& tiling, rules::StepCall call,
          cudaStream_t stream);
}  // namespace tiles

/// The rules that count over a whole room, on larger rooms.
namespace teams {
struct Teams {
  u32 count = 0;
  u32 blocks = 0;  ///< in each team
  u32 threads = 0;
  u32 slots = 0;  ///< words for each thread
  u64* scratch = nullptr;
};

Teams form(const Batch& sizes, int processors);
std::size_t scratch_bytes(const Teams& teams);
void select(const Batch& batch, const Teams& teams, const rules::Selection& selection,
            cudaStream_t stream);
void restart(const Batch& batch, const Teams& teams, RoomList list, u64* people_out,
             cudaStream_t stream);
}  // namespace teams

/// For `mask`, `cell` and `directions` actions.
void pack_action(const Batch& batch, const rules::Selection& selection, cudaStream_t stream);
void expand(const Batch& batch, const rules::Expansion& expansion, cudaStream_t stream);

}  // namespace vacate::gpu
