// How fire and smoke reach the floor beside them.
#pragma once

#include "rules/random.hpp"

namespace vacate::rules {

/// Leaves in `covered` the board's own words of the fire, or the smoke, one step on.
template <class Board, class Flag>
VACATE_RULE void spread(Board& board, const Batch& batch, const Clock<typename Board::Count>& clock,
                        const Flag& live, Purpose what, typename Board::Plane& covered,
                        typename Board::Plane& beside) {
  using Word = typename Board::Word;
  const bool fire = what == Purpose::fire;
  const u64* before = board.state(batch).now + (fire ? 1 : 2) * batch.plane_size;
  board.each([&](int i) {
    covered[i] = board.load(before, i);
    beside[i] = {};
  });
  for (u32 side = 0; side < 4; ++side) {
    board.shift(
        board.heading(side),
        [&](int i) { return covered[i] & board.plan(batch.plans.passage, side, i); },
        [&](int i, const Word& cells) { beside[i] = beside[i] | cells; });
  }
  board.each([&](int i) {
    Word exposed = when(live, beside[i] & board.plan(kFloor, i) & ~covered[i] & board.own(i));
    covered[i] = covered[i] | thin_out(exposed, fire ? batch.fire_threshold : batch.smoke_threshold,
                                       batch, clock, what, board.block(i));
  });
}

}  // namespace vacate::rules
