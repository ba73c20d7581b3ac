// Who moves where, what that earns, and how fire spreads afterwards.
#include <algorithm>

#include "oracle/oracle.hpp"

namespace vacate::oracle {

bool Oracle::is_free(const Room& room, int cell) const {
  const bool burning = fire_on_ && room.fire[cell] != 0;
  return (grids_[room.plan].wall[cell] | room.occupied[cell]) == 0 && !burning;
}

/// One tier. Whoever moves leaves `waiting_` and, unless they are out, joins `room.people`.
void Oracle::take_turns(Room& room, std::uint32_t draw, const std::uint8_t* allowed,
                        std::uint8_t* moves) {
  // Plain pointers, since a store to a byte would make the compiler reload each vector's.
  const std::uint8_t* exit = grids_[room.plan].exit.data();
  std::uint8_t* occupied = room.occupied.data();
  std::uint8_t* open = open_.data();
  int* waiting = waiting_.data();

  const std::array<int, 8> order = direction_order(draw, config_.neighbours);
  for (int turn = 0; turn < config_.neighbours; ++turn) {
    const int d = order[turn];
    const int offset = offset_[d];
    std::size_t still_waiting = 0;
    for (const int from : waiting_) {
      // A move that is not allowed looks at the person's own cell, which is never open.
      const int to = from + offset * (allowed[from] >> d & 1);
      if (open[to] == 0) {
        waiting[still_waiting++] = from;
        continue;
      }
      open[to] = 0;
      occupied[from] = 0;
      if (moves != nullptr) moves[from] = d + 1;
      if (exit[to] != 0) continue;
      occupied[to] = 1;
      room.people.push_back(to);
    }
    waiting_.resize(still_waiting);
  }
}

Oracle::Tally Oracle::move_into_selected(Room& room, const CellOutputs& out) {
  const Grid& grid = grids_[room.plan];
  const Rewards& rewards = config_.rewards;
  std::int64_t opened = 0;
  for (const int cell : selected_) {
    const bool open = is_free(room, cell);
    open_[cell] = marks_[cell] = open;
    opened += open ? 1 : 0;
  }

  const std::int64_t people = std::ssize(room.people);
  waiting_ = room.people;
  room.people.clear();
  const Words draw = now(room).draw(Purpose::order);
  take_turns(room, draw[0], grid.downhill.data(), out.moves);
  take_turns(room, draw[1], grid.can_move.data(), out.moves);

  Tally tally;
  tally.move = std::ssize(room.people);
  tally.exit = people - std::ssize(waiting_) - tally.move;
  tally.nobody = opened - tally.move - tally.exit;
  tally.blocked = std::ssize(selected_) - opened;
  room.people.insert(room.people.end(), waiting_.begin(), waiting_.end());

  for (const int cell : selected_) {
    if (out.selected != nullptr) out.selected[cell] = 1;
    if (out.rewards != nullptr) {
      const float entered = grid.exit[cell] != 0 ? rewards.exit : rewards.move;
      const float was_open = open_[cell] != 0 ? rewards.nobody : entered;
      out.rewards[cell] = marks_[cell] != 0 ? was_open : rewards.blocked;
    }
    open_[cell] = 0;
  }
  return tally;
}

Oracle::Tally Oracle::move_as_wished(Room& room, const std::uint8_t* wishes,
                                     const CellOutputs& out) {
  const Grid& grid = grids_[room.plan];
  const auto wished_cell = [&](int cell) { return cell + offset_[wishes[cell] - 1]; };
  selected_ = waiting_ = room.people;
  room.people.clear();
  for (const int cell : selected_) {
    marks_[cell] = wishes[cell] == 0 ? 0 : grid.can_move[cell] & 1U << (wishes[cell] - 1);
    if (marks_[cell] != 0) open_[wished_cell(cell)] = is_free(room, wished_cell(cell));
  }
  // Each cell opened here is wished for, so the turns close them all again.
  take_turns(room, now(room).draw(Purpose::order)[0], marks_.data(), out.moves);
  room.people.insert(room.people.end(), waiting_.begin(), waiting_.end());

  Tally tally;
  for (const int cell : selected_) {
    const auto earn = [&](std::int64_t& count, float reward) {
      ++count;
      if (out.rewards != nullptr) out.rewards[cell] = reward;
    };
    if (wishes[cell] == 0) {
      earn(tally.nobody, config_.rewards.nobody);
    } else if (room.occupied[cell] != 0) {
      earn(tally.blocked, config_.rewards.blocked);
    } else if (grid.exit[wished_cell(cell)] != 0) {
      earn(tally.exit, config_.rewards.exit);
    } else {
      earn(tally.move, config_.rewards.move);
    }
    if (out.selected != nullptr) out.selected[cell] = 1;
  }
  return tally;
}

void Oracle::spread(const Room& room, Bytes& plane, Purpose purpose, double probability) {
  const Grid& grid = grids_[room.plan];
  Keys keys(now(room), purpose);
  const std::uint64_t limit = threshold(probability);
  listed_.clear();
  for (int cell = 0; cell < cells_; ++cell) {
    if ((plane[cell] | grid.wall[cell] | grid.exit[cell]) != 0) continue;
    bool beside = false;
    for (int d = 0; d < 4; ++d) {
      beside = beside || ((grid.can_move[cell] >> d & 1) != 0 && plane[cell + offset_[d]] != 0);
    }
    if (beside && keys.below(cell, limit)) listed_.push_back(cell);
  }
  for (const int cell : listed_) plane[cell] = 1;
}

/// Returns the number of casualties.
std::int64_t Oracle::burn(Room& room, float casualty, float* cell_rewards) {
  spread(room, room.smoke, Purpose::smoke, config_.fire.smoke_spread);
  spread(room, room.fire, Purpose::fire, config_.fire.spread);
  for (const int cell : listed_) {
    room.smoke[cell] = 1;
    if (room.occupied[cell] != 0 && cell_rewards != nullptr) cell_rewards[cell] += casualty;
    room.occupied[cell] = 0;
  }
  return static_cast<std::int64_t>(
      std::erase_if(room.people, [&](int cell) { return room.fire[cell] != 0; }));
}

}  // namespace vacate::oracle
