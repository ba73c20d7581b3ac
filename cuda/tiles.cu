// Steps larger rooms, a tile to a block. Each thread keeps a few words of every plane in registers,
// and a shift passes through shared memory.
#include "room_list.cuh"
#include "rules/step.hpp"
#include "warp_cells.cuh"

namespace vacate::gpu::tiles {
namespace {

using rules::Outcome;
using rules::Tiling;

/// Words in each thread.
constexpr int kSlots = 4;
constexpr u32 kMostThreads = kMostWords / kSlots;
/// A warp holds so many neighbouring words, so a thread's slots lie a fixed distance apart.
constexpr u32 kWarpWords = kSlots * kWarp;
/// Shared memory starts with the block's sums. Then come two buffers, each a ring of words followed
/// by a copy of the first warp's, so that a thread wraps round once for all its slots.
constexpr std::size_t kSumBytes = 32;

class TileBoard : public rules::OneRoom {
 public:
  using Word = u64;
  using Int = u32;
  using Plane = std::array<u64, kSlots>;
  using Heading = int;

  VACATE_RULE TileBoard(const Batch& batch, const Tiling& tiling)
      : OneRoom{blockIdx.x / tiling.count},
        batch_(batch),
        tiling_(tiling),
        plan_(batch.plans.words + plan_offset(batch)),
        first_word_(number() * batch.words) {
    each([&](int i) { locate(i); });
  }

  static VACATE_RULE Plane plane(int /*k*/) { return {}; }
  template <class Visit>
  static VACATE_RULE void each(Visit visit) {
    VACATE_UNROLL
    for (int i = 0; i < kSlots; ++i) visit(i);
  }
  [[nodiscard]] VACATE_RULE u32 block(int i) const { return blocks_[i]; }
  [[nodiscard]] VACATE_RULE u64 own(int i) const {
    return rules::when(owned_[i],
                       rules::choose(blocks_[i] + 1 == batch_.words, batch_.last_word, ~u64{0}));
  }
  VACATE_RULE u64 load(const u64* planes, int i) const {
    return rules::when(inside_[i], planes[first_word_ + blocks_[i]]);
  }
  VACATE_RULE void store(u64* planes, int i, u64 word) const {
    if (owned_[i]) planes[first_word_ + blocks_[i]] = word;
  }
  /// Outside the room it is junk, which does no harm: nobody stands there, or may move there.
  [[nodiscard]] VACATE_RULE u64 plan(u32 plane, int i) const {
    return __ldg(plan_ + (plane * batch_.words + blocks_[i]));
  }
  [[nodiscard]] VACATE_RULE u64 plan(u32 plane, u32 direction, int i) const {
    return plan(plane + direction, i);
  }

  [[nodiscard]] VACATE_RULE int heading(u32 direction) const { return tiling_.offsets[direction]; }
  /// The buffers alternate, so one barrier also keeps a write from overtaking the last shift's
  /// reads.
  template <class Source, class Sink>
  VACATE_RULE void shift(int offset, Source source, Sink sink) {
    const u32 ring = kSlots * blockDim.x;
    buffer_ = ring + kWarpWords - buffer_;
    u64* words = reinterpret_cast<u64*>(shared_memory() + kSumBytes) + buffer_;
    Plane mine{};
    each([&](int i) { words[local(i)] = mine[i] = source(i); });
    if (threadIdx.x < kWarp) each([&](int i) { words[ring + local(i)] = mine[i]; });
    __syncthreads();
    // With `offset` from minus to plus the ring's bits, this is less than one turn out.
    const int start = static_cast<int>(local(0)) - (offset >> 6) - 1;
    const u32 wrapped = start + (start < 0 ? ring : 0);
    const u64* below = words + (wrapped < ring ? wrapped : wrapped - ring);
    each([&](int i) { sink(i, funnel(below[i * kWarp + 1], below[i * kWarp], offset)); });
  }

 private:
  /// The slot's word in the tile.
  static VACATE_RULE u32 local(int i) {
    return threadIdx.x / kWarp * kWarpWords + lane_in_warp() + i * kWarp;
  }
  VACATE_RULE void locate(int i) {
    const Tiling& t = tiling_;
    u32 block = local(i);
    bool owned = true;
    if (t.count > 1) {
      const u32 tile = blockIdx.x % t.count;
      const u32 inner_rows = t.rows - 2 * t.halo_rows;
      const u32 inner_words = t.pitch - 2 * t.halo_words;
      // In the halo before the tile these wrap round, and compare as large.
      const u32 row = local(i) / t.pitch - t.halo_rows;
      const u32 word = local(i) % t.pitch - t.halo_words;
      const u32 column = tile % t.across * inner_words + word;
      block = (tile / t.across * inner_rows + row) * t.stride + column;
      if (local(i) >= t.rows * t.pitch) block = ~0U;
      owned = row < inner_rows && word < inner_words && column < t.stride;
    }
    inside_[i] = block < batch_.words;
    owned_[i] = owned && inside_[i];
    blocks_[i] = inside_[i] ? block : 0;
  }

