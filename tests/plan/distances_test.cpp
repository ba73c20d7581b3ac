#include <gtest/gtest.h>

#include <algorithm>
#include <thread>

#include "expect.hpp"
#include "random_plan.hpp"
#include "vacate/generate.hpp"

namespace vacate::test {
namespace {

using Distances = std::vector<std::int32_t>;

Distances distances_of(const Plan& plan, int neighbours) {
  return {plan.distances(neighbours).begin(), plan.distances(neighbours).end()};
}

/// Lowers each cell to one more than a neighbour until nothing changes: no queue, no fronts.
Distances by_relaxation(const Plan& plan, int neighbours) {
  Distances best;
  for (const Cell cell : plan.cells()) best.push_back(cell == Cell::exit ? 0 : kUnreachable);
  for (bool changed = true; changed;) {
    changed = false;
    for (int i = 0; i < std::ssize(best); ++i) {
      const int row = i / plan.cols();
      const int col = i % plan.cols();
      for (int around = 0; around < 9; ++around) {
        const int r = row + around / 3 - 1;
        const int c = col + around % 3 - 1;
        if (neighbours == 4 && r != row && c != col) continue;
        const std::array box{plan.at(row, col), plan.at(r, c), plan.at(r, col), plan.at(row, c)};
        if (std::ranges::contains(box, Cell::wall)) continue;
        const std::int32_t there = best[r * plan.cols() + c];
        if (there == kUnreachable || (best[i] != kUnreachable && best[i] <= there + 1)) continue;
        best[i] = there + 1;
        changed = true;
      }
    }
  }
  return best;
}

TEST(Distances, MatchRelaxationOnRandomPlans) {
  std::mt19937 random(1);
  for (int round = 0; round < 150; ++round) {
    const Plan plan = random_plan(random, round % 10 == 0 ? 90 : 20);
    for (const int neighbours : {4, 8}) {
      ASSERT_EQ(distances_of(plan, neighbours), by_relaxation(plan, neighbours)) << plan_text(plan);
    }
  }
}

TEST(Distances, DiagonalsDoNotCutCorners) {
  const Plan plan = parse_plan("E#.\n..#\n...");
  EXPECT_EQ(distances_of(plan, 4), (Distances{0, -1, -1, 1, 2, -1, 2, 3, 4}));
  EXPECT_EQ(distances_of(plan, 8), (Distances{0, -1, -1, 1, 2, -1, 2, 2, 3}));
}

TEST(Distances, PassSixteenBitsInAWindingCorridor) {
  const std::string open(kMaxSide, '.');
  const std::string wall(kMaxSide - 1, '#');
  std::string text = 'E' + open.substr(1) + '\n';
  for (int turn = 0; turn < 4; ++turn) {
    text += (turn % 2 == 0 ? wall + '.' : '.' + wall) + '\n' + open + '\n';
  }
  EXPECT_EQ(take_census(parse_plan(text)).farthest, 5 * (kMaxSide - 1) + 8);
}

TEST(Distances, AreComputedOnceForAllThreadsAndCopies) {
  const Plan plan = generate_plan(PlanStyle::obstacles, 300, 300, 1);
  std::array<const std::int32_t*, 4> seen{};
  {
    std::vector<std::jthread> threads;
    for (auto& mine : seen) threads.emplace_back([plan, &mine] { mine = plan.distances().data(); });
  }
  EXPECT_EQ(std::ranges::count(seen, plan.distances().data()), 4);
}

TEST(Plan, RefusesWrongSizesAndNeighbours) {
  EXPECT_TRUE(refuses([] { return Plan(0, 3, {}); }, {"0x3", "from 1 to 16384"}));
  EXPECT_TRUE(refuses([] { return Plan(1, kMaxSide + 1, {}); }, {"from 1 to 16384"}));
  EXPECT_TRUE(refuses([] { return Plan(2, 2, {Cell::exit}); }, {"needs 4 cells"}));
  EXPECT_TRUE(refuses([] { return paper_plan().distances(6); }, {"4 or 8"}));
}

TEST(Census, CountsEachKindOfCell) {
  const Census census = take_census(parse_plan("EP.*#..\nE.P.##P"));
  EXPECT_EQ(census.floor, 9);
  EXPECT_EQ(census.walls, 3);
  EXPECT_EQ(census.exits, 2);
  EXPECT_EQ(census.people, 3);
  EXPECT_EQ(census.burning, 1);
  EXPECT_EQ(census.unreachable, 3);
  EXPECT_EQ(census.farthest, 3);
}

}  // namespace
}  // namespace vacate::test
