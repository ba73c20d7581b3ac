#include "vacate/recording.hpp"

#include <gtest/gtest.h>

#include <numeric>

#include "expect.hpp"
#include "vacate/generate.hpp"

namespace vacate::test {
namespace {

Recording record(std::string_view plan, const RecordOptions& options = {}) {
  return record_episode({.plans = {parse_plan(plan)}}, nearest_policy(), options);
}

TEST(Recording, FollowsAQueueStepByStep) {
  const Recording queue = record("EPPP");
  EXPECT_TRUE(queue.cleared);
  EXPECT_EQ(queue.steps, 5);
  EXPECT_EQ(queue.people, 3);
  EXPECT_EQ(queue.evacuated, 3);
  EXPECT_EQ(queue.waited, (std::vector<std::uint32_t>{0, 0, 1, 2}));
  EXPECT_EQ(queue.frame_steps, (std::vector<std::int64_t>{0, 1, 2, 3, 4, 5}));
  EXPECT_EQ(queue.frames[2].caption, "step 2: 2 inside, 1 out");
  EXPECT_EQ(queue.frames[2].inks, Sketcher(parse_plan("EP.P")).plan().inks);
}

TEST(Recording, CountsWaitingPastAByteAndAcrossWords) {
  const Recording queue = record('E' + std::string(300, 'P'));
  std::vector<std::uint32_t> expected(301);
  std::iota(expected.begin() + 1, expected.end(), 0);
  EXPECT_EQ(queue.waited, expected);
  EXPECT_EQ(queue.heat_map.hottest, 299);
}

TEST(Recording, SpreadsFewFramesOverALongEpisode) {
  for (const int steps : {63, 64, 65, 128, 129, 199, 200, 201, 1000}) {
    for (const int frames : {2, 6, 64, 200}) {
      const auto kept = record('E' + std::string(steps - 1, '.') + 'P', {frames}).frame_steps;
      ASSERT_LE(std::ssize(kept), frames);
      EXPECT_EQ(kept.front(), 0);
      EXPECT_EQ(kept.back(), steps);
      for (std::size_t i = 1; i < kept.size(); ++i) {
        ASSERT_GT(kept[i], kept[i - 1]);
        ASSERT_LE(kept[i] - kept[i - 1], 1 + 2 * steps / (frames - 1)) << steps << ' ' << frames;
      }
    }
  }
  EXPECT_EQ(record("E..P", {1}).frame_steps, std::vector<std::int64_t>{3});
  EXPECT_TRUE(refuses([] { record("EP", {0}); }, {"--frames"}));
}

TEST(Recording, CountsCasualtiesApartAndTellsACutFromAnEnd) {
  RoomsConfig config{.plans = {parse_plan("EP#E*.P")}, .fire = {0, 1, 1}};
  const Recording burnt = record_episode(config, nearest_policy());
  EXPECT_TRUE(burnt.emptied);
  EXPECT_FALSE(burnt.cleared);
  EXPECT_EQ(burnt.evacuated, 1);
  EXPECT_EQ(burnt.casualties, 1);
  EXPECT_EQ(burnt.frames.back().caption, "step 1: 0 inside, 1 out, 1 dead");

  config.fire.spread = 0;
  config.max_steps = 9;
  const Recording cut = record_episode(config, nearest_policy());
  EXPECT_FALSE(cut.cleared);
  EXPECT_EQ(cut.steps, 9);
  EXPECT_EQ(cut.waited[5], 8);
}

TEST(Recording, DrawsThePlanThatTheRoomTookFromThePool) {
  RoomsConfig config{.people = 5};
  for (int i = 0; i < 5; ++i) config.plans.push_back(generate_plan(PlanStyle::offices, 14, 14, i));
  for (config.first_room = 0; config.first_room < 8; ++config.first_room) {
    const Plan& taken = config.plans[Rooms(config).state().plan[0]];
    EXPECT_EQ(record_episode(config, nearest_policy()).frames.back().inks,
              Sketcher(taken).plan().inks);
  }
}

}  // namespace
}  // namespace vacate::test