  const Batch& batch_;
  const Tiling& tiling_;
  const u64* plan_;
  u32 first_word_;  ///< of the room, in an [N, K] array
  u32 buffer_ = 0;
  std::array<u32, kSlots> blocks_{};  ///< each slot's word in the room, or 0 outside it
  std::array<bool, kSlots> inside_{};
  std::array<bool, kSlots> owned_{};
};

VACATE_RULE void add_atomically(Outcome<u32>& sums, const Outcome<u32>& part) {
  atomicAdd(&sums.exit, part.exit);
  atomicAdd(&sums.move, part.move);
  atomicAdd(&sums.nobody, part.nobody);
  atomicAdd(&sums.blocked, part.blocked);
  if (part.casualties != 0) atomicAdd(&sums.casualties, part.casualties);
}

__global__ __launch_bounds__(kMostThreads,
                             1) void nearest_in_tiles(const __grid_constant__ Batch batch,
                                                      const __grid_constant__ Tiling tiling,
                                                      u64* out) {
  TileBoard board(batch, tiling);
  rules::select_nearest(board, batch, out);
}

template <bool kPlain>
__global__ __launch_bounds__(kMostThreads) void step_in_tiles(
    const __grid_constant__ Batch batch, const __grid_constant__ Tiling tiling,
    const __grid_constant__ rules::StepCall call, RoomList list) {
  if (thread_in_grid() == 0) *list.count = 0;
  auto& sums = *reinterpret_cast<Outcome<u32>*>(shared_memory());
  if (threadIdx.x == 0) sums = {};
  TileBoard board(batch, tiling);
  const Outcome<u32> mine =
      rules::step<kPlain>(board, batch, call, rules::read_progress(board, batch));
  const Outcome<u32> warp{warp_sum(mine.exit), warp_sum(mine.move), warp_sum(mine.nobody),
                          warp_sum(mine.blocked), kPlain ? 0 : warp_sum(mine.casualties)};
  if (lane_in_warp() == 0) add_atomically(sums, warp);
  __syncthreads();
  if (threadIdx.x != 0) return;
  // Keeping `board.room` until here would spill a register on sm_120.
  if (tiling.count == 1) {
    batch.tile_sums[blockIdx.x] = sums;
  } else {
    add_atomically(batch.tile_sums[blockIdx.x / tiling.count], sums);
  }
}

__global__ void settle_rooms(const __grid_constant__ Batch batch,
                             const __grid_constant__ rules::StepCall call, RoomList list) {
  const i64 room = thread_in_grid();
  if (room >= batch.rooms) return;
  const bool restarts = rules::settle_room(batch, call, room, batch.tile_sums[room]);
  batch.tile_sums[room] = {};
  if (restarts && call.restarts) open_and_list(batch, room, list);
}

u32 threads_of(const Tiling& tiling) {
  return divide_up(tiling.rows * tiling.pitch, kWarpWords) * kWarp;
}
u32 ring_words(const Tiling& tiling) { return kSlots * threads_of(tiling); }

Grid block_per_tile(const Batch& batch, const Tiling& tiling) {
  return {batch.rooms * tiling.count, threads_of(tiling),
          kSumBytes + 2 * (ring_words(tiling) + kWarpWords) * sizeof(u64)};
}

/// With offsets from 0 up to the ring's length, a shift goes round at most once either way.
Tiling in_a_ring(Tiling tiling) {
  const auto bits = static_cast<int>(64 * ring_words(tiling));
  for (int& offset : tiling.offsets) offset = (offset % bits + bits) % bits;
  return tiling;
}

}  // namespace

void nearest(const Batch& batch, const Tiling& tiling, u64* out, cudaStream_t stream) {
  launch(nearest_in_tiles, block_per_tile(batch, tiling), stream, batch, in_a_ring(tiling), out);
}

void step(const Batch& batch, const Tiling& tiling, const rules::StepCall& call, RoomList list,
          cudaStream_t stream) {
  launch(call.plain ? step_in_tiles<true> : step_in_tiles<false>, block_per_tile(batch, tiling),
         stream, batch, in_a_ring(tiling), call, list);
  launch(settle_rooms, thread_per_item(batch.rooms), stream, batch, call, list);
}

}  // namespace vacate::gpu::tiles
