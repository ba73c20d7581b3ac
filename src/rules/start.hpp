// How an episode starts: `open_episode` for the room, then `place` on its board.
#pragma once

#include "rules/select.hpp"

namespace vacate::rules {

/// Draws the plan and clears the accounts.
VACATE_RULE void open_episode(const Batch& batch, i64 room) {
  Clock<u32> clock{static_cast<u32>(room) + batch.first_room, batch.episode[room] + 1, 0};
  u32 plan = 0;
  if (batch.plans.count > 1) {
    plan = multiply(draw(batch, clock, Purpose::plan).x0, batch.plans.count).high;
    batch.plan[room] = plan;
  }
  u32 people = 0;
  for (u32 group = 0; group < batch.plans.groups; ++group) {
    people += batch.plans.people[i64{plan} * batch.plans.groups + group];
  }
  batch.episode[room] = clock.episode;
  batch.step[room] = 0;
  batch.inside[room] = batch.started[room] = people;
  batch.person_steps[room] = 0;
  batch.reward[room] = 0;
  if (batch.fire) batch.casualties[room] = 0;
}

/// Places the people, then the fire. A static start is one group with as many cells as people.
/// `people_out` may be null. The board's `quota(group)` is its plan's entry in `Plans::people`.
template <class Board>
VACATE_RULE void place(Board& board, const Batch& batch, u64* people_out) {
  Clock<typename Board::Count> clock{
      board.number() + batch.first_room, board.get(batch.episode), {}};
  u64* state = board.state(batch).now;
  auto chosen = board.plane(1);
  board.each([&](int i) { chosen[i] = {}; });
  for (u32 group = 0; group < batch.plans.groups; ++group) {
    RandomKeys<Board> keys(board, batch, clock, Purpose::start);
    auto cells = [&](int i) { return board.plan(batch.plans.group + group, i); };
    choose_highest(board, batch, cells, keys, board.quota(group), chosen);
  }
  board.each([&](int i) {
    board.store(state, i, chosen[i]);
    if (people_out != nullptr) board.store(people_out, i, chosen[i]);
  });
  if (!batch.fire) return;

  board.each([&](int i) { chosen[i] = board.plan(batch.plans.burning, i); });
  RandomKeys<Board> keys(board, batch, clock, Purpose::ignition);
  auto empty = [&](int i) {
    return board.plan(batch.plans.burning + 1, i) & ~board.load(state, i);
  };
  choose_highest(board, batch, empty, keys, batch.ignitions, chosen);
  board.each([&](int i) {
    board.store(state + batch.plane_size, i, chosen[i]);
    board.store(state + 2 * batch.plane_size, i, chosen[i]);
  });
}

/// `quota` for a board that holds one room.
VACATE_RULE u32 quota_of(const Batch& batch, i64 room, u32 group) {
  const i64 plan = batch.plans.count > 1 ? batch.plan[room] : 0;
  return batch.plans.people[plan * batch.plans.groups + group];
}

}  // namespace vacate::rules
