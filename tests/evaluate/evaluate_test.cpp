// Evaluation runs fixed, unseen starts to their ends, whatever the batching.
#include "vacate/evaluate.hpp"

#include <algorithm>

#include "harness/back_end.hpp"
#include "harness/refusal.hpp"
#include "vacate/room_options.hpp"

namespace vacate::test {
namespace {

RoomsConfig built_in(const char* room) { return make_config({.room = room, .device = "cpu"}); }

VACATE_ON_EVERY_BACK_END(Evaluate, OnBackEnd);

// The reference means come from 500 starts on an independent prototype. Their standard errors are
// under 0.3, and about 0.05 for the bounds.
TEST_P(Evaluate, NearestAndTheBoundAgreeWithTheReference) {
  const Evaluation paper = evaluate(here(built_in("paper")), nearest_policy(), {.episodes = 4000});
  EXPECT_NEAR(paper.steps.mean, 20.0, 0.3);
  EXPECT_NEAR(paper.bound.value().mean, 17.75, 0.15);
  const Evaluation lopsided =
      evaluate(here(built_in("lopsided")), nearest_policy(), {.episodes = 4000});
  EXPECT_NEAR(lopsided.steps.mean, 45.7, 0.6);
  EXPECT_NEAR(lopsided.bound.value().mean, 33.5, 0.15);
  for (const Evaluation* each : {&paper, &lopsided}) {
    EXPECT_EQ(each->bound_method, "matching");
    EXPECT_TRUE(std::ranges::all_of(each->episodes, [](const Episode& episode) {
      return episode.cleared && episode.evacuated == episode.people &&
             episode.bound <= episode.steps;
    }));
  }
}

TEST_P(Evaluate, GivesTheSameEpisodesInAnyBatches) {
  const RoomsConfig config =
      here({.plans = {open_hall(9, 9), open_hall(5, 12)}, .density = 0.2, .max_steps = 300});
  for (const Policy& policy : {nearest_policy(), random_policy()}) {
    const std::vector<Episode> whole = evaluate(config, policy, {.episodes = 40}).episodes;
    EXPECT_TRUE(evaluate(config, policy, {.episodes = 40, .eval_batch = 1}).episodes == whole);
    EXPECT_TRUE(evaluate(config, policy, {.episodes = 40, .eval_batch = 17}).episodes == whole);
  }
}

TEST_P(Evaluate, TakesAnyCallableAndGivesCellActionsTheirLongerLimit) {
  const Buffer<std::int64_t> wall(device(), std::vector<std::int64_t>{3});
  const Policy stubborn = [&](Rooms& rooms) {
    EXPECT_GE(rooms.config().first_room, kFirstEvaluationRoom);
    return OneCell{wall.span()};
  };
  const Evaluation result = evaluate(here({.plans = {drawn({"E.P#"})}}), stubborn, {.episodes = 1});
  const std::int64_t limit = 8 + 4 * 2 + 32 + 2 * 2;
  EXPECT_EQ(result.episodes[0], (Episode{0, 1, false, limit, limit, 0, 0, -1.0 * limit, 2}));
}

TEST(EvaluateFire, CountsCasualtiesApartAndGivesNoBound) {
  const RoomsConfig config{.plans = {drawn({"EP..P*"})}, .fire = {0, 1, 1}};
  const Policy only_the_exit = [](Rooms& /*rooms*/) {
    static constexpr std::array<std::uint64_t, 1> kExit{1};
    return PackedMask{kExit};
  };
  const Evaluation result = evaluate(config, only_the_exit, {.episodes = 1});
  EXPECT_EQ(result.evacuated.mean, 1);
  EXPECT_EQ(result.casualties.mean, 1);
  EXPECT_FALSE(result.bound);
  EXPECT_TRUE(refused([&] { evaluate(config, only_the_exit, {.bound = "matching"}); }, "fire"));
}

TEST(EvaluateLarge, FallsBackToTheCountingBound) {
  std::vector<Cell> cells(600 * 600, Cell::floor);
  std::fill_n(cells.begin(), 600, Cell::exit);
  const RoomsConfig config{.plans = {Plan(600, 600, cells)}, .density = 0.05};
  const Evaluation result = evaluate(config, nearest_policy(), {.episodes = 1});
  EXPECT_EQ(result.bound_method, "counting");
  EXPECT_GE(result.episodes[0].bound, 599);
  EXPECT_LE(result.episodes[0].bound, result.episodes[0].steps);
  EXPECT_TRUE(
      refused([&] { evaluate(config, nearest_policy(), {.bound = "matching"}); }, "counting"));
}

TEST(EvaluateFallback, ReportsTheShareOfThisEvaluationAlone) {
  const auto counts = std::make_shared<FallbackCounts>(100, 100);
  const Policy nearest = nearest_policy();
  Policy guarded = [&](Rooms& rooms) {
    counts->choices += 4;
    counts->overruled += 1;
    return nearest(rooms);
  };
  guarded.fallback = counts;
  EXPECT_EQ(evaluate(built_in("paper"), guarded, {.episodes = 3}).fallback, 0.25);
  EXPECT_FALSE(evaluate(built_in("paper"), nearest, {.episodes = 3}).fallback);
}

TEST(EvaluateProgress, RisesToOne) {
  std::vector<double> reports;
  evaluate(built_in("lopsided"), nearest_policy(), {.episodes = 10, .eval_batch = 4},
           [&](double done) { reports.push_back(done); });
  EXPECT_GT(reports.size(), 3U);
  EXPECT_TRUE(std::ranges::is_sorted(reports));
  EXPECT_EQ(reports.back(), 1);
}

}  // namespace
}  // namespace vacate::test
