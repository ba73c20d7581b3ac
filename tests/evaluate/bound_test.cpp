// The bound against its definition and against the true optimum, both by brute force.
#include "vacate/bound.hpp"

#include <algorithm>
#include <bit>
#include <set>

#include "harness/back_end.hpp"
#include "harness/refusal.hpp"
#include "harness/scenario.hpp"

namespace vacate::test {
namespace {

struct Start {
  Plan plan;
  int neighbours;
  std::uint64_t people;

  [[nodiscard]] std::int64_t bound(BoundMethod method) const {
    return LowerBound(plan, neighbours, method).steps({&people, 1});
  }
  [[nodiscard]] bool is_exit(int cell) const { return plan.cells()[cell] == Cell::exit; }
  [[nodiscard]] bool is_feeder(int cell) const { return plan.distances(neighbours)[cell] == 1; }
  [[nodiscard]] bool is_exit_in_use(int cell) const {
    return is_exit(cell) && std::ranges::any_of(around(cell), [&](int c) { return is_feeder(c); });
  }

  /// The cells one move from `cell`.
  [[nodiscard]] std::vector<int> around(int cell) const {
    const int row = cell / plan.cols();
    const int col = cell % plan.cols();
    std::vector<int> cells;
    for (const auto [down, right] : std::span(kDirections).first(neighbours)) {
      if (plan.at(row + down, col + right) != Cell::wall &&
          plan.at(row + down, col) != Cell::wall && plan.at(row, col + right) != Cell::wall) {
        cells.push_back(cell + down * plan.cols() + right);
      }
    }
    return cells;
  }
};

Start random_start(Shape shape, int most_people, Dice& dice) {
  std::vector<Cell> cells(shape.cells());
  for (Cell& cell : cells) cell = dice.chance(0.2) ? Cell::wall : Cell::floor;
  for (int i = dice.below(4); i >= 0; --i) cells[dice.below(shape.cells())] = Cell::exit;
  Start start{Plan(shape.rows, shape.cols, cells), dice.one_of({4, 8}), 0};
  for (int i = 0; i < most_people; ++i) {
    const int cell = dice.below(shape.cells());
    if (start.plan.distances()[cell] > 0) start.people |= std::uint64_t{1} << cell;
  }
  return start;
}

/// Lists every slot, and matches people to them by Kuhn's algorithm.
bool everyone_has_a_slot(const Start& start, bool feeders, int deadline) {
  std::vector<std::uint64_t> takers;  // per slot, the people who can be there in time
  for (int door = 0; door < std::ssize(start.plan.cells()); ++door) {
    if (!(feeders ? start.is_feeder(door) : start.is_exit_in_use(door))) continue;
    std::uint64_t within = std::uint64_t{1} << door;
    for (int time = feeders ? 1 : 0; time <= deadline; ++time) {
      if (!feeders || (deadline - time) % 2 == 0) takers.push_back(within & start.people);
      for (std::uint64_t rest = within; rest != 0; rest &= rest - 1) {
        for (const int cell : start.around(std::countr_zero(rest))) within |= 1ULL << cell;
      }
    }
  }
  std::vector<int> holder(takers.size(), -1);
  std::vector<bool> tried;
  const auto seat = [&](const auto& self, int person) -> bool {
    for (std::size_t slot = 0; slot < takers.size(); ++slot) {
      if (tried[slot] || (takers[slot] >> person & 1) == 0) continue;
      tried[slot] = true;
      if (holder[slot] >= 0 && !self(self, holder[slot])) continue;
      holder[slot] = person;
      return true;
    }
    return false;
  };
  for (std::uint64_t rest = start.people; rest != 0; rest &= rest - 1) {
    tried.assign(takers.size(), false);
    if (!seat(seat, std::countr_zero(rest))) return false;
  }
  return true;
}

/// Adds every state that can follow when those `waiting` still have to choose their move.
void add_successors(const Start& start, std::uint64_t waiting, std::uint64_t closed,
                    std::uint64_t placed, std::set<std::uint64_t>& states) {
  if (waiting == 0) {
    states.insert(placed);
    return;
  }
  const int from = std::countr_zero(waiting);
  waiting &= waiting - 1;
  add_successors(start, waiting, closed, placed | 1ULL << from, states);
  for (const int to : start.around(from)) {
    const std::uint64_t bit = 1ULL << to;
    if ((closed & bit) != 0) continue;
    add_successors(start, waiting, closed | bit, start.is_exit(to) ? placed : placed | bit, states);
  }
}

int optimum(const Start& start) {
  int steps = 0;
  for (std::set<std::uint64_t> states{start.people}; !states.contains(0); ++steps) {
    for (const std::uint64_t people : std::vector(states.begin(), states.end())) {
      add_successors(start, people, people, 0, states);
    }
  }
  return steps;
}

TEST(Bound, IsTheLeastDeadlineWithASlotForEveryone) {
  Dice dice(1);
  for (int trial = 0; trial < 300; ++trial) {
    const Start start =
        random_start(dice.one_of<Shape>({{8, 8}, {3, 20}, {5, 6}}), 1 + trial / 6, dice);
    int deadline = 0;
    while (!everyone_has_a_slot(start, true, deadline) ||
           !everyone_has_a_slot(start, false, deadline)) {
      ++deadline;
    }
    EXPECT_EQ(start.bound(BoundMethod::matching), deadline) << "trial " << trial;
    EXPECT_LE(start.bound(BoundMethod::counting), deadline) << "trial " << trial;
  }
}

TEST(Bound, NeverExceedsTheOptimumAndUsuallyMeetsIt) {
  Dice dice(2);
  int met = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const Start start = random_start({3, 4}, 6, dice);
    const int best = optimum(start);
    EXPECT_LE(start.bound(BoundMethod::matching), best) << "trial " << trial;
    met += start.bound(BoundMethod::matching) == best ? 1 : 0;
  }
  EXPECT_GT(met, 100);
}

TEST(Bound, ByCountingIsExactForSingleFile) {
  const Plan corridor = drawn({"E......"});
  EXPECT_EQ((Start{corridor, 4, 0b0001110}.bound(BoundMethod::counting)), 5);
  EXPECT_EQ((Start{corridor, 4, 0b1100010}.bound(BoundMethod::counting)), 7);
}

TEST(Bound, RefusesAPersonWithNoWayOut) {
  EXPECT_TRUE(
      refused([] { (void)Start{drawn({"E.#."}), 4, 0b1000}.bound(BoundMethod::matching); }));
}

}  // namespace
}  // namespace vacate::test
