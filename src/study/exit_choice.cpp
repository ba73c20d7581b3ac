#include "study/exit_choice.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace vacate {
namespace {

/// The plan with its other exits walled up.
Plan with_only(const Plan& plan, std::int64_t exit) {
  std::vector<Cell> cells(plan.cells().begin(), plan.cells().end());
  std::ranges::replace(cells, Cell::exit, Cell::wall);
  cells[exit] = Cell::exit;
  return {plan.rows(), plan.cols(), std::move(cells)};
}

}  // namespace

ExitChoices exit_choices(RoomsConfig config, const Policy& policy) {
  config.autoreset = Autoreset::off;
  Rooms rooms(std::move(config));
  const std::int64_t cells = rooms.cells();
  const int neighbours = rooms.config().neighbours;
  const std::vector<std::uint32_t> plans = rooms.state().plan;
  const Buffer<std::uint8_t> moves(rooms.device(), rooms.size() * cells);
  // [N, C] the place at which the person in each place started.
  std::vector<std::int64_t> starts(moves.size());
  std::iota(starts.begin(), starts.end(), 0);
  std::map<std::pair<std::uint32_t, std::int64_t>, Plan> single_exits;

  ExitChoices choices;
  while (rooms.statistics().episodes < rooms.size()) {
    rooms.step(policy(rooms), {.moves = moves.span()});
    const std::vector<std::uint8_t> codes = moves.to_host();
    for (std::int64_t from = 0; from < std::ssize(codes); ++from) {
      if (codes[from] == 0) continue;
      const std::int64_t to = from + index_change(codes[from], rooms.cols());
      // Nobody enters a cell that someone leaves in the same step, so the order does not matter.
      starts[to] = starts[from];
      const std::pair exit{plans[to / cells], to % cells};
      const Plan& plan = rooms.config().plans[exit.first];
      if (plan.cells()[exit.second] != Cell::exit) continue;
      if (!single_exits.contains(exit)) single_exits.emplace(exit, with_only(plan, exit.second));
      const std::int64_t start = starts[to] % cells;
      const std::int32_t way = single_exits.at(exit).distances(neighbours)[start];
      ++choices.left;
      if (way == plan.distances(neighbours)[start]) ++choices.by_nearest;
    }
  }
  return choices;
}

}  // namespace vacate
