// Reading the caller's arrays, which have an element per cell, when each lane holds a word. The
// warp reads each lane's 64 cells together, so that the loads coalesce.
#pragma once

#include "launch.cuh"
#include "rules/select.hpp"

namespace vacate::gpu {

VACATE_RULE u32 lane_in_warp() { return threadIdx.x % kWarp; }
VACATE_RULE i64 thread_in_grid() { return i64{blockIdx.x} * blockDim.x + threadIdx.x; }

/// The cells of a lane's word. `first` rises from lane to lane, even where `count` is 0.
struct CellRun {
  i64 first;
  u32 count;
};

VACATE_RULE CellRun cells_of(const Batch& batch, i64 room, u32 block, bool wanted) {
  const u32 left = batch.cells - block * 64;
  return {room * batch.cells + i64{block} * 64, wanted ? (left < 64 ? left : 64) : 0};
}

/// For each lane `owner`, calls use(owner, low, high) in all lanes, with elements l and l + 32 of
/// the owner's run in lane l, or 0 beyond its count.
template <class T, class Use>
VACATE_RULE void read_together(const T* array, const CellRun& run, Use use) {
  constexpr u32 kInFlight = 8;
  const i64 base = __shfl_sync(kAllLanes, run.first, 0);
  const T* mine = array + base + lane_in_warp();
  const u32 packed = run.count == 0 ? 0 : static_cast<u32>(run.first - base) << 8U | run.count;
  for (u32 first = 0; first < kWarp; first += kInFlight) {
    std::array<T, kInFlight> low{};
    std::array<T, kInFlight> high{};
    VACATE_UNROLL
    for (u32 k = 0; k < kInFlight; ++k) {
      const u32 theirs = __shfl_sync(kAllLanes, packed, static_cast<int>(first + k));
      if (lane_in_warp() < (theirs & 255U)) low[k] = mine[theirs >> 8U];
      if (lane_in_warp() + kWarp < (theirs & 255U)) high[k] = mine[(theirs >> 8U) + kWarp];
    }
    VACATE_UNROLL
    for (u32 k = 0; k < kInFlight; ++k) use(first + k, low[k], high[k]);
  }
}

/// A word of a plane shifted up by `bits` modulo 64, filled from the word below it.
VACATE_RULE u64 funnel(u64 word, u64 below, u32 bits) {
  const bool far = (bits & 32U) != 0;
  const auto high = static_cast<u32>(far ? word : word >> 32U);
  const auto middle = static_cast<u32>(far ? below >> 32U : word);
  const auto low = static_cast<u32>(far ? below : below >> 32U);
  return rules::join(__funnelshift_l(middle, high, bits), __funnelshift_l(low, middle, bits));
}

/// The keys of scores in shared memory, a row of 64 for each word.
class StagedScores {
 public:
  /// Four keys of padding put the lanes' 16-byte loads in different banks.
  static constexpr std::size_t kRowKeys = 68;
  static constexpr std::size_t kRowBytes = kRowKeys * sizeof(u32);
  static constexpr u32 kThreadsPerRow = 16;

  VACATE_RULE explicit StagedScores(std::byte* shared) : rows_(reinterpret_cast<u32*>(shared)) {}

  /// So many threads, of which this is number `thread`, fill row r with the scores of `run_of(r)`.
  template <class RunOf>
  VACATE_RULE void stage(const Batch& batch, const void* scores, u32 rows, u32 thread, u32 threads,
                         RunOf run_of) const {
    constexpr u32 kInFlight = 4;
    const bool in_fours = (batch.cells * sizeof(u32) | std::bit_cast<u64>(scores)) % 16 == 0;
    const u32 column = thread % kThreadsPerRow * 4;
    const u32 stride = threads / kThreadsPerRow;
    for (u32 first = thread / kThreadsPerRow; first < rows; first += kInFlight * stride) {
      std::array<FourKeys, kInFlight> loaded{};
      VACATE_UNROLL
      for (u32 k = 0; k < kInFlight; ++k) {
        if (first + k * stride >= rows) break;
        const CellRun run = run_of(first + k * stride);
        if (column >= run.count) continue;
        const u32* from = static_cast<const u32*>(scores) + run.first + column;
        if (in_fours) {
          loaded[k] = *reinterpret_cast<const FourKeys*>(from);
          continue;
        }
        VACATE_UNROLL
        for (u32 j = 0; j < 4; ++j) loaded[k].key[j] = column + j < run.count ? from[j] : 0;
      }
      VACATE_UNROLL
      for (u32 k = 0; k < kInFlight; ++k) {
        if (first + k * stride >= rows) break;
        VACATE_UNROLL
        for (u32& key : loaded[k].key) key = rules::score_key(key);
        *reinterpret_cast<FourKeys*>(rows_ + (first + k * stride) * kRowKeys + column) = loaded[k];
      }
    }
  }

  /// The bit planes of a row's keys for a round, the most significant first.
  [[nodiscard]] VACATE_RULE std::array<u64, 8> planes(u32 row, u32 round) const {
    const std::array<u32, 8> low = half(row * kRowKeys, 3 - round);
    const std::array<u32, 8> high = half(row * kRowKeys + kWarp, 3 - round);
    std::array<u64, 8> planes{};
    VACATE_UNROLL
    for (std::size_t b = 0; b < 8; ++b) planes[b] = rules::join(high[7 - b], low[7 - b]);
    return planes;
  }

 private:
  struct alignas(16) FourKeys {
    std::array<u32, 4> key;
  };

  /// Element b holds bit b of that byte of 32 keys.
  [[nodiscard]] VACATE_RULE std::array<u32, 8> half(u32 first, u32 byte) const {
    const auto* keys = reinterpret_cast<const FourKeys*>(rows_ + first);
    const u32 pair = byte * 0x11 + 0x40;
    std::array<u32, 8> rows{};
    // Row j takes the bytes of keys j, j + 8, j + 16 and j + 24.
    VACATE_UNROLL
    for (std::size_t four = 0; four < 2; ++four) {
      const std::array<FourKeys, 4> k{keys[four], keys[four + 2], keys[four + 4], keys[four + 6]};
      VACATE_UNROLL
      for (std::size_t j = 0; j < 4; ++j) {
        rows[4 * four + j] = __byte_perm(__byte_perm(k[0].key[j], k[1].key[j], pair),
                                         __byte_perm(k[2].key[j], k[3].key[j], pair), 0x5410);
      }
    }
    // Transposes the 8 x 8 bits at each of the four byte positions.
    VACATE_UNROLL
    for (u32 level = 0; level < 3; ++level) {
      const u32 span = 1U << level;
      const u32 lower = ~0U / ((1U << span) + 1);
      VACATE_UNROLL
      for (u32 j = 0; j < 8; ++j) {
        if ((j & span) != 0) continue;
        const u32 a = rows[j];
        const u32 b = rows[j + span];
        rows[j] = (a & lower) | (b << span & ~lower);
        rows[j + span] = (a >> span & lower) | (b & ~lower);
      }
    }
    return rows;
  }

  u32* rows_;
};

}  // namespace vacate::gpu
