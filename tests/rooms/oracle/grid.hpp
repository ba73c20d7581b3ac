// What the oracle works out once for each plan.
#pragma once

#include <cstdint>
#include <vector>

#include "vacate/config.hpp"

namespace vacate::oracle {

using Bytes = std::vector<std::uint8_t>;

/// Cells from which so many people are drawn at each start.
struct Region {
  std::vector<int> cells;
  std::size_t people = 0;
};

struct Grid {
  /// Pads `plan` with wall to `rows` x `cols`.
  Grid(const Plan& plan, int rows, int cols, const RoomsConfig& config);

  // Per cell.
  Bytes wall;
  Bytes exit;
  Bytes fire;      ///< burning at the start
  Bytes can_move;  ///< bit d: a move in direction d is allowed
  Bytes downhill;  ///< bit d: it also lowers D

  std::vector<int> floor;  ///< reaches an exit, and is not burning at the start
  /// The zones and the rest of the floor; for static starts, just the people drawn.
  std::vector<Region> regions;
  std::int64_t people = 0;
  std::int64_t farthest = 0;  ///< max(D)
};

}  // namespace vacate::oracle
