// The memory and settings of a BDI crowd, and the rules of confidence.
#pragma once

#include "crowd/rules/ground.hpp"
#include "vacate/bdi/confidence.hpp"

namespace vacate::crowd {

/// In place of an exit, or of a direction.
inline constexpr u8 kNone = 255;

/// What is known of a cell, in a byte. The low four bits count the people in it and around it.
enum Sign : u8 { kHeads = 15, kPerson = 16, kFire = 32, kSmoke = 64, kHot = 128 };

/// The expected scores of a route's two positive factors.
struct alignas(8) Prospect {
  float safety;
  float quickness;
};

struct Person {
  // A bit for each exit.
  u64 known;
  u64 burning;  ///< they have seen fire on its route
  u64 smoky;    ///< they could not see through the smoke on its route
  Prospect predicted;
  u32 cell;
  u32 learner;  ///< 1 + their place among the lessons, or 0
  std::uint16_t steps_left;
  u8 exit;
  u8 action;
  bool inside;
  bool novice;
  bool alarmed;  ///< their next cell was hot at the last turn
};

struct Post {
  u32 cell;
  std::uint16_t row;
  std::uint16_t col;
  u8 advice;  ///< an exit
  bool manned;
};

/// A quantity that rises linearly with confidence.
struct Ramp {
  float least = 0;
  float rise = 0;
  [[nodiscard]] VACATE_RULE float at(float confidence) const { return least + rise * confidence; }
};

/// The lower edges of medium and high.
struct Edges {
  float medium = 0;
  float high = 0;
  [[nodiscard]] VACATE_RULE Reading level(float value) const {
    return value >= high ? Reading::high : (value >= medium ? Reading::medium : Reading::low);
  }
};

struct BdiView : GroundView {
  u32 exits = 0;     ///< the most that a plan has
  u32 capacity = 0;  ///< people in a room
  u32 learners = 0;
  u32 officers = 0;
  u32 most_sites = 0;
  bool fixed_posts = false;
  bool raw_deviation = false;
  u64 novices = 0;  ///< a probability times 2^32
  float alpha = 0;
  float first_confidence = 0;
  Ramp speed;
  Ramp horizon;
  Edges distance_edges;  ///< walking distances
  Edges crowd_edges;     ///< people per cell
  u32 sight = 0;         ///< a walking distance
  u32 smoke_sight = 0;   ///< cells
  i32 follow = 0;        ///< cells
  i32 earshot_squared = 0;
  /// Per state, the chance of an action or an earlier one.
  std::array<std::array<float, kActions>, kStates> odds{};

  const Prospect* prospects = nullptr;  ///< [kinds of evidence, actions]
  const u32* distance = nullptr;        ///< [plans, exits, C]
  const u8* next = nullptr;             ///< [plans, exits, C] the first direction of the route
  const u32* sites = nullptr;           ///< [plans, most_sites] the cells that may be posts
  const u32* site_counts = nullptr;     ///< [plans]

  u32* enrolled = nullptr;      ///< [N] people at the first turn
  Person* people = nullptr;     ///< [N, capacity]
  float* confidence = nullptr;  ///< [N, capacity]
  Lesson* lessons = nullptr;    ///< [N, learners]
  Post* posts = nullptr;        ///< [N, officers]
  u8* contents = nullptr;       ///< padded: signs of the cell alone
  u8* signs = nullptr;          ///< padded
  u8* bound_for = nullptr;      ///< padded: the exit of the person there

  VACATE_RULE void withdraw(i64 /*room*/, u32 /*cell*/) const {}
};

VACATE_RULE u8 state_of(float confidence) {
  return static_cast<u8>(int{confidence > 0.25F} + int{confidence > 0.5F} +
                         int{confidence > 0.75F});
}

/// Equation 2, for a deviation from 0 to 64.
VACATE_RULE float moved_confidence(float confidence, float deviation, float alpha) {
  // NOLINTNEXTLINE(*-incorrect-roundings): it is never negative.
  const auto exponent = static_cast<i32>(deviation * static_cast<float>(kExponentOfE) + 0.5F);
  return alpha * power_of_two<OneLane>(-exponent) + (1 - alpha) * confidence;
}

}  // namespace vacate::crowd
