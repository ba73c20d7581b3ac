// Steps larger rooms, a tile to a block. Each thread keeps a few words of every plane in registers,
// and a shift passes through shared memory.
#include "kernels.cuh"
#include "rules/step.hpp"
#include "warp_cells.cuh"

namespace vacate::gpu::tiles {
namespace {

using rules::Outcome;
using rules::Tiling;

constexpr u32 kWideSlots = 4;
constexpr u32 kMostThreads = kMostWords / kWideSlots;
/// Up to here a thread has two words, so that one warp is enough for 64 x 64 cells and is full.
constexpr u32 kMostNarrowWords = 64;
/// Shared memory starts with the block's sums; then come two buffers, each after a copy of its last
/// word.
constexpr std::size_t kSumBytes = 32;

template <int kSlots>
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
        plan_(batch.plans.words + plan_offset(batch)) {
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
    if (!owns(i)) return 0;
    return blocks_[i] + 1 == batch_.words ? batch_.last_word : ~u64{0};
  }
  VACATE_RULE u64 load(const u64* planes, int i) const {
    return inside(i) ? (planes + room * batch_.words)[blocks_[i]] : 0;
  }
  VACATE_RULE void store(u64* planes, int i, u64 word) const {
    if (owns(i)) (planes + room * batch_.words)[blocks_[i]] = word;
  }
  [[nodiscard]] VACATE_RULE u64 plan(u32 plane, int i) const {
    return inside(i) ? __ldg(plan_ + u64{plane} * batch_.words + blocks_[i]) : 0;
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
    buffer_ = ring + 1 - buffer_;
    u64* words = reinterpret_cast<u64*>(shared_memory() + kSumBytes) + buffer_ + 1;
    each([&](int i) {
      const u64 word = source(i);
      words[i * blockDim.x + threadIdx.x] = word;
      if (i + 1 == kSlots && threadIdx.x + 1 == blockDim.x) words[-1] = word;
    });
    __syncthreads();
    const u32 first = threadIdx.x - (offset >> 6) + (offset < 64 ? 0 : ring);
    each([&](int i) {
      const u32 from = first + i * blockDim.x;
      const u64* word = words + (from < ring ? from : from - ring);
      sink(i, rules::funnel(word[0], word[-1], offset & 63));
    });
  }

 private:
  VACATE_RULE void locate(int i) {
    const Tiling& t = tiling_;
    const u32 local = i * blockDim.x + threadIdx.x;
    blocks_[i] = local;
    bool owned = true;
    if (t.count > 1) {
      const u32 tile = blockIdx.x % t.count;
      const u32 inner_rows = t.rows - 2 * t.halo_rows;
      const u32 inner_words = t.pitch - 2 * t.halo_words;
      // In the halo before the tile these wrap round, and compare as large.
      const u32 row = local / t.pitch - t.halo_rows;
      const u32 word = local % t.pitch - t.halo_words;
      const u32 column = tile % t.across * inner_words + word;
      blocks_[i] = (tile / t.across * inner_rows + row) * t.stride + column;
      if (local >= t.rows * t.pitch) blocks_[i] = ~0U;
      owned = row < inner_rows && word < inner_words && column < t.stride;
    }
    if (owned && inside(i)) owned_ |= 1U << i;
  }
  [[nodiscard]] VACATE_RULE bool inside(int i) const { return blocks_[i] < batch_.words; }
  [[nodiscard]] VACATE_RULE bool owns(int i) const { return (owned_ >> i & 1U) != 0; }

