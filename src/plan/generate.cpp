// Every step here keeps the floor connected, so no plan has to be searched or thrown away.
#include "vacate/generate.hpp"

#include <algorithm>
#include <format>
#include <random>

#include "plan/draft.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

using plan::Draft;

/// The standard fixes this engine's numbers but not its distributions', so the scaling is ours.
/// Each call is a statement of its own, since arguments are evaluated in no fixed order.
class Dice {
 public:
  explicit Dice(std::seed_seq&& seeds) : engine_(seeds) {}

  /// From `low` to `high`, both included.
  int roll(int low, int high) {
    return low + static_cast<int>(std::uint64_t{engine_()} * (high - low + 1) >> 32U);
  }

 private:
  std::mt19937 engine_;
};

/// Rows or columns from `begin` up to, but not including, `end`.
struct Band {
  int begin;
  int end;

  [[nodiscard]] int size() const { return end - begin; }
};

/// Part `index` of `parts` nearly equal ones.
Band part(Band whole, int index, int parts) {
  return {whole.begin + whole.size() * index / parts,
          whole.begin + whole.size() * (index + 1) / parts};
}

void paint(Draft& draft, Band rows, Band cols, Cell cell) {
  for (int row = rows.begin; row < rows.end; ++row) {
    std::fill_n(&draft.at(row, cols.begin), cols.size(), cell);
  }
}

/// Too narrow for an outer wall: open floor, with exits along one side.
Draft strip(int rows, int cols, Dice& dice) {
  Draft draft = Draft::filled(rows, cols, Cell::floor);
  const int length = std::max(rows, cols);
  // An exit in the middle of a single file would cut its floor in two.
  const int exits = std::min(rows, cols) == 1 ? 0 : length / 24;
  draft.at(0, 0) = Cell::exit;
  for (int exit = 1; exit <= exits; ++exit) {
    const int along = exit * 24 - dice.roll(1, 12);
    (rows > cols ? draft.at(along, 0) : draft.at(0, along)) = Cell::exit;
  }
  return draft;
}

Draft hall(int rows, int cols, Dice& dice) {
  constexpr int kWallPerDoor = 24;
  Draft draft = Draft::filled(rows, cols, Cell::wall);
  paint(draft, {1, rows - 1}, {1, cols - 1}, Cell::floor);
  std::vector<Offset> wall;  // clockwise, without the corners
  for (int col = 1; col < cols - 1; ++col) wall.push_back({0, col});
  for (int row = 1; row < rows - 1; ++row) wall.push_back({row, cols - 1});
  for (int col = cols - 2; col > 0; --col) wall.push_back({rows - 1, col});
  for (int row = rows - 2; row > 0; --row) wall.push_back({row, 0});

  const int length = static_cast<int>(wall.size());
  const int doors = 1 + length / kWallPerDoor;
  const int width = std::min(rows, cols) >= 16 ? 2 : 1;
  for (int door = 0; door < doors; ++door) {
    const Band stretch = part({0, length}, door, doors);
    const int start = dice.roll(stretch.begin, stretch.end - width);
    for (int i = start; i < start + width; ++i) draft.at(wall[i].row, wall[i].col) = Cell::exit;
  }
  return draft;
}

/// Whether the cells around a block are mostly floor, in one unbroken arc, and hold no exit. Any
/// path through the block can then follow that arc instead.
bool leaves_a_way_round(const Draft& draft, Band rows, Band cols) {
  Offset at{rows.begin - 1, cols.begin - 1};
  Cell last = draft.at(at.row, at.col);
  int changes = 0;
  int walls = 0;
  for (const int direction : {1, 2, 3, 0}) {
    const Offset step = kDirections[direction];
    for (int left = (step.row == 0 ? cols.size() : rows.size()) + 1; left > 0; --left) {
      at = {at.row + step.row, at.col + step.col};
      const Cell cell = draft.at(at.row, at.col);
      if (cell == Cell::exit) return false;
      changes += static_cast<int>(cell != last);
      walls += static_cast<int>(cell == Cell::wall);
      last = cell;
    }
  }
  return changes <= 2 && walls < rows.size() + cols.size() + 2;
}

Draft obstacles(int rows, int cols, Dice& dice) {
  constexpr int kPitch = 4;  // a block is tried in each square of this side
  Draft draft = hall(rows, cols, dice);
  const int longest = std::clamp(std::min(rows, cols) / 4, 1, 3);
  const auto choose = [&](int from, int end) {
    const int begin = dice.roll(from, std::min(from + kPitch, end) - 1);
    return Band{begin, std::min(begin + dice.roll(1, longest), end)};
  };
  for (int row = 1; row < rows - 1; row += kPitch) {
    for (int col = 1; col < cols - 1; col += kPitch) {
      const Band block_rows = choose(row, rows - 1);
      const Band block_cols = choose(col, cols - 1);
      if (leaves_a_way_round(draft, block_rows, block_cols)) {
        paint(draft, block_rows, block_cols, Cell::wall);
      }
    }
  }
  return draft;
}

