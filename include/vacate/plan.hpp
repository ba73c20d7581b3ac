// A floor plan: a grid of walls, exits and floor. Outside the grid is wall.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vacate {

/// The most rows, and the most columns, that a plan may have.
inline constexpr int kMaxSide = 16384;

/// `person` and `fire` are floor cells that start occupied or burning.
enum class Cell : std::uint8_t { floor, wall, exit, person, fire };

struct Offset {
  int row;
  int col;
};

/// Up, right, down, left, then the diagonals clockwise from up-right. In a `directions` action
/// and in `moves`, direction d has the code d + 1, and 0 is "stay".
inline constexpr std::array<Offset, 8> kDirections{
    {{-1, 0}, {0, 1}, {1, 0}, {0, -1}, {-1, 1}, {1, 1}, {1, -1}, {-1, -1}}};

/// What the move with that code adds to a cell's index.
constexpr int index_change(int code, int cols) {
  // A loop over a copy, so that a GPU can keep it in registers.
  constexpr std::array directions = kDirections;
  int change = 0;
  for (int d = 0; d < 8; ++d) {
    if (code == d + 1) change = directions[d].row * cols + directions[d].col;
  }
  return change;
}

/// A step's duration. With cells of 0.4 m, a free walker makes 1.33 m/s.
inline constexpr double kStepSeconds = 0.3;

/// Without the rounding error of 0.3, which would show in print.
constexpr double to_seconds(double steps) { return steps * (kStepSeconds * 10) / 10; }

/// The distance of a wall, and of floor with no way out.
inline constexpr std::int32_t kUnreachable = -1;

/// Immutable, so copies are cheap and share their cells and distances.
class Plan {
 public:
  /// `cells` is row by row. A plan needs no exit until rooms are made from it.
  Plan(int rows, int cols, std::vector<Cell> cells, std::string name = {});

  [[nodiscard]] int rows() const;
  [[nodiscard]] int cols() const;
  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] std::span<const Cell> cells() const;
  /// `Cell::wall` outside the grid.
  [[nodiscard]] Cell at(int row, int col) const;

  /// D, per cell: the fewest moves to any exit with 4 or 8 neighbours, ignoring people and fire.
  /// A diagonal move needs both cells beside it to be free of wall. Computed on first use.
  [[nodiscard]] std::span<const std::int32_t> distances(int neighbours = 4) const;

 private:
  struct Grid;
  std::shared_ptr<const Grid> grid_;
};

/// Exit cells that touch, by a side or a corner, are one exit.
struct Exit {
  std::vector<std::uint32_t> cells;  ///< indices, ascending
};

/// In the order of their first cells.
std::vector<Exit> find_exits(const Plan& plan);

/// What a plan holds, in cells.
struct Census {
  std::int64_t floor = 0;  ///< with the cells of people and fire
  std::int64_t walls = 0;
  std::int64_t exits = 0;
  std::int64_t people = 0;
  std::int64_t burning = 0;
  std::int64_t unreachable = 0;  ///< floor with no way out
  std::int32_t farthest = 0;     ///< the largest D, in moves
};

Census take_census(const Plan& plan, int neighbours = 4);

/// A plan from text, a row per line: `#` or `W` wall, `E` exit, `.` floor, `P` person, `*` fire.
/// plan_file.hpp reads files, and other symbols and formats.
Plan parse_plan(std::string_view text);

/// The reconstruction of the paper's room: 8x8, for 18 people.
Plan paper_plan();
/// 12x12, for 50 people, many of whom do better to pass their nearest exit by.
Plan lopsided_plan();
/// 64x128, for 501 people: a fenced open site with six gates and four pavilions.
Plan site_plan();

}  // namespace vacate
