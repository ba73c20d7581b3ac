#include "harness/scenario.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace vacate::test {
namespace {

/// It has an exit with a person beside it, and perhaps a border and floor with no way out.
Plan random_plan(Shape shape, bool fire, Dice& dice) {
  const auto [rows, cols] = shape;
  const int border = std::min(rows, cols) >= 4 && dice.chance(0.5) ? 1 : 0;
  const double walls = dice.one_of({0.0, 0.1, 0.25});
  const double exits = dice.one_of({0.002, 0.02, 0.1});
  std::vector<Cell> cells(shape.cells(), Cell::floor);
  for (int i = 0; i < shape.cells(); ++i) {
    const int margin = std::min({i / cols, i % cols, rows - 1 - i / cols, cols - 1 - i % cols});
    if (fire && dice.chance(0.02)) cells[i] = Cell::fire;
    if (margin < border || dice.chance(walls)) cells[i] = Cell::wall;
    if (dice.chance(exits)) cells[i] = Cell::exit;
  }
  const int across = cols > 1 ? 1 : 0;
  const int row = dice.below(rows - 1 + across);
  const int door = row * cols + dice.below(cols - across);
  cells[door] = Cell::exit;
  cells[door + 1] = Cell::person;

  const Plan empty(rows, cols, cells);
  const std::span<const std::int32_t> distances = empty.distances();
  const double density = dice.one_of({0.05, 0.3, 0.8});
  for (int i = 0; i < shape.cells(); ++i) {
    if (cells[i] == Cell::floor && distances[i] > 0 && dice.chance(density))
      cells[i] = Cell::person;
  }
  return {rows, cols, cells};
}

/// The least, over the pool, of the cells in `area` where a person may start.
std::int64_t least_floor(const std::vector<Plan>& plans, const Zone& area) {
  std::int64_t least = std::numeric_limits<std::int64_t>::max();
  for (const Plan& plan : plans) {
    const std::span<const std::int32_t> distances = plan.distances();
    std::int64_t floor = 0;
    for (int i = 0; i < std::ssize(distances); ++i) {
      const int row = i / plan.cols();
      const int col = i % plan.cols();
      const bool inside =
          area.top <= row && row <= area.bottom && area.left <= col && col <= area.right;
      floor += inside && distances[i] > 0 && plan.cells()[i] != Cell::fire ? 1 : 0;
    }
    least = std::min(least, floor);
  }
  return least;
}

/// Two zones side by side above, and perhaps people in the rest of the room below.
void add_zones(RoomsConfig& config, Shape shape, Dice& dice) {
  const int row = dice.below(shape.rows);
  const int col = dice.below(shape.cols);
  for (Zone zone : {Zone{0, 0, row, col}, Zone{0, col + 1, row, shape.cols - 1}}) {
    zone.people = dice.below(least_floor(config.plans, zone) + 1);
    if (zone.people > 0) config.zones.push_back(zone);
  }
  const std::int64_t below = least_floor(config.plans, {row + 1, 0, kMaxSide, kMaxSide});
  if (below == 0 || dice.chance(0.3)) return;
  if (dice.chance(0.5)) {
    config.people = 1 + dice.below(below);
  } else {
    config.density = 0.3;
  }
}

/// As many of three random ignitions as every plan has room for.
int ignitions_that_fit(const RoomsConfig& config, Shape shape) {
  std::int64_t spare = 3;
  for (const Plan& plan : config.plans) {
    const oracle::Grid grid(plan, shape.rows, shape.cols, config);
    spare = std::min<std::int64_t>(spare, std::ssize(grid.floor) - grid.people);
  }
  return static_cast<int>(spare);
}

}  // namespace

