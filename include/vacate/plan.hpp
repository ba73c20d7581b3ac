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
