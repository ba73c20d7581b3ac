// The built-in networks: what they learn and what they refuse.
#include <cmath>

#include "fixtures.hpp"
#include "vacate/generate.hpp"
#include "vacate/study/benchmark.hpp"
#include "vacate/trainer.hpp"

namespace vacate {
namespace {

TEST(Training, BothCreditsLearnToClearASmallHall) {
  const RoomsConfig config = hall(3);
  const double nearest = tried(config, nearest_policy()).steps.mean;
  for (const TrainOptions& options :
       {TrainOptions{.depth = 3, .distances = false, .updates = 600},
        TrainOptions{.credit = "shared", .rooms = 64, .updates = 2000}}) {
    const Evaluation result = tried(config, train(config, options).policy);
    EXPECT_EQ(result.cleared.mean, 1) << options.credit;
    EXPECT_LT(result.steps.mean, 1.3 * nearest) << options.credit;
  }
}

TEST(Training, TheDefaultStartsAsNearestAndLearnsToBeatIt) {
  const RoomsConfig config = paper_room();
  const double nearest = tried(config, nearest_policy()).steps.mean;
  const auto after = [&](const TrainOptions& options) {
    const Evaluation result = tried(config, train(config, options).policy);
    EXPECT_EQ(result.cleared.mean, 1);
    EXPECT_FALSE(result.fallback);
    return result.steps.mean;
  };
  EXPECT_NEAR(after({.updates = 1, .rate = 0}), nearest, 0.01 * nearest);
  EXPECT_LT(after({.depth = 2, .updates = 1000}), 0.96 * nearest);
}

TEST(Training, LearningImprovesOnTheRoutes) {
  RoomsConfig config{
      .plans = {generate_plan(PlanStyle::hall, 16, 16, 0)}, .people = 60, .threads = 1};
  double untrained = 0;
  double trained = 0;
  for (config.seed = 0; config.seed < 2; ++config.seed) {
    const auto steps = [&](const TrainOptions& options) {
      return evaluate(config, train(config, options).policy, {.episodes = 50}).steps.mean;
    };
    untrained += steps({.routes = true, .rooms = 4, .updates = 1, .rate = 0});
    trained += steps({.routes = true, .rooms = 4, .updates = 800});
  }
  EXPECT_LT(trained, 0.95 * untrained);
}

TEST(Training, EveryNetworkTrainsWithFireDiagonalsAndAPool) {
  RoomsConfig config = hall(4);
  config.plans.push_back(parse_plan("..#..\n....E"));
  config.neighbours = 8;
  config.fire.ignitions = 1;
  for (const char* credit : {"person", "shared"}) {
    for (const char* network : {"unet", "conv", "mlp", "paper"}) {
      TrainOptions options{.credit = credit, .network = network, .rooms = 2, .updates = 5};
      const Weights trained = train(config, options).weights;
      options.rate = 0;
      for (const auto& [name, initial] : train(config, options).weights) {
        EXPECT_TRUE(trained.at(name) != initial) << credit << ' ' << network << ' ' << name;
      }
    }
  }
}

TEST(Training, StopsAtWhicheverLimitComesFirst) {
  Metrics last;
  train(hall(3), {.rooms = 2, .updates = 9, .minutes = 1e6},
        [&](const Metrics& now) { last = now; });
  EXPECT_EQ(last.updates, 9);
  EXPECT_EQ(last.transitions, 18);
  EXPECT_EQ(train(hall(3), {.minutes = 1e-6}).metrics.progress, 1);
}

TEST(Training, ThroughputIsMeasured) {
  const double rate = training_throughput(paper_room(4), 0);
  EXPECT_TRUE(std::isfinite(rate) && rate > 0);
}

TEST(Sizing, OptionsOutOfRangeAreRefused) {
  const auto sizing = [](const TrainOptions& options) {
    return [=] { sized_for(options, hall(3)); };
  };
  EXPECT_THAT(sizing({.credit = "team"}), refused_with("one of person, shared"));
  EXPECT_THAT(sizing({.updates = 0}), refused_with("--updates is 0: it must be from 1 to"));
  EXPECT_THAT(sizing({.gamma = NAN}), refused_with("--gamma is nan"));
  EXPECT_THAT(sizing({.network = "paper", .width = 8}), refused_with("leave out --width"));
}

TEST(Sizing, AnOptionThatWouldHaveNoEffectIsRefused) {
  const auto training = [](const TrainOptions& options, float blocked = -1) {
    RoomsConfig config = hall(3);
    config.rewards.blocked = blocked;
    return [=] { train(config, options); };
  };
  EXPECT_THAT(training({}, -2), refused_with("--reward-blocked has no effect"));
  EXPECT_NO_THROW(training({.credit = "shared", .updates = 1}, -2)());
  EXPECT_THAT(training({.credit = "shared", .huber = 2}), refused_with("--huber has no effect"));
  EXPECT_THAT(training({.distances = false, .toll = 0.1}), refused_with("--toll has no effect"));
  EXPECT_THAT(training({.progress = 1}), refused_with("without --routes"));
  EXPECT_THAT(training({.credit = "shared", .routes = true}), refused_with("--routes needs"));
}

TEST(Sizing, ANetworkOrBatchTooLargeIsRefusedWithAdvice) {
  // 32 * (64 * 64)^2 weights in the last layer.
  EXPECT_THAT([] { sized_for({.credit = "shared", .network = "paper"}, hall(64)); },
              refused_with("537 million parameters in a 64x64 room"));
  EXPECT_THAT([] { sized_for({.network = "mlp"}, hall(1024)); },
              refused_with("use --network unet"));
  EXPECT_THAT([] { sized_for({.rooms = 1 << 30}, hall(64)); }, refused_with("use --rooms"));
}

TEST(Sizing, TheDefaultBatchShrinksAsRoomsGrow) {
  EXPECT_EQ(sized_for({}, hall(8)).rooms, 32);
  EXPECT_EQ(sized_for({}, hall(64)).rooms, 2);
  EXPECT_EQ(sized_for({}, hall(256)).rooms, 1);
}

}  // namespace
}  // namespace vacate
