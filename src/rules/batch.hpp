// The plain views that the rules work on. Every pointer is into the batch's device.
// N is the number of rooms, C the cells of a room and K its words.
#pragma once

#include <array>
#include <cstdint>

#include "vacate/config.hpp"

namespace vacate::rules {

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
using i64 = std::int64_t;

/// Philox's ten pairs of round keys, each in a word of its own so that SIMD code broadcasts it.
using RoundKeys = std::array<u64, 20>;

/// A probability times 2^32: a draw below it has that chance.
[[gnu::always_inline]] constexpr u64 threshold(double probability) {
  return static_cast<u64>(probability * 0x1p32 + 0.5);  // NOLINT(*-incorrect-roundings): it is >= 0
}

/// The bit planes of a plan. The later ones start where `Plans` says.
enum PlanPlane : u8 { kWalls, kExits, kFloor, kDownhill };

struct Plans {
  const u64* words = nullptr;  ///< indexed with the three strides
  i64 plan_stride = 0;
  i64 plane_stride = 0;
  u32 word_stride = 0;
  u32 count = 0;
  u32 passage = 0;  ///< per direction, like `kDownhill`: the cells from which that move is possible
  u32 feeders = 0;  ///< the cells one move from an exit
  u32 group = 0;    ///< per group: the cells on which its people may start
  u32 burning = 0;  ///< the cells drawn on fire, then those that random ignition may take
  u32 groups = 0;
  const u32* people = nullptr;  ///< [count, groups] how many start in each group
};

/// How the selections of a step turned out.
template <class Count>
struct Outcome {
  Count exit{};
  Count move{};
  Count nobody{};
  Count blocked{};
  Count casualties{};
};

/// The planes of `Batch::trace`. Where a cell `kActed`, `kGranted` and `kSpecial` spell its reward:
/// both is `exit`, granted alone `move`, special alone `blocked` and neither `nobody`.
enum TracePlane : u8 { kActed, kGranted, kSpecial, kDied, kTracePlanes };
/// A direction's code, 0 to 8, is kept in this many planes, the lowest bit first.
inline constexpr int kCodePlanes = 4;

struct Batch {
  i64 rooms = 0;
  u32 cols = 0;
  u32 cells = 0;
  u32 words = 0;
  u32 neighbours = 0;
  u32 index_bits = 0;  ///< of the highest cell index
  u64 last_word = 0;   ///< the bits of a room's last word that are cells
  i64 plane_size = 0;  ///< N * K
  /// Per direction, what a move adds to a cell's index.
  std::array<std::int32_t, 8> offsets{};
  /// The same, a byte each, modulo 256, for rooms whose rows are no longer than a word.
  u64 short_offsets = 0;

  RoundKeys keys{};
  u32 first_room = 0;
  Autoreset autoreset = Autoreset::same_step;
  bool fire = false;
  u32 ignitions = 0;
  u64 fire_threshold = 0;  ///< a probability times 2^32
  u64 smoke_threshold = 0;
  Plans plans;

  u64* state = nullptr;  ///< [1 or 3, N, K] people, fire, smoke
  /// Tiles read each other's halos, so a room that is cut into them steps from `state` to `twin`,
  /// then back. Both are null for other rooms.
  u64* twin = nullptr;
  u8* in_twin = nullptr;  ///< [N] where the room is now
  // [N] each, about the episode under way.
  u32* plan = nullptr;
  u32* episode = nullptr;
  u32* step = nullptr;
  u32* inside = nullptr;   ///< people in the room now
  u32* started = nullptr;  ///< people at the start
  u32* casualties = nullptr;
  u64* person_steps = nullptr;
  double* reward = nullptr;
  Statistics* finished = nullptr;  ///< [N]

  Outcome<u32>* tile_sums = nullptr;  ///< [N] on a GPU; zero between steps
  u64* chosen = nullptr;              ///< [kCodePlanes, N, K] an action, packed
  u64* trace = nullptr;               ///< [kTracePlanes, N, K]
  u64* moves = nullptr;               ///< [kCodePlanes, N, K]
  u8* restarting = nullptr;           ///< [N] rooms that a step left to be restarted
  u32* bad_action = nullptr;          ///< 1 + a room that was given one, or 0
};

/// Turns an action into packed planes.
struct Selection {
  enum class From : u8 { scores, random, mask, cell, directions };
  From from = From::random;
  const void* action = nullptr;
  u64 room_threshold = 0;  ///< epsilon times 2^32
  u64 cell_threshold = 0;
  const double* cell_epsilon = nullptr;  ///< if given, it sets `cell_threshold` as the step runs
  u64* out = nullptr;                    ///< [N, K], or [kCodePlanes, N, K] for directions
};

template <class Real>
struct RewardValues {
  Real exit;
  Real move;
  Real nobody;
  Real blocked;
  Real casualty;
};

/// One step. An output that is null is not wanted.
struct StepCall {
  const u64* selected = nullptr;  ///< [N, K], or the code planes of `directions`
  bool directions = false;
  bool charges_unused = false;  ///< selections short of p earn `nobody`
  bool traces = false;          ///< fills `Batch::trace`
  bool traces_moves = false;    ///< fills `Batch::moves`
  bool restarts = false;        ///< restarts rooms itself; else it marks `Batch::restarting`
  /// Four neighbours, selected cells, no fire and no moves: the step is compiled apart for it.
  bool plain = false;
  u32 limit = 0;
  RewardValues<double> rewards{};
  u64* people = nullptr;
  float* reward = nullptr;
  u8* terminated = nullptr;
  u8* truncated = nullptr;
};

/// Writes bit planes out as an array with an element per cell.
struct Expansion {
  enum class Of : u8 { observation, cell_rewards, selected, moves };
  Of of = Of::observation;
  void* out = nullptr;
  Format format = Format::uint8;
  Layout layout = Layout::nchw;
  u32 planes = 1;  ///< of the observation
  RewardValues<float> rewards{};
};

/// All that `Rooms::step` does, in this order. An expansion with no `out` is not wanted.
struct WholeStep {
  bool selects = false;  ///< else the action is packed already
  Selection selection;
  StepCall call;
  enum Output : u8 { kBeforeRestart, kCellRewards, kSelected, kMoves, kAfterRestart, kOutputs };
  std::array<Expansion, kOutputs> outputs;
  bool restarts_later = false;  ///< the rooms restart, but only after `kBeforeRestart`
};

}  // namespace vacate::rules
