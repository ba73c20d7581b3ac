// Which cells may be shifted in a direction.
#pragma once

#include "rules/board.hpp"

namespace vacate::rules {

/// Keeps a shift from wrapping round a row's end or cutting a corner. The caller must still keep
/// only the cells that are not wall.
template <class Board, class Direction>
VACATE_RULE typename Board::Word passage(const Board& board, const Batch& batch,
                                         const Direction& direction, int i) {
  if constexpr (Board::kDropsAtEnds) {
    // Bits fall off the room's top and bottom by themselves, which saves two loads.
    if (direction == 0 || direction == 2) return ~typename Board::Word{};
  }
  return board.plan(batch.plans.passage, direction, i);
}

}  // namespace vacate::rules
