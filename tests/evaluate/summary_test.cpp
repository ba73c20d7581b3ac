// Means, intervals and the percentile against textbook values.
#include <gtest/gtest.h>

#include <cmath>

#include "vacate/evaluate.hpp"

namespace vacate {
namespace {

/// Episodes of 1 to `count` steps, of which the first `cleared` cleared.
Evaluation counting_up(int count, int cleared) {
  std::vector<Episode> episodes;
  for (int steps = 1; steps <= count; ++steps) {
    episodes.push_back({.cleared = steps <= cleared, .steps = steps});
  }
  return summarize(episodes);
}

TEST(Summary, MeansHaveStudentsInterval) {
  for (const auto& [n, t] : {std::pair{2, 12.706}, {5, 2.776}, {6, 2.571}, {31, 2.042}}) {
    const Estimate steps = counting_up(n, n).steps;
    const double standard_error = std::sqrt((n + 1) / 12.0);
    EXPECT_EQ(steps.mean, (n + 1) / 2.0);
    EXPECT_NEAR((steps.high - steps.mean) / standard_error, t, 0.001);
    EXPECT_NEAR((steps.mean - steps.low) / standard_error, t, 0.001);
  }
  EXPECT_TRUE(std::isnan(counting_up(1, 1).steps.low));
}

TEST(Summary, TheShareClearedHasWilsonsInterval) {
  EXPECT_NEAR(counting_up(10, 8).cleared.low, 0.4902, 0.0001);
  EXPECT_NEAR(counting_up(10, 8).cleared.high, 0.9433, 0.0001);
  EXPECT_NEAR(counting_up(100, 100).cleared.low, 0.9630, 0.0001);
  EXPECT_EQ(counting_up(100, 100).cleared.high, 1);
}

TEST(Summary, ThePercentileIsByNearestRank) {
  EXPECT_EQ(counting_up(100, 0).steps_p95, 95);
  EXPECT_EQ(counting_up(21, 0).steps_p95, 20);
  EXPECT_EQ(counting_up(1, 0).steps_p95, 1);
}

TEST(Summary, TextWarnsOfEpisodesThatWereCutShort) {
  EXPECT_NE(describe(counting_up(10, 7)).find("3 stopped at the step limit"), std::string::npos);
  EXPECT_EQ(describe(counting_up(10, 10)).find("step limit"), std::string::npos);
}

TEST(Summary, CsvHasARowPerEpisode) {
  EXPECT_EQ(to_csv(summarize({{2, 5, true, 9, 30, 4, 1, -7.5, 8}, {.people = 1}})),
            "episode,plan,people,cleared,steps,bound,person_steps,evacuated,casualties,reward,time_"
            "s,emptied\n"
            "0,2,5,1,9,8,30,4,1,-7.5,,1\n"
            "1,0,1,0,0,,0,0,0,0,,0\n");
}

}  // namespace
}  // namespace vacate
