// Everything that defines a batch of rooms, and the terms of its outputs.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "vacate/device.hpp"
#include "vacate/plan.hpp"

namespace vacate {

/// What a selected cell earns; with `directions`, what a person earns.
struct Rewards {
  float exit = 1;      ///< a person left through it
  float move = -1;     ///< a person moved into it
  float nobody = -1;   ///< it was open and no one came; also each selection not used
  float blocked = -1;  ///< wall, occupied or burning
  /// Per person whose cell ignites. Default: minus the larger of 100 and twice the step limit.
  std::optional<float> casualty;
};

/// Fire is on when `ignitions` is positive or a plan has a burning cell.
struct Fire {
  int ignitions = 0;           ///< empty floor cells set alight at random at each start
  double spread = 0.05;        ///< chance per step that floor beside a burning cell ignites
  double smoke_spread = 0.15;  ///< the same for smoke
};

/// So many people, placed at random in a rectangle. Both corners belong to it.
struct Zone {
  int top = 0;
  int left = 0;
  int bottom = 0;
  int right = 0;
  std::int64_t people = 0;
};

/// What happens to a room whose episode has ended.
enum class Autoreset : std::uint8_t {
  same_step,  ///< it restarts within that step; `final_observation` keeps the last state
  next_step,  ///< the next step ignores its action, restarts it and reports no reward and no end
  off,        ///< it stands still, earns nothing and keeps reporting its end, until `reset`
};

/// Evaluation numbers its rooms from here and training stays below, so they share no start.
inline constexpr std::uint32_t kFirstEvaluationRoom = 1U << 31U;

struct RoomsConfig {
  /// One plan, or a pool from which each room draws anew at every start. Smaller plans are padded
  /// with wall below and to the right.
  std::vector<Plan> plans;
  std::int64_t rooms = 1;

  /// With none of these three, starts are static: the people drawn in the plan. With any, they
  /// are dynamic, and drawn people count as floor. `people`, or `density` times the cells (rounded,
  /// at least one), go on the floor outside the zones that reaches an exit and is not burning.
  std::optional<std::int64_t> people;
  std::optional<double> density;
  std::vector<Zone> zones;  ///< must not overlap

  int neighbours = 4;  ///< 4 or 8
  Fire fire;
  Rewards rewards;
  /// Default: see `Rooms::max_steps`.
  std::optional<std::int64_t> max_steps;
  Autoreset autoreset = Autoreset::same_step;

  std::uint64_t seed = 0;
  /// Room i draws the random numbers of room number `first_room + i`, whatever the batch.
  std::uint32_t first_room = 0;

  Device device;
  /// CPU only. 0 is as many as `OMP_NUM_THREADS`, the affinity mask and a CPU quota allow.
  int threads = 0;
  Simd simd = Simd::best;
};

enum class Format : std::uint8_t { packed, uint8, bfloat16, float32 };
enum class Layout : std::uint8_t { nchw, channels_last };

/// Sums over finished episodes.
struct Statistics {
  std::int64_t episodes = 0;
  std::int64_t cleared = 0;  ///< episodes in which everyone left alive
  std::int64_t steps = 0;
  std::int64_t person_steps = 0;  ///< the people in the room at each step's start, summed
  std::int64_t evacuated = 0;
  std::int64_t casualties = 0;
  double reward = 0;
  std::int64_t emptied = 0;  ///< episodes that terminated; the others were truncated

  bool operator==(const Statistics&) const = default;
};

}  // namespace vacate