RoomsConfig random_config(Shape shape, Features features, Dice& dice) {
  const auto has = [&](double probability) {
    return features == Features::all || (features == Features::any && dice.chance(probability));
  };
  RoomsConfig config;
  config.seed = dice.bits();
  config.first_room = dice.one_of({0U, 12345U, kFirstEvaluationRoom});
  config.neighbours = has(0.5) ? 8 : 4;
  const bool fire = has(0.4);
  config.plans.push_back(random_plan(shape, fire && dice.chance(0.7), dice));
  if (has(0.4)) {
    config.plans.push_back(random_plan(shape, fire, dice));
    const Shape smaller{shape.rows - shape.rows / 3, shape.cols - shape.cols / 4};
    config.plans.insert(config.plans.begin(), random_plan(smaller, false, dice));
  }

  const std::int64_t floor = least_floor(config.plans, {0, 0, kMaxSide, kMaxSide});
  const int start = features == Features::plain ? dice.below(2) : dice.below(4);
  if (start == 0) config.people = 1 + dice.below(floor);
  if (start == 1) config.density = dice.one_of({0.001, 0.3, 0.9, 1.0});
  if (start == 2) add_zones(config, shape, dice);
  if (features == Features::plain) return config;

  if (fire) {
    config.fire = {ignitions_that_fit(config, shape), dice.one_of({0.05, 0.3, 1.0}),
                   dice.one_of({0.0, 0.15, 0.7})};
  }
  if (dice.chance(0.7)) config.rewards = {2.1F, -0.3F, -0.7F, -1.9F};
  if (dice.chance(0.5)) config.rewards.casualty = -12.3F;
  config.autoreset = dice.one_of({Autoreset::same_step, Autoreset::next_step, Autoreset::off});
  return config;
}

Action RandomActions::scores(std::size_t size, bool awkward) {
  using Limits = std::numeric_limits<float>;
  constexpr std::array kSpecial{0.0F,
                                -0.0F,
                                Limits::quiet_NaN(),
                                -Limits::quiet_NaN(),
                                -Limits::infinity(),
                                Limits::infinity(),
                                Limits::denorm_min(),
                                -Limits::denorm_min(),
                                Limits::lowest(),
                                1.0F};
  scores_.resize(size);
  if (!awkward) {
    for (float& score : scores_) score = static_cast<float>(dice_.below(1 << 24)) * 0x1p-22F - 2;
    return Scores{scores_};
  }
  // With few distinct values the cut falls among ties.
  const int first = dice_.below(kSpecial.size());
  const int distinct = 1 + dice_.below(kSpecial.size());
  const int kind = dice_.below(4);
  for (float& score : scores_) {
    const auto bits = static_cast<std::uint32_t>(dice_.bits());
    score = kSpecial[(first + bits % distinct) % kSpecial.size()];
    if (kind == 0) score = std::bit_cast<float>(bits);
    if (kind == 1)
      score = std::bit_cast<float>(0xBF800000 + bits % 300);  // differ in the last bits
  }
  return Scores{scores_, dice_.one_of({0.0, 0.0, 0.4, 1.0}), dice_.one_of({0.0, 0.0, 0.1, 1.0})};
}

Action RandomActions::next(int turn, const oracle::Oracle& rooms) {
  const std::size_t size = rooms.size() * rooms.cells();
  words_.resize(rooms.size() * rooms.words());
  switch (turn % kForms) {
    case 0:
      return scores(size, false);
    case 1:
      rooms.nearest(words_);
      return PackedMask{words_};
    case 2:
      bytes_.resize(size);
      for (std::uint8_t& wish : bytes_) wish = dice_.below(neighbours_ + 1);
      return Directions{bytes_};
    case 3:
      return scores(size, true);
    case 4: {
      const double share = dice_.one_of({0.05, 0.5, 0.95});
      bytes_.resize(size);
      for (std::uint8_t& byte : bytes_) byte = dice_.chance(share) ? 1 << dice_.below(8) : 0;
      return Mask{bytes_};
    }
    case 5:
      for (std::uint64_t& word : words_) word = dice_.bits() | dice_.bits();
      return PackedMask{words_};
    default:
      indices_.resize(rooms.size());
      for (std::int64_t& index : indices_) index = dice_.below(rooms.cells());
      return OneCell{indices_};
  }
}

}  // namespace vacate::test
