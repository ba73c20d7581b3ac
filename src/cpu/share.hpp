// A thread's part of a call, handed from the thread loop to the code for one instruction set.
#pragma once

#include <cstddef>

#include "rules/backend.hpp"

namespace vacate::cpu {

/// The widest Pack has this many lanes.
inline constexpr int kMostLanes = 16;
/// A call works on at most this many rooms at a time.
inline constexpr int kMostChunkRooms = 2048;

/// The most planes of small rooms that a step transposes: state, wishes, trace and moves.
inline constexpr int kStagedPlanes =
    3 + rules::kCodePlanes + rules::kTracePlanes + rules::kCodePlanes;

/// A large room is cut into even bands, which reach `halo` words into their neighbours.
struct Bands {
  rules::u32 count = 1;
  rules::u32 halo = 0;
};

/// The threads that work on the same rooms. A thread with rooms of its own is a team of one.
struct Team {
  int rank = 0;
  int size = 1;
  rules::u32* sums = nullptr;  ///< [size]
};

/// Waits for the rest of a team of several.
void team_barrier();
/// The sum of `value` over a team of several.
rules::u32 team_sum(const Team& team, rules::u32 value);

struct Share {
  const rules::Batch* batch = nullptr;
  const rules::Work* work = nullptr;
  rules::i64 first = 0;  ///< room
  rules::i64 last = 0;   ///< one past the end
  rules::i64 chunk = 0;  ///< rooms that go through all stages together, while they are in cache
  Team team;
  bool room_per_lane = false;
  Bands step_bands;
  Bands nearest_bands;
  std::byte* workspace = nullptr;  ///< for kBoardPlanes planes of any board, then the staged ones
};

}  // namespace vacate::cpu
