#include "oracle/grid.hpp"

#include <algorithm>
#include <cmath>

namespace vacate::oracle {
namespace {

std::uint8_t allowed_moves(const Plan& plan, int row, int col, int neighbours) {
  const auto free = [&](int r, int c) { return plan.at(r, c) != Cell::wall; };
  unsigned moves = 0;
  for (int d = 0; d < neighbours; ++d) {
    const int to_row = row + kDirections[d].row;
    const int to_col = col + kDirections[d].col;
    if (free(row, col) && free(to_row, to_col) && free(to_row, col) && free(row, to_col)) {
      moves |= 1U << d;
    }
  }
  return moves;
}

/// Breadth first from the exits. Fills `downhill` and `farthest` on the way.
std::vector<int> find_distances(Grid& grid, int cols) {
  std::vector<int> distance(grid.wall.size(), kUnreachable);
  std::vector<int> queue;
  for (int cell = 0; cell < std::ssize(distance); ++cell) {
    if (grid.exit[cell] == 0) continue;
    distance[cell] = 0;
    queue.push_back(cell);
  }
  for (std::size_t head = 0; head < queue.size(); ++head) {
    const int cell = queue[head];
    grid.farthest = distance[cell];
    for (int d = 0; d < 8; ++d) {
      if ((grid.can_move[cell] >> d & 1) == 0) continue;
      const int next = cell + kDirections[d].row * cols + kDirections[d].col;
      if (distance[next] == kUnreachable) {
        distance[next] = distance[cell] + 1;
        queue.push_back(next);
      } else if (distance[next] < distance[cell]) {
        grid.downhill[cell] |= 1U << d;
      }
    }
  }
  return distance;
}

std::vector<Region> dynamic_regions(const std::vector<int>& floor, int cols,
                                    const RoomsConfig& config) {
  std::vector<Region> regions(config.zones.size() + 1);
  for (const int cell : floor) {
    const auto zone = std::ranges::find_if(config.zones, [&](const Zone& z) {
      const int row = cell / cols;
      const int col = cell % cols;
      return z.top <= row && row <= z.bottom && z.left <= col && col <= z.right;
    });
    regions[zone - config.zones.begin()].cells.push_back(cell);
  }
  for (std::size_t z = 0; z < config.zones.size(); ++z) regions[z].people = config.zones[z].people;
  Region& outside = regions.back();
  outside.people = config.people.value_or(0);
  if (config.density) {
    const auto cells = static_cast<double>(outside.cells.size());
    outside.people = std::max(1LL, std::llround(*config.density * cells));
  }
  return regions;
}

}  // namespace

Grid::Grid(const Plan& plan, int rows, int cols, const RoomsConfig& config)
    : wall(static_cast<std::size_t>(rows) * cols),
      exit(wall),
      fire(wall),
      can_move(wall),
      downhill(wall) {
  Region drawn;
  for (int cell = 0; cell < rows * cols; ++cell) {
    const Cell kind = plan.at(cell / cols, cell % cols);
    wall[cell] = kind == Cell::wall;
    exit[cell] = kind == Cell::exit;
    fire[cell] = kind == Cell::fire;
    can_move[cell] = allowed_moves(plan, cell / cols, cell % cols, config.neighbours);
    if (kind == Cell::person) drawn.cells.push_back(cell);
  }
  drawn.people = drawn.cells.size();

  const std::vector<int> distance = find_distances(*this, cols);
  for (int cell = 0; cell < rows * cols; ++cell) {
    if (distance[cell] > 0 && fire[cell] == 0) floor.push_back(cell);
  }
  const bool dynamic = config.people || config.density || !config.zones.empty();
  regions = dynamic ? dynamic_regions(floor, cols, config) : std::vector{drawn};
  for (const Region& region : regions) people += static_cast<std::int64_t>(region.people);
}

}  // namespace vacate::oracle
