#include "vacate/generate.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

#include "expect.hpp"

namespace vacate::test {
namespace {

/// With the exits walled up and one floor cell made the only exit, nothing may be cut off.
bool floor_is_one_piece(const Plan& plan) {
  std::vector<Cell> cells(plan.cells().begin(), plan.cells().end());
  std::ranges::replace(cells, Cell::exit, Cell::wall);
  *std::ranges::find(cells, Cell::floor) = Cell::exit;
  return take_census({plan.rows(), plan.cols(), std::move(cells)}).unreachable == 0;
}

class Generated : public testing::TestWithParam<PlanStyle> {
 protected:
  static void expect_usable(int rows, int cols, std::uint64_t seed) {
    const Plan plan = generate_plan(GetParam(), rows, cols, seed);
    const Census census = take_census(plan);
    ASSERT_TRUE(plan.rows() == rows && plan.cols() == cols);
    ASSERT_TRUE(census.floor > 0 && census.exits > 0 && census.unreachable == 0 &&
                floor_is_one_piece(plan))
        << plan_text(plan);
  }
};

TEST_P(Generated, IsConnectedAtEverySmallSize) {
  for (int rows = 1; rows <= 50; ++rows) {
    for (int cols = rows == 1 ? 2 : 1; cols <= 50; ++cols) {
      ASSERT_NO_FATAL_FAILURE(expect_usable(rows, cols, rows * 100 + cols));
    }
  }
}

TEST_P(Generated, IsConnectedAtRandomSizes) {
  std::mt19937 random(5);
  for (int round = 0; round < 3000; ++round) {
    const unsigned longest = round % 50 == 0 ? 400 : 14;
    const int rows = 2 + static_cast<int>(random() % longest);
    const int cols = 2 + static_cast<int>(random() % longest);
    ASSERT_NO_FATAL_FAILURE(expect_usable(rows, cols, round));
  }
  for (const int narrow : {1, 2, 3, 30}) {
    expect_usable(narrow, kMaxSide, 1);
    expect_usable(kMaxSide, narrow, 1);
  }
}

TEST_P(Generated, HasExitsThatGrowWithTheRoom) {
  std::int64_t exits = 0;
  for (const int side : {8, 32, 128, 512}) {
    const std::int64_t more = take_census(generate_plan(GetParam(), side, side, 1)).exits;
    EXPECT_GT(more, 2 * exits) << side;
    exits = more;
  }
}

TEST_P(Generated, DiffersBySeedAndByIndex) {
  std::set<std::string> plans;
  for (const std::uint64_t seed : {0ULL, 1ULL, 1ULL << 32U}) {
    for (int index = 0; index < 20; ++index) {
      plans.insert(plan_text(generate_plan(GetParam(), 24, 24, seed, index)));
    }
  }
  EXPECT_EQ(plans.size(), 60);
}

INSTANTIATE_TEST_SUITE_P(Styles, Generated,
                         testing::Values(PlanStyle::hall, PlanStyle::obstacles, PlanStyle::offices),
                         [](const auto& style) {
                           return std::string(kPlanStyles[static_cast<int>(style.param)]);
                         });

// Saved runs name their plans by seed, so a change here changes what their results mean.
TEST(Generators, GiveTheSamePlanForASeedEverywhere) {
  EXPECT_EQ(plan_text(generate_plan(PlanStyle::hall, 4, 14, 7)),
            "####E#########\n"
            "#............#\n"
            "#............#\n"
            "####E#########\n");
  EXPECT_EQ(plan_text(generate_plan(PlanStyle::obstacles, 9, 18, 7)),
            "#######E##########\n"
            "#...##.......#...#\n"
            "#................#\n"
            "#.......##.......#\n"
            "#.......##..##...#\n"
            "#......##......###\n"
            "#......##.#....###\n"
            "#.........#......#\n"
            "##E###############\n");
  EXPECT_EQ(plan_text(generate_plan(PlanStyle::offices, 12, 22, 7)),
            "######################\n"
            "#...#......#.........#\n"
            "#...#......#.........#\n"
            "#.#######.##########.#\n"
            "E....................E\n"
            "E....................E\n"
            "#####.######.######.##\n"
            "#.......#.......#....#\n"
            "#.......#.......#....#\n"
            "#.......#.......#....#\n"
            "#.......#.......#....#\n"
            "######################\n");
}

TEST(Generators, RefuseImpossibleSizes) {
  EXPECT_TRUE(refuses([] { generate_plan(PlanStyle::hall, 1, 1, 0); }, {"1x1"}));
  EXPECT_TRUE(refuses([] { generate_plan(PlanStyle::hall, 8, 16385, 0); }, {"1 to 16384"}));
}

}  // namespace
}  // namespace vacate::test
