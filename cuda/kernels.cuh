// The host functions that size grids and launch the kernels.
#pragma once

#include "launch.cuh"
#include "rules/tiling.hpp"

namespace vacate::gpu {

/// The first `*count` of `rooms`, in no order, wait for their people to be placed.
struct RoomList {
  u32* rooms = nullptr;
  u32* count = nullptr;
};

/// Rooms whose words fit in a warp's lanes, two in each. Every call is one launch.
namespace small {
inline constexpr u32 kMostWords = 2 * kWarp;

void step(const Batch& batch, rules::WholeStep whole, int processors, cudaStream_t stream);
void select_at_random(const Batch& batch, const rules::Selection& selection, cudaStream_t stream);
void nearest(const Batch& batch, u64* out, cudaStream_t stream);
void restart(const Batch& batch, const u8* which, u64* people_out, cudaStream_t stream);
}  // namespace small

/// The rules that shift, on larger rooms.
namespace tiles {
inline constexpr u32 kMostWords = 2048;

void nearest(const Batch& batch, const rules::Tiling& tiling, u64* out, cudaStream_t stream);
/// If the call restarts rooms, it opens their episodes and lists them.
void step(const Batch& batch, const rules::Tiling& tiling, const rules::StepCall& call,
          RoomList list, cudaStream_t stream);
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
/// Opens the episodes of the rooms whose flag is set, or of all, and lists them.
void open(const Batch& batch, const u8* which, RoomList list, cudaStream_t stream);
void place(const Batch& batch, const Teams& teams, RoomList list, u64* people_out,
           cudaStream_t stream);
}  // namespace teams

/// For `mask`, `cell` and `directions` actions.
void pack_action(const Batch& batch, const rules::Selection& selection, cudaStream_t stream);
void expand(const Batch& batch, const rules::Expansion& expansion, cudaStream_t stream);

}  // namespace vacate::gpu
