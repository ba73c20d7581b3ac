// How a large room is cut into tiles that step independently.
//
// A plane is one string of bits, so a move is a shift by `Batch::offsets`. A *band* is a run of
// words with a halo at both ends. Where rows are too long for that, the string is wound into rows
// of `stride` words, about one row of cells each, and a tile is a rectangle of those words. Laid
// end to end, its rows are again one string in which a move is a shift, by `Tiling::offsets`. What
// is shifted in at a tile's edges is wrong, and the halo is as deep as that can reach in a step.
#pragma once

#include <algorithm>
#include <cstdlib>

#include "rules/backend.hpp"

namespace vacate::rules {

struct Tiling {
  u32 rows = 1;   ///< of a tile, with its halo
  u32 pitch = 0;  ///< words in each of them, with the halo
  u32 halo_rows = 0;
  u32 halo_words = 0;
  u32 stride = 0;  ///< words from one row to the next in the room
  u32 across = 1;  ///< tiles side by side
  u32 count = 1;   ///< tiles in a room
  std::array<std::int32_t, 8> offsets{};
};

/// What the tiles are for, which sets the halo.
enum class Reach : u8 {
  one_move,  ///< the `nearest` policy
  step       ///< every direction in both tiers, one after another
};

/// How far a wrong bit can travel, given each direction's stride(offset of that direction).
template <class Stride>
u32 reach_of(const Batch& batch, Reach reach, Stride stride) {
  u32 sum = 0;
  u32 most = 0;
  for (u32 d = 0; d < batch.neighbours; ++d) {
    const auto length = static_cast<u32>(std::abs(stride(kDirections[d])));
    sum += length;
    most = std::max(most, length);
  }
  return reach == Reach::step ? 2 * sum : most;
}

/// `row_bits` is what a move down adds to a bit's place in the tile.
inline Tiling with_offsets(Tiling tiling, int row_bits) {
  for (std::size_t d = 0; d < kDirections.size(); ++d) {
    tiling.offsets[d] = kDirections[d].row * row_bits + kDirections[d].col;
  }
  return tiling;
}

inline u32 band_halo(const Batch& batch, Reach reach) {
  const auto cols = static_cast<int>(batch.cols);
  return divide_up(reach_of(batch, reach, [&](Offset o) { return o.row * cols + o.col; }), 64U);
}

/// Even bands of at most `capacity` words, which must exceed both halos unless the room fits whole.
inline Tiling bands(const Batch& batch, Reach reach, u32 capacity) {
  Tiling tiling{.pitch = batch.words, .stride = batch.words};
  if (batch.words > capacity) {
    tiling.halo_words = band_halo(batch, reach);
    tiling.count = tiling.across = divide_up(batch.words, capacity - 2 * tiling.halo_words);
    tiling.pitch = divide_up(batch.words, tiling.count) + 2 * tiling.halo_words;
  }
  return with_offsets(tiling, static_cast<int>(batch.cols));
}

/// The fewest tiles of at most `capacity` words, bands or rectangles.
inline Tiling fewest_tiles(const Batch& batch, Reach reach, u32 capacity) {
  Tiling best{.count = ~0U};
  if (batch.words <= capacity || 2 * band_halo(batch, reach) < capacity) {
    best = bands(batch, reach, capacity);
  }
  const u32 stride = (batch.cols + 32) / 64;
  const int drift = static_cast<int>(batch.cols) - static_cast<int>(64 * stride);
  const u32 halo_rows = reach_of(batch, reach, [](Offset o) { return o.row; });
  const u32 halo_words =
      divide_up(reach_of(batch, reach, [&](Offset o) { return o.row * drift + o.col; }), 64U);
  for (u32 across = 2; across <= stride; ++across) {
    const u32 pitch = divide_up(stride, across) + 2 * halo_words;
    const u32 rows = capacity / pitch;
    if (rows <= 2 * halo_rows) continue;
    const u32 count = across * divide_up(divide_up(batch.words, stride), rows - 2 * halo_rows);
    if (count < best.count) {
      best = with_offsets({rows, pitch, halo_rows, halo_words, stride, across, count},
                          static_cast<int>(64 * pitch) + drift);
    }
  }
  return best;
}

}  // namespace vacate::rules