/// Carves corridors and offices out of solid wall. The offices' corridors run along the longer
/// side, and cross corridors join them.
class Offices {
 public:
  Offices(int rows, int cols, Dice& dice)
      : draft_(Draft::filled(rows, cols, Cell::wall)),
        dice_(dice),
        turned_(rows == cols ? dice.roll(0, 1) == 1 : rows > cols),
        across_{1, std::min(rows, cols) - 1},
        along_{1, std::max(rows, cols) - 1} {}

  Draft build() && {
    constexpr int kCorridorPitch = 15;
    constexpr int kCrossPitch = 40;
    const int count = std::max(1, (across_.size() + kCorridorPitch / 2) / kCorridorPitch);
    const std::vector<Band> corridors = spread(across_, count);
    const std::vector<Band> crossings =
        spread(along_, std::max(count > 1 ? 1 : 0, along_.size() / kCrossPitch));
    for (const Band crossing : crossings) {
      carve(across_, crossing, Cell::floor);
      for (const Band end : open_ends(across_)) carve(end, crossing, Cell::exit);
    }
    for (int i = 0; i < count; ++i) {
      const Band corridor = corridors[i];
      carve(corridor, along_, Cell::floor);
      for (const Band end : open_ends(along_)) carve(corridor, end, Cell::exit);
      // Offices of neighbouring corridors stand back to back, with a wall between them.
      Band wing = part(across_, i, count);
      if (i + 1 < count) --wing.end;
      line_with_offices({wing.begin, corridor.begin - 1}, corridor.begin - 1, crossings);
      line_with_offices({corridor.end + 1, wing.end}, corridor.end, crossings);
    }
    return std::move(draft_);
  }

 private:
  void carve(Band across, Band along, Cell cell) {
    paint(draft_, turned_ ? along : across, turned_ ? across : along, cell);
  }

  /// A corridor near the middle of each of `count` equal parts.
  std::vector<Band> spread(Band whole, int count) {
    const int width = across_.size() >= 10 ? 2 : 1;
    std::vector<Band> corridors;
    for (int i = 0; i < count; ++i) {
      const Band share = part(whole, i, count);
      const int slack = share.size() / 8;
      const int middle = share.size() < 5 ? share.begin : (share.begin + share.end - width) / 2;
      const int begin = middle + dice_.roll(-slack, slack);
      corridors.push_back({begin, begin + width});
    }
    return corridors;
  }

  /// The outer wall at one end of a corridor, or at both.
  std::vector<Band> open_ends(Band corridor) {
    const int choice = dice_.roll(0, 3);
    std::vector<Band> ends;
    if (choice != 0) ends.push_back({corridor.begin - 1, corridor.begin});
    if (choice != 1) ends.push_back({corridor.end, corridor.end + 1});
    return ends;
  }

  void line_with_offices(Band depth, int door_wall, const std::vector<Band>& crossings) {
    if (depth.size() < 1) return;
    int begin = along_.begin;
    for (const Band crossing : crossings) {
      divide(depth, door_wall, {begin, crossing.begin - 1});
      begin = crossing.end + 1;
    }
    divide(depth, door_wall, {begin, along_.end});
  }

  void divide(Band depth, int door_wall, Band front) {
    const int narrowest = along_.size() >= 20 ? 3 : 2;
    while (front.size() > 0) {
      int width = dice_.roll(narrowest, 2 * narrowest + 1);
      if (front.size() - width <= narrowest) width = front.size();
      const int door = front.begin + dice_.roll(0, width - 1);
      carve(depth, {front.begin, front.begin + width}, Cell::floor);
      carve({door_wall, door_wall + 1}, {door, door + 1}, Cell::floor);
      front.begin += width + 1;
    }
  }

  Draft draft_;
  Dice& dice_;
  bool turned_;
  Band across_;  ///< the inside of the shorter side
  Band along_;   ///< the inside of the longer side
};

Draft build(PlanStyle style, int rows, int cols, Dice& dice) {
  if (rows < 3 || cols < 3) return strip(rows, cols, dice);
  if (style == PlanStyle::hall) return hall(rows, cols, dice);
  if (style == PlanStyle::obstacles) return obstacles(rows, cols, dice);
  return Offices(rows, cols, dice).build();
}

}  // namespace

Plan generate_plan(PlanStyle style, int rows, int cols, std::uint64_t seed, std::uint32_t index) {
  plan::check_size(rows, cols);
  if (rows * cols < 2) throw InputError("a plan of 1x1 cannot hold floor and an exit: try 1x2");
  Dice dice(std::seed_seq{static_cast<std::uint32_t>(seed), static_cast<std::uint32_t>(seed >> 32U),
                          index});
  const std::string_view name = kPlanStyles.at(static_cast<std::size_t>(style));
  return build(style, rows, cols, dice).finish(std::format("{}:{}x{}", name, rows, cols));
}

}  // namespace vacate
