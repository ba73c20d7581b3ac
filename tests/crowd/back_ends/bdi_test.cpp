// What BDI people do in rooms simple enough to work out by hand.
#include "vacate/bdi.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "harness/refusal.hpp"
#include "scenes.hpp"
#include "vacate/evaluate.hpp"

namespace vacate::test {
namespace {

VACATE_ON_EVERY_BACK_END(BdiPeople, OnBackEnd);

constexpr Fire kStillFire{.spread = 0, .smoke_spread = 0};
BdiOptions commuter() {
  return {.novices = 0, .police = 0, .least_speed = 1, .least_horizon = 5, .most_horizon = 5};
}

Habits always(int action) {
  Habits habits{{}, 1};
  for (auto& row : habits.odds) row[action] = 1;
  return habits;
}

/// The share of the rooms in which the first person sets out for exit 1, the right one.
double share_going_right(RoomsConfig config, const BdiOptions& options) {
  config.rooms = 60;
  config.fire = kStillFire;
  const Rooms rooms(config);
  BdiCrowd crowd{BdiModel(options)};
  crowd.decide(rooms);
  double right = 0;
  for (int room = 0; room < rooms.size(); ++room) right += crowd.people(room).front().exit;
  return right / static_cast<double>(rooms.size());
}

TEST_P(BdiPeople, ConfidenceFollowsTheChangeInBelief) {
  // The walker plans at 27, 22 and 17 cells from the exit. 25 cells are 10 m, where a route turns
  // from medium to short, so only the first prediction is wrong.
  const BeliefNetwork network;
  const auto scores = [&](Reading distance, int action) {
    const Belief& belief =
        network.infer({Reading::low, Reading::low, Reading::low, Reading::low, distance});
    const auto score = [&](Distribution bad) {
      return expected_score(reshape({bad[2], bad[1], bad[0]}, action));
    };
    return std::array{score(belief.risk), score(belief.time)};
  };
  for (const int action : {0, 4, 7}) {
    for (const bool raw : {false, true}) {
      BdiOptions options = commuter();
      options.alpha = 0.3;
      options.deviation = raw ? "raw" : "reshaped";
      Rooms rooms(here({.plans = {drawn({'E' + std::string(26, '.') + 'P'})}}));
      BdiCrowd crowd(BdiModel(options), always(action));
      double confidence = 0.5;
      for (int step = 0; step <= 10; ++step) {
        rooms.step(crowd.decide(rooms));
        const Lesson lesson = crowd.lessons().front();
        ASSERT_EQ(lesson.taught, step == 5 || step == 10);
        if (!lesson.taught) continue;
        const auto then = scores(step == 5 ? Reading::medium : Reading::low, action);
        const auto now = scores(Reading::low, raw ? kNeutralAction : action);
        const double d = std::abs(then[0] - now[0]) + std::abs(then[1] - now[1]);
        const double before = std::exchange(confidence, 0.3 * std::exp(-d) + 0.7 * confidence);
        EXPECT_NEAR(crowd.confidence().front(), confidence, 1e-5);
        EXPECT_NEAR(lesson.reward, confidence - before, 1e-5);
        EXPECT_EQ(lesson.action, action);
        EXPECT_EQ(lesson.state, std::ceil(4 * before) - 1);
        EXPECT_EQ(lesson.next_state, std::ceil(4 * confidence) - 1);
      }
    }
  }
}

TEST_P(BdiPeople, SpeedAndHorizonRiseWithConfidence) {
  for (const double confidence : {0.0, 0.5, 1.0}) {
    const BdiModel model({.alpha = 0, .first_confidence = confidence, .novices = 0});
    Rooms rooms(here({.plans = {corridor(45, "P", 60)}, .rooms = 16}));
    BdiCrowd crowd(model, always(kNeutralAction));
    const int horizon = static_cast<int>(4 + 16 * confidence);
    for (int step = 0; step <= 40; ++step) {
      rooms.step(crowd.decide(rooms));
      ASSERT_EQ(crowd.lessons().front().taught, step > 0 && step % horizon == 0);
    }
    double walked = 0;
    for (int room = 0; room < 16; ++room) walked += std::abs(46.0 - crowd.people(room)[0].cell);
    EXPECT_NEAR(walked / 16 / 40, 0.6 + 0.4 * confidence, 0.06);
  }
}

TEST_P(BdiPeople, CommutersTakeTheNearestExitUnlessTheySeeFireOnTheWay) {
  EXPECT_EQ(share_going_right(here({.plans = {corridor(40, "P", 50)}}), commuter()), 0);
  EXPECT_EQ(share_going_right(here({.plans = {corridor(36, "*...P", 50)}}), commuter()), 1);
  EXPECT_EQ(share_going_right(here({.plans = {corridor(30, "*.........P", 50)}}), commuter()), 0);
}

TEST_P(BdiPeople, WhoeverMeetsFireTurnsBackAndGetsOut) {
  const Evaluation result =
      evaluate(here({.plans = {corridor(3, "*............P", 25)}, .fire = kStillFire}),
               bdi_policy(BdiModel(commuter())), {.episodes = 2});
  EXPECT_EQ(result.exits.at(1).people, 1);
  EXPECT_GT(result.steps.mean, 26 + 10);
}

TEST_P(BdiPeople, NovicesKnowOnlyWhatTheySeeOrAreTold) {
  BdiOptions novice = commuter();
  novice.novices = 1;
  const RoomsConfig lost = here({.plans = {corridor(50, "P", 40)}});
  EXPECT_NEAR(share_going_right(lost, novice), 0.5, 0.2);
  EXPECT_EQ(share_going_right(here({.plans = {corridor(50, "P", 20)}}), novice), 1);
  novice.posts = {"0,55"};
  EXPECT_EQ(share_going_right(lost, novice), 1);
  // The officer knows of a fire that the novice cannot see.
  EXPECT_EQ(
      share_going_right(here({.plans = {corridor(50, "P....................*", 19)}}), novice), 0);
  novice.posts = {"0,75"};
  EXPECT_NEAR(share_going_right(lost, novice), 0.5, 0.2);
}

TEST_P(BdiPeople, ALostNoviceFollowsSomeoneWhoKnows) {
  // Only the second person is near enough to see the right exit.
  BdiOptions options = commuter();
  options.novices = 1;
  options.least_speed = options.most_speed = 0.01;
  Rooms rooms(here({.plans = {corridor(50, "P..P", 24)}, .rooms = 20}));
  BdiCrowd crowd{BdiModel(options)};
  const auto going_right = [&] {
    int count = 0;
    for (int room = 0; room < rooms.size(); ++room) count += crowd.people(room).front().exit;
    return count;
  };
  rooms.step(crowd.decide(rooms));
  EXPECT_LT(going_right(), 17);
  for (int step = 0; step < 5; ++step) rooms.step(crowd.decide(rooms));
  EXPECT_EQ(going_right(), 20);
}

TEST_P(BdiPeople, AreWhereTheRoomHasThem) {
  for (unsigned scene = 0; scene < (light() ? 2U : 20U); ++scene) {
    Rooms rooms(here(awkward_scene(scene)));
    BdiCrowd crowd{BdiModel()};
    for (int step = 0; step < 45; ++step) {
      const Directions action = crowd.decide(rooms);
      std::vector<std::uint64_t> plane(rooms.size() * rooms.words());
      for (int room = 0; room < rooms.size(); ++room) {
        for (const BdiPerson& person : crowd.people(room)) {
          ASSERT_TRUE(person.confidence >= 0 && person.confidence <= 1);
          plane[room * rooms.words() + person.cell / 64] += std::uint64_t{person.inside}
                                                            << person.cell % 64;
        }
      }
      ASSERT_EQ(plane, rooms.state().people) << "scene " << scene << ", step " << step;
      rooms.step(action);
    }
  }
}

TEST_P(BdiPeople, TakeActionsWithTheirOdds) {
  Habits habits{{}, 200};
  for (auto& row : habits.odds) row = {0.5, 0, 0, 0, 0.2, 0, 0, 0, 0.3};
  Rooms rooms(here({.plans = {open_hall(25, 25)}, .people = 200}));
  BdiCrowd crowd(BdiModel({.least_horizon = 1, .most_horizon = 1}), habits);
  std::array<double, kActions> taken{};
  for (int step = 0; step <= 10; ++step) {
    rooms.step(crowd.decide(rooms));
    for (const Lesson& lesson : crowd.lessons()) taken[lesson.action] += lesson.taught ? 1 : 0;
  }
  for (int action = 0; action < kActions; ++action) {
    EXPECT_NEAR(taken[action] / 2000, habits.odds[0][action],
                0.08 * std::sqrt(habits.odds[0][action]));
  }
}

TEST(BdiScenario, TheBombBurnsAroundTheMiddleAndNotThroughWalls) {
  const Plan plan = drawn({"E.......", "...#....", "...#....", "...#....", "........"});
  const Plan bombed = bdi_config({.plans = {plan}, .people = 1}, BdiModel({.blast = 0.8})).plans[0];
  const Plan expected = drawn({"E...*...", "...#**..", "...#***.", "...#**..", "....*..."});
  EXPECT_TRUE(std::ranges::equal(bombed.cells(), expected.cells()));
  const RoomsConfig calm = bdi_config({.plans = {plan}, .people = 1}, BdiModel({.bomb = "none"}));
  EXPECT_EQ(take_census(calm.plans[0]).burning, 0);
}

TEST(BdiScenario, BadInputIsRefusedByName) {
  const RoomsConfig config{.plans = {corridor(3, "P", 3)}};
  EXPECT_TRUE(
      refused([] { bdi_config({.plans = {paper_plan()}, .people = 18}, BdiModel()); }, "--blast"));
  EXPECT_TRUE(refused([] { BdiModel({.alpha = 2}); }, "--alpha"));
  EXPECT_TRUE(refused([] { BdiModel({.most_speed = 0.5}); }, "--most-speed"));
  EXPECT_TRUE(refused([&] { bdi_config(config, BdiModel({.bomb = "0,0"})); }, "not on the floor"));
  EXPECT_TRUE(
      refused([&] { BdiCrowd(BdiModel({.posts = {"3"}})).decide(Rooms(config)); }, "ROW,COL"));
  EXPECT_TRUE(refused([] { BdiCrowd(BdiModel(), {QMatrix{}}); }, "sum to 1"));
  EXPECT_TRUE(refused([] { std::ignore = BdiCrowd(BdiModel()).confidence(); }, "decide"));
  std::string doors;
  for (int door = 0; door <= kMostBdiExits; ++door) doors += "EP";
  EXPECT_TRUE(refused([&] { BdiCrowd(BdiModel()).decide(Rooms({.plans = {drawn({doors})}})); },
                      "65 exits"));
}

}  // namespace
}  // namespace vacate::test
