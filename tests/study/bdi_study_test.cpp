// Lee and Son's section 2.2, and the study that is built on it.
#include <algorithm>
#include <cmath>

#include "harness/back_end.hpp"
#include "harness/refusal.hpp"
#include "vacate/bdi_study.hpp"

namespace vacate::test {
namespace {

TEST(Learning, ThePapersWorkedExampleUnrounded) {
  const Distribution factor = reshape({0.15, 0.18, 0.67}, 2);
  EXPECT_DOUBLE_EQ(factor[2], 0.335);
  EXPECT_DOUBLE_EQ(factor[1], 0.18);
  EXPECT_DOUBLE_EQ(factor[0], 0.485);
  EXPECT_DOUBLE_EQ(expected_score(factor), 2.7);
  const float confidence =
      next_confidence(0.5, static_cast<float>(2.74 - expected_score(factor)), 0.5);
  EXPECT_NEAR(confidence, 0.730395, 1e-5);
  ASSERT_EQ(confidence_state(0.5), 1);
  ASSERT_EQ(confidence_state(confidence), 2);
  QMatrix q{};
  take_lesson(q, {confidence - 0.5F, 1, 2, 2}, 0.7, 0.1);
  EXPECT_NEAR(q[1][2], 0.161276, 1e-5);
}

TEST(Learning, TheNineActionsMoveTheirShares) {
  constexpr std::array kHigh{0.05, 0.15, 0.25, 0.35, 0.5, 0.56, 0.6, 0.64, 0.68};
  for (int action = 0; action < kActions; ++action) {
    const Distribution factor = reshape({0.2, 0.3, 0.5}, action);
    EXPECT_NEAR(factor[2], kHigh[action], 1e-12);
    EXPECT_NEAR(factor[0], 0.7 - kHigh[action], 1e-12);
  }
}

TEST(Learning, ConfidenceIsEquationTwo) {
  for (int hundredths = 0; hundredths <= 800; ++hundredths) {
    const double d = hundredths / 100.0;
    EXPECT_NEAR(next_confidence(0.4F, static_cast<float>(d), 0.9F), 0.9 * std::exp(-d) + 0.04,
                1e-5);
  }
  EXPECT_EQ(confidence_state(0), 0);
  EXPECT_EQ(confidence_state(0.25F), 0);
  EXPECT_EQ(confidence_state(0.2501F), 1);
  EXPECT_EQ(confidence_state(1), 3);
}

TEST(Learning, TheUpdateBootstrapsFromTheNextState) {
  QMatrix q{};
  q[0][1] = 2;
  q[3] = {1, 4, 3};
  take_lesson(q, {0.5, 0, 1, 3}, 0.25, 0.5);
  EXPECT_EQ(q[0][1], 0.75 * 2 + 0.25 * (0.5 + 0.5 * 4));
}

TEST(Learning, RowsAreNormalisedAndChosenFrom) {
  using Row = QMatrix::value_type;
  const QMatrix q{{{1, 3}, {-1, 0, 2, -1, -1, -1, -1, -1, -1}, {}, {2, 2}}};
  const QMatrix odds = action_odds(Choice::softmax, q);
  EXPECT_EQ(odds[0], (Row{0.25, 0.75}));
  EXPECT_EQ(odds[1], (Row{0, 0.25, 0.75}));
  EXPECT_EQ(std::ranges::count(odds[2], 1.0 / 9), 9);
  EXPECT_EQ(action_odds(Choice::greedy, q), (QMatrix{{{0, 1}, {0, 0, 1}, odds[2], {0.5, 0.5}}}));
  EXPECT_EQ(action_odds(Choice::none, q)[0], (Row{0, 0, 0, 0, 1}));
}

RoomsConfig small_site(const BdiModel& model) {
  return bdi_config({.plans = {lopsided_plan()}, .people = 20, .neighbours = 8}, model);
}

TEST(Study, LearnsAsIfReplicationsRanOneAfterAnother) {
  const BdiModel model;
  // One thread steps this site in batches of 16.
  RoomsConfig config = bdi_config({.plans = {site_plan()}, .people = 20, .threads = 1}, model);
  const Study study = run_study(config, model, {.training = 20, .tests = 1, .learners = 1});
  QMatrix q{};
  std::array<std::int64_t, kStates> lessons{};
  config.autoreset = Autoreset::off;
  BdiCrowd crowd(model, {action_odds(Choice::random), 1});
  for (; config.first_room < 20; ++config.first_room) {
    for (Rooms room(config); room.statistics().episodes == 0;) {
      room.step(crowd.decide(room));
      const Lesson lesson = crowd.lessons().front();
      if (lesson.taught) take_lesson(q, lesson, 0.7, 0.5);
      lessons[lesson.state] += lesson.taught ? 1 : 0;
    }
  }
  EXPECT_GT(lessons[1], 10);
  EXPECT_EQ(study.chosen.lessons, lessons);
  EXPECT_EQ(study.chosen.q_matrix, normalised(q));
}

VACATE_ON_EVERY_BACK_END(Sweep, OnFastBackEnd);

TEST_P(Sweep, HasEachSettingAsItIsAloneOnOneThread) {
  const BdiModel model({.alpha = 0.9});
  RoomsConfig config = small_site(model);
  config.threads = 2;
  StudyOptions options{
      .rate = 0.3, .gamma = 0.7, .training = 6, .tests = 3, .learners = 5, .sweep = true};
  const Study sweep = run_study(here(config), BdiModel(), options);
  ASSERT_EQ(sweep.sweep.size(), 64U);
  config.threads = 1;
  options.sweep = false;
  EXPECT_EQ(to_record(Study{sweep.sweep[3 * 16 + 2]}).json(),
            to_record(run_study(config, model, options)).json());
}

TEST(Study, StopsWhenItsProgressCallThrows) {
  const BdiModel model;
  const auto stop = [](double /*done*/) { throw InputError("enough"); };
  EXPECT_TRUE(
      refused([&] { run_study(small_site(model), model, {.sweep = true}, stop); }, "enough"));
  EXPECT_TRUE(refused([&] { run_study(small_site(model), model, {.gamma = 1}); }, "--gamma"));
}

}  // namespace
}  // namespace vacate::test
