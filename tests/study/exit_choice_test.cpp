// People are followed from their start to the exit that they take.
#include "study/exit_choice.hpp"

#include <gtest/gtest.h>

namespace vacate {
namespace {

TEST(ExitChoices, CountsThoseWhoPassTheirNearestExitBy) {
  // The first starts nearer to the left exit, and the second as near to both.
  const std::vector<std::uint8_t> right(7, 2);
  const ExitChoices choices =
      exit_choices({.plans = {parse_plan("EP.P.PE")}}, [&](Rooms&) { return Directions{right}; });
  EXPECT_EQ(choices.left, 3);
  EXPECT_EQ(choices.by_nearest, 2);
}

TEST(ExitChoices, ALoneWalkerUnderNearestTakesTheNearest) {
  const ExitChoices choices = exit_choices(
      {.plans = {paper_plan(), lopsided_plan()}, .rooms = 200, .people = 1}, nearest_policy());
  EXPECT_EQ(choices.left, 200);
  EXPECT_EQ(choices.by_nearest, 200);
}

}  // namespace
}  // namespace vacate
