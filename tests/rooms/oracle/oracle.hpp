// docs/model.md in plain per-cell C++: what the back ends must match bit for bit, and the baseline
// that their speed is measured against. It shares no rule with the library.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "oracle/draws.hpp"
#include "oracle/grid.hpp"
#include "vacate/rooms.hpp"

namespace vacate::oracle {

/// The calls of `Rooms`, on host memory and one thread. It trusts its input, and does not allocate
/// once its lists have grown.
class Oracle {
 public:
  explicit Oracle(RoomsConfig config);

  void step(const Action& action, const StepOutputs& outputs = {});
  void reset(std::span<const std::uint8_t> which = {});
  void observe(const Observation& observation) const;
  void nearest(std::span<std::uint64_t> selected) const;
  void random(std::span<std::uint64_t> selected);
  [[nodiscard]] Statistics statistics() const;
  [[nodiscard]] State state() const;

  [[nodiscard]] std::int64_t size() const { return std::ssize(rooms_); }
  [[nodiscard]] std::int64_t cells() const { return cells_; }
  [[nodiscard]] std::int64_t words() const { return (cells_ + 63) / 64; }
  [[nodiscard]] int planes() const { return fire_on_ ? 5 : 3; }
  [[nodiscard]] std::int64_t most_people() const { return most_people_; }
  [[nodiscard]] std::int64_t max_steps(bool one_cell = false) const;
  [[nodiscard]] float casualty_reward(bool one_cell = false) const;

 private:
  struct Room {
    std::size_t index = 0;  ///< in the batch
    std::vector<int> people;
    Bytes occupied;  ///< per cell, as are `fire` and `smoke` when fire is on
    Bytes fire;
    Bytes smoke;
    std::uint32_t plan = 0;
    std::uint32_t episode = 0;
    std::uint32_t step = 0;
    std::uint32_t evacuated = 0;
    std::uint32_t casualties = 0;
    std::uint64_t person_steps = 0;
    double reward = 0;
    Statistics finished;
  };

  /// How often a room earned each reward in one step.
  struct Tally {
    std::int64_t exit = 0;
    std::int64_t move = 0;
    std::int64_t nobody = 0;
    std::int64_t blocked = 0;
    std::int64_t casualty = 0;
  };

  /// One room's part of the per-cell outputs, zeroed; null where not asked for.
  struct CellOutputs {
    float* rewards;
    std::uint8_t* selected;
    std::uint8_t* moves;
  };

  // episodes.cpp
  [[nodiscard]] Moment now(const Room& room) const;
  void start(Room& room, std::uint32_t episode);
  void step_room(Room& room, const Action& action, const StepOutputs& outputs);
  double act(Room& room, const Action& action, const CellOutputs& out);

  // selection.cpp: each fills `selected_`.
  void select(const Room& room, const Scores& action);
  void select(const Room& room, const Mask& action);
  void select(const Room& room, const PackedMask& action);
  void select(const Room& room, const OneCell& action);
  void select_at_random(const Room& room);
  void toss_coins(const Room& room, double probability);

  // moves.cpp
  [[nodiscard]] bool is_free(const Room& room, int cell) const;
  void take_turns(Room& room, std::uint32_t draw, const std::uint8_t* allowed, std::uint8_t* moves);
  Tally move_into_selected(Room& room, const CellOutputs& out);
  Tally move_as_wished(Room& room, const std::uint8_t* wishes, const CellOutputs& out);
  void spread(const Room& room, Bytes& plane, Purpose purpose, double probability);
  std::int64_t burn(Room& room, float casualty, float* cell_rewards);

  // views.cpp
  void observe(const Room& room, const Observation& observation) const;
  void pack(const std::vector<int>& cells, std::size_t room, std::span<std::uint64_t> out) const;

  RoomsConfig config_;
  int rows_ = 0;
  int cols_ = 0;
  int cells_ = 0;
  std::array<int, 8> offset_{};  ///< of the neighbour's index, per direction
  bool fire_on_ = false;
  std::int64_t most_people_ = 0;
  std::int64_t farthest_ = 0;
  std::vector<Grid> grids_;
  std::vector<Room> rooms_;

  // Working space for one room at a time.
  std::vector<int> selected_;
  std::vector<int> listed_;
  std::vector<int> waiting_;
  std::vector<std::uint64_t> ranks_;
  Bytes open_;  ///< per cell; all zero between steps
  Bytes marks_;
};

}  // namespace vacate::oracle
