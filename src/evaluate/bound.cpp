#include "vacate/bound.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "evaluate/slots.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

struct DoorCells {
  std::vector<int> feeders;
  std::vector<int> exits;
};

DoorCells find_doors(const Plan& plan, int neighbours) {
  const std::span<const std::int32_t> distances = plan.distances(neighbours);
  DoorCells doors;
  for (int cell = 0; cell < std::ssize(distances); ++cell) {
    if (distances[cell] != 1) continue;
    doors.feeders.push_back(cell);
    for (const Offset offset : std::span(kDirections).first(neighbours)) {
      const int row = cell / plan.cols();
      const int col = cell % plan.cols();
      if (plan.at(row + offset.row, col + offset.col) == Cell::exit &&
          plan.at(row + offset.row, col) != Cell::wall &&
          plan.at(row, col + offset.col) != Cell::wall) {
        doors.exits.push_back(cell + offset.row * plan.cols() + offset.col);
      }
    }
  }
  std::ranges::sort(doors.exits);
  doors.exits.erase(std::ranges::unique(doors.exits).begin(), doors.exits.end());
  return doors;
}

/// [cell, door] the moves from the cell to the door, plus `moves_beyond` from there to the outside.
std::vector<std::int32_t> earliest_slots(const Plan& plan, int neighbours,
                                         const std::vector<int>& doors, int moves_beyond,
                                         const std::stop_token& stop) {
  std::vector<Cell> no_exits(plan.cells().begin(), plan.cells().end());
  std::ranges::replace(no_exits, Cell::exit, Cell::floor);
  std::vector<std::int32_t> earliest(no_exits.size() * doors.size());
  for (std::size_t door = 0; door < doors.size() && !stop.stop_requested(); ++door) {
    std::vector<Cell> cells = no_exits;
    cells[doors[door]] = Cell::exit;
    const Plan one_exit(plan.rows(), plan.cols(), std::move(cells));
    std::size_t at = door;
    for (const std::int32_t moves : one_exit.distances(neighbours)) {
      earliest[at] = moves == kUnreachable ? kNever : moves + moves_beyond;
      at += doors.size();
    }
  }
  return earliest;
}

void for_each_person(std::span<const std::uint64_t> people, const auto& visit) {
  for (std::size_t word = 0; word < people.size(); ++word) {
    for (std::uint64_t bits = people[word]; bits != 0; bits &= bits - 1) {
      visit(64 * word + std::countr_zero(bits));
    }
  }
}

/// Those at distance d or more need slots from step d on, which the doors offer side by side.
std::int64_t count_slots(std::span<const std::int32_t> people_at, std::int64_t doors, int spacing) {
  std::int64_t steps = 0;
  std::int64_t farther = 0;
  for (std::int64_t d = std::ssize(people_at) - 1; d > 0; --d) {
    farther += people_at[d];
    steps = std::max(steps, d + (farther - 1) / doors * spacing);
  }
  return steps;
}

}  // namespace

LowerBound::LowerBound(Plan plan, int neighbours, BoundMethod method, const std::stop_token& stop)
    : plan_(std::move(plan)), neighbours_(neighbours) {
  const DoorCells cells = find_doors(plan_, neighbours);
  feeders_ = {std::ssize(cells.feeders), 2, {}};
  exits_ = {std::ssize(cells.exits), 1, {}};
  if (method == BoundMethod::counting) return;
  feeders_.earliest = earliest_slots(plan_, neighbours, cells.feeders, 1, stop);
  exits_.earliest = earliest_slots(plan_, neighbours, cells.exits, 0, stop);
}

std::int64_t LowerBound::doors(const Plan& plan, int neighbours) {
  const DoorCells cells = find_doors(plan, neighbours);
  return std::ssize(cells.feeders) + std::ssize(cells.exits);
}

std::int64_t LowerBound::steps(std::span<const std::uint64_t> people,
                               const std::stop_token& stop) const {
  const std::span<const std::int32_t> distances = plan_.distances(neighbours_);
  // In a small room the heap would cost more than the matching.
  std::array<std::byte, 8192> space;  // NOLINT(*-member-init)
  std::pmr::monotonic_buffer_resource memory(space.data(), space.size());
  std::pmr::vector<std::int32_t> people_at(&memory);
  for_each_person(people, [&](std::size_t cell) {
    if (cell >= distances.size() || distances[cell] <= 0) {
      throw InputError("a person has no way out; put people on floor that reaches an exit");
    }
    if (distances[cell] >= std::ssize(people_at)) people_at.resize(distances[cell] + 1);
    ++people_at[distances[cell]];
  });
  std::int64_t bound = std::max(count_slots(people_at, feeders_.count, feeders_.spacing),
                                count_slots(people_at, exits_.count, exits_.spacing));
  if (feeders_.earliest.empty()) return bound;

  // A counting sort, the farthest first.
  std::inclusive_scan(people_at.rbegin(), people_at.rend(), people_at.rbegin());
  std::pmr::vector<std::size_t> cells(people_at.empty() ? 0 : people_at.front(), &memory);
  for_each_person(people, [&](std::size_t cell) { cells[--people_at[distances[cell]]] = cell; });
  std::pmr::vector<const std::int32_t*> rows(cells.size(), &memory);
  for (const Doors* doors : {&feeders_, &exits_}) {
    std::ranges::transform(cells, rows.begin(),
                           [&](std::size_t cell) { return &doors->earliest[cell * doors->count]; });
    bound = least_deadline(rows, doors->count, doors->spacing, bound, &memory, stop);
  }
  return bound;
}

}  // namespace vacate