  const Batch& batch_;
  const Tiling& tiling_;
  const u64* plan_;
  u32 buffer_ = 0;
  std::array<u32, kSlots> blocks_{};  ///< each slot's word in the room
  u32 owned_ = 0;                     ///< a bit per slot
};

VACATE_RULE void add_atomically(Outcome<u32>& sums, const Outcome<u32>& part) {
  atomicAdd(&sums.exit, part.exit);
  atomicAdd(&sums.move, part.move);
  atomicAdd(&sums.nobody, part.nobody);
  atomicAdd(&sums.blocked, part.blocked);
  if (part.casualties != 0) atomicAdd(&sums.casualties, part.casualties);
}

template <int kSlots>
__global__ __launch_bounds__(kMostThreads) void nearest_in_tiles(
    const __grid_constant__ Batch batch, const __grid_constant__ Tiling tiling, u64* out) {
  TileBoard<kSlots> board(batch, tiling);
  rules::select_nearest(board, batch, out);
}

template <int kSlots, bool kPlain>
__global__ __launch_bounds__(kMostThreads) void step_in_tiles(
    const __grid_constant__ Batch batch, const __grid_constant__ Tiling tiling,
    const __grid_constant__ rules::StepCall call) {
  auto& sums = *reinterpret_cast<Outcome<u32>*>(shared_memory());
  if (threadIdx.x == 0) sums = {};
  TileBoard<kSlots> board(batch, tiling);
  const Outcome<u32> mine =
      rules::step<kPlain>(board, batch, call, rules::read_progress(board, batch));
  const Outcome<u32> warp{warp_sum(mine.exit), warp_sum(mine.move), warp_sum(mine.nobody),
                          warp_sum(mine.blocked), kPlain ? 0 : warp_sum(mine.casualties)};
  if (lane_in_warp() == 0) add_atomically(sums, warp);
  __syncthreads();
  if (threadIdx.x != 0) return;
  if (tiling.count == 1) {
    batch.tile_sums[board.room] = sums;
  } else {
    add_atomically(batch.tile_sums[board.room], sums);
  }
}

__global__ void settle_rooms(const __grid_constant__ Batch batch,
                             const __grid_constant__ rules::StepCall call) {
  const i64 room = thread_in_grid();
  if (room >= batch.rooms) return;
  rules::settle_room(batch, call, room, batch.tile_sums[room]);
  batch.tile_sums[room] = {};
}

bool is_narrow(const Tiling& tiling) { return tiling.rows * tiling.pitch <= kMostNarrowWords; }

u32 slots_of(const Tiling& tiling) { return is_narrow(tiling) ? 2 : kWideSlots; }
u32 threads_of(const Tiling& tiling) {
  return divide_up(tiling.rows * tiling.pitch, slots_of(tiling) * kWarp) * kWarp;
}
u32 ring_words(const Tiling& tiling) { return slots_of(tiling) * threads_of(tiling); }

Grid block_per_tile(const Batch& batch, const Tiling& tiling) {
  return {batch.rooms * tiling.count, threads_of(tiling),
          kSumBytes + 2 * (ring_words(tiling) + 1) * sizeof(u64)};
}

/// With offsets from 0 up to the ring's length, a shift goes round at most once either way.
Tiling in_a_ring(Tiling tiling) {
  const auto bits = static_cast<int>(64 * ring_words(tiling));
  for (int& offset : tiling.offsets) offset = (offset % bits + bits) % bits;
  return tiling;
}

}  // namespace

void nearest(const Batch& batch, const Tiling& tiling, u64* out, cudaStream_t stream) {
  launch(is_narrow(tiling) ? nearest_in_tiles<2> : nearest_in_tiles<kWideSlots>,
         block_per_tile(batch, tiling), stream, batch, in_a_ring(tiling), out);
}

void step(const Batch& batch, const Tiling& tiling, rules::StepCall call, cudaStream_t stream) {
  call.restarts = false;
  const auto narrow = call.plain ? step_in_tiles<2, true> : step_in_tiles<2, false>;
  const auto wide = call.plain ? step_in_tiles<kWideSlots, true> : step_in_tiles<kWideSlots, false>;
  launch(is_narrow(tiling) ? narrow : wide, block_per_tile(batch, tiling), stream, batch,
         in_a_ring(tiling), call);
  launch(settle_rooms, thread_per_item(batch.rooms), stream, batch, call);
  if (batch.next_state == batch.state) return;
  check(cudaMemcpyAsync(batch.state, batch.next_state,
                        (batch.fire ? 3 : 1) * batch.plane_size * sizeof(u64),
                        cudaMemcpyDeviceToDevice, stream),
        "keeping a step's result");
}

}  // namespace vacate::gpu::tiles
