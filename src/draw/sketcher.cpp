
#include <algorithm>
#include <bit>
#include <cstdlib>
#include <format>
#include <mdspan>
#include <utility>

#include "draw/ink.hpp"
#include "vacate/draw.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

using draw::Mix;

std::int64_t divide_up(std::int64_t count, std::int64_t by) { return (count + by - 1) / by; }

/// Calls `visit(tile, first, count)` for each run of cells that share a row and a tile.
template <class Visit>
void for_each_run(const Plan& plan, const Sketch& sketch, Visit visit) {
  const std::int64_t cols = plan.cols();
  for (int row = 0; row < plan.rows(); ++row) {
    std::int64_t tile = std::int64_t{row / sketch.block} * sketch.cols;
    for (std::int64_t col = 0; col < cols; col += sketch.block) {
      visit(tile++, row * cols + col, std::min<std::int64_t>(sketch.block, cols - col));
    }
  }
}

/// The bits that are set among `count` from `first` on.
int count_bits(std::span<const std::uint64_t> plane, std::int64_t first, std::int64_t count) {
  int set = 0;
  while (count > 0 && !plane.empty()) {
    const std::int64_t taken = std::min(count, 64 - first % 64);
    set += std::popcount(plane[first / 64] >> (first % 64) << (64 - taken));
    first += taken;
    count -= taken;
  }
  return set;
}

/// A share from 0 to `kFull`, rounded up so that a thin wall or a lone person still shows.
int level(std::int64_t part, std::int64_t whole) {
  return part == 0 ? 0 : static_cast<int>(divide_up(part * draw::kFull, whole));
}

std::vector<std::uint64_t> plane_of(const Plan& plan, Cell kind) {
  const std::span<const Cell> cells = plan.cells();
  std::vector<std::uint64_t> plane(divide_up(std::ssize(cells), 64));
  for (std::size_t i = 0; i < cells.size(); ++i) {
    if (cells[i] == kind) plane[i / 64] |= std::uint64_t{1} << (i % 64);
  }
  return plane;
}

}  // namespace

Sketcher::Sketcher(Plan plan, Extent extent, int neighbours) : plan_(std::move(plan)) {
  if (extent.rows < 1 || extent.cols < 1) throw InputError("a sketch needs at least 1x1 tiles");
  empty_.block = static_cast<int>(
      std::max(divide_up(plan_.rows(), extent.rows), divide_up(plan_.cols(), extent.cols)));
  empty_.rows = static_cast<int>(divide_up(plan_.rows(), empty_.block));
  empty_.cols = static_cast<int>(divide_up(plan_.cols(), empty_.block));

  struct Tally {
    int cells = 0;
    int walls = 0;
    int exits = 0;
    int cut_off = 0;  ///< with the walls, which have no distance either
  };
  std::vector<Tally> tallies(static_cast<std::size_t>(empty_.rows) * empty_.cols);
  const std::span<const Cell> cells = plan_.cells();
  const std::span<const std::int32_t> distances = plan_.distances(neighbours);
  for_each_run(plan_, empty_, [&](std::int64_t tile, std::int64_t first, std::int64_t count) {
    Tally& tally = tallies[tile];
    tally.cells += static_cast<int>(count);
    for (std::int64_t i = first; i < first + count; ++i) {
      tally.walls += static_cast<int>(cells[i] == Cell::wall);
      tally.exits += static_cast<int>(cells[i] == Cell::exit);
      tally.cut_off += static_cast<int>(distances[i] == kUnreachable);
    }
  });
  // With no exit at all, marking every floor cell would only hide the walls.
  const bool has_exit = std::ranges::any_of(tallies, [](const Tally& t) { return t.exits > 0; });
  for (const Tally& tally : tallies) {
    const bool stranded = has_exit && 2 * (tally.cut_off - tally.walls) > tally.cells - tally.walls;
    empty_.inks.push_back(tally.exits > 0 ? draw::kExit
                          : stranded      ? draw::kNoWayOut
                                          : Mix{level(tally.walls, tally.cells)}.ink());
  }
}

Sketch Sketcher::plan() const {
  return scene({plane_of(plan_, Cell::person), plane_of(plan_, Cell::fire), {}});
}

Sketch Sketcher::scene(const Scene& scene) const {
  const std::int64_t words = divide_up(std::ssize(plan_.cells()), 64);
  for (const auto plane : {scene.people, scene.fire, scene.smoke}) {
    if (!plane.empty() && std::ssize(plane) != words) {
      throw InputError(
          std::format("a plane has {} words: give one room's {}", plane.size(), words));
    }
  }
  struct Tally {
    int cells = 0;
    int people = 0;
    int fire = 0;
    int smoke = 0;
  };
  std::vector<Tally> tallies(empty_.inks.size());
  for_each_run(plan_, empty_, [&](std::int64_t tile, std::int64_t first, std::int64_t count) {
    Tally& tally = tallies[tile];
    tally.cells += static_cast<int>(count);
    tally.people += count_bits(scene.people, first, count);
    tally.fire += count_bits(scene.fire, first, count);
    tally.smoke += count_bits(scene.smoke, first, count);
  });

  Sketch sketch = empty_;
  for (std::size_t tile = 0; tile < tallies.size(); ++tile) {
    const Tally& tally = tallies[tile];
    draw::Ink& ink = sketch.inks[tile];
    if (ink == draw::kExit) continue;
    if (tally.fire > 0) {
      ink = draw::kFire;
    } else if (tally.people > 0 || tally.smoke > 0) {
      const int walls = draw::is_mix(ink) ? Mix::of(ink).walls : 0;
      ink = Mix{walls, level(tally.people, tally.cells), tally.smoke > 0}.ink();
    }
  }
  const auto mark = [&](std::uint32_t cell, draw::Ink with) {
    if (cell >= plan_.cells().size()) {
      throw InputError(
          std::format("there is no cell {}: use 0 to {}", cell, plan_.cells().size() - 1));
    }
    const auto [row, col] = std::div(static_cast<int>(cell), plan_.cols());
    draw::Ink& ink = std::mdspan(sketch.inks.data(), sketch.rows,
                                 sketch.cols)[row / sketch.block, col / sketch.block];
    if (draw::is_mix(ink)) ink = with;
  };
  for (const std::uint32_t cell : scene.police) mark(cell, draw::kPolice);
  // A larger tile shows how full it is, whoever is in it.
  if (sketch.block == 1) {
    for (const std::uint32_t cell : scene.novices) mark(cell, draw::kNovice);
  }
  return sketch;
}

Sketch Sketcher::heat_map(std::span<const std::uint32_t> counts) const {
  if (counts.size() != plan_.cells().size()) {
    throw InputError(std::format("a heat map of {} counts: give one for each of the {} cells",
                                 counts.size(), plan_.cells().size()));
  }
  std::vector<std::uint32_t> most(empty_.inks.size());
  for_each_run(plan_, empty_, [&](std::int64_t tile, std::int64_t first, std::int64_t count) {
    most[tile] = std::max(most[tile], std::ranges::max(counts.subspan(first, count)));
  });
  Sketch sketch = empty_;
  sketch.hottest = std::ranges::max(most);
  for (std::size_t tile = 0; tile < most.size(); ++tile) {
    if (most[tile] == 0 || sketch.inks[tile] == draw::kExit) continue;
    const std::int64_t heat =
        divide_up(std::int64_t{most[tile]} * draw::kHeatLevels, sketch.hottest);
    sketch.inks[tile] = static_cast<draw::Ink>(draw::kCoolest + heat - 1);
  }
  return sketch;
}

}  // namespace vacate
