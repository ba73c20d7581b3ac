#include "vacate/plan.hpp"

#include <algorithm>
#include <format>
#include <mdspan>
#include <mutex>
#include <utility>

#include "plan/distances.hpp"
#include "plan/draft.hpp"
#include "vacate/error.hpp"

namespace vacate {

struct Plan::Grid {
  struct Distances {
    std::once_flag computed;
    std::vector<std::int32_t> values;
  };

  int rows = 0;
  int cols = 0;
  std::vector<Cell> cells;
  std::string name;
  mutable Distances four;
  mutable Distances eight;
};

Plan::Plan(int rows, int cols, std::vector<Cell> cells, std::string name) {
  plan::check_size(rows, cols);
  if (std::cmp_not_equal(cells.size(), rows * cols)) {
    throw InputError(std::format("a plan of {}x{} needs {} cells, row by row, and was given {}",
                                 rows, cols, rows * cols, cells.size()));
  }
  auto grid = std::make_shared<Grid>();
  grid->rows = rows;
  grid->cols = cols;
  grid->cells = std::move(cells);
  grid->name = std::move(name);
  grid_ = std::move(grid);
}

int Plan::rows() const { return grid_->rows; }
int Plan::cols() const { return grid_->cols; }
const std::string& Plan::name() const { return grid_->name; }
std::span<const Cell> Plan::cells() const { return grid_->cells; }

Cell Plan::at(int row, int col) const {
  if (row < 0 || col < 0 || row >= rows() || col >= cols()) return Cell::wall;
  return std::mdspan(grid_->cells.data(), rows(), cols())[row, col];
}

std::span<const std::int32_t> Plan::distances(int neighbours) const {
  if (neighbours != 4 && neighbours != 8) {
    throw InputError(std::format("{} neighbours: a cell has 4 or 8", neighbours));
  }
  Grid::Distances& cache = neighbours == 4 ? grid_->four : grid_->eight;
  std::call_once(cache.computed,
                 [&] { cache.values = plan::search_from_exits(*this, neighbours); });
  return cache.values;
}

std::vector<Exit> find_exits(const Plan& plan) {
  const auto cols = static_cast<std::uint32_t>(plan.cols());
  const std::span<const Cell> cells = plan.cells();
  std::vector<bool> taken(cells.size());
  std::vector<Exit> exits;
  for (std::uint32_t first = 0; first < cells.size(); ++first) {
    if (cells[first] != Cell::exit || taken[first]) continue;
    std::vector<std::uint32_t> joined{first};
    taken[first] = true;
    for (std::size_t i = 0; i < joined.size(); ++i) {
      for (const Offset step : kDirections) {
        const int row = static_cast<int>(joined[i] / cols) + step.row;
        const int col = static_cast<int>(joined[i] % cols) + step.col;
        if (plan.at(row, col) != Cell::exit || taken[row * cols + col]) continue;
        taken[joined.emplace_back(row * cols + col)] = true;
      }
    }
    std::ranges::sort(joined);
    exits.push_back({std::move(joined)});
  }
  return exits;
}

Census take_census(const Plan& plan, int neighbours) {
  const std::span<const Cell> cells = plan.cells();
  const std::span<const std::int32_t> distances = plan.distances(neighbours);
  Census census;
  census.walls = std::ranges::count(cells, Cell::wall);
  census.exits = std::ranges::count(cells, Cell::exit);
  census.people = std::ranges::count(cells, Cell::person);
  census.burning = std::ranges::count(cells, Cell::fire);
  census.floor = std::ssize(cells) - census.walls - census.exits;
  census.unreachable = std::ranges::count(distances, kUnreachable) - census.walls;
  census.farthest = std::max(0, std::ranges::max(distances));
  return census;
}

}  // namespace vacate
