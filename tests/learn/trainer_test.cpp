// The training loop, with networks and losses whose every update can be worked out by hand.
#include "vacate/torch/trainer.hpp"

#include <chrono>
#include <cmath>
#include <thread>

#include "fixtures.hpp"
#include "vacate/torch/rooms.hpp"

namespace vacate {
namespace {

using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;

/// Gives every cell one learned number, 0 at first.
struct Level : torch::nn::Module {
  at::Tensor level = register_parameter("level", at::zeros({1, 1}));

  /// A linear layer, so that autocast casts the weight.
  [[nodiscard]] at::Tensor forward(const at::Tensor& x) const {
    const at::Tensor ones = at::ones({x.size(0), x.size(2) * x.size(3), 1}, x.options());
    return at::linear(ones, level).flatten(1);
  }
};

Network make_level() { return std::make_shared<Level>(); }

Credit with_loss(const Rooms& rooms, decltype(Credit::loss) loss) {
  Credit credit = make_credit(rooms, {.credit = "shared"});
  credit.loss = std::move(loss);
  return credit;
}

struct History {
  std::vector<double> online;
  std::vector<double> target;
};

/// Both networks' levels at each of seven updates, under a gradient that is always -2.
History climb(TrainOptions options, Device device = {}) {
  options.updates = 7;
  RoomsConfig config = drawn("E..P");
  config.device = device;
  Rooms rooms(config);
  const at::Tensor seen = at::zeros(2, torch_device(device));
  const auto loss = [&](const at::Tensor& q, const Transition& step, const Bootstrap& networks) {
    seen.copy_(at::stack({q.detach().mean(), networks.target(step.after).mean()}));
    return -2 * q.mean();
  };
  Trainer trainer(rooms, options, make_level, with_loss(rooms, loss));
  History history;
  while (history.online.size() < 7) {
    trainer.update(1);
    history.online.push_back(seen[0].item<double>());
    history.target.push_back(seen[1].item<double>());
  }
  return history;
}

auto close_to(const std::vector<double>& expected) { return Pointwise(DoubleNear(1e-3), expected); }

/// Under a constant gradient Adam moves by the rate: 8, 7, 6, ..., the first halved by the ramp.
/// Bfloat16 holds these numbers exactly.
void expect_schedule_and_target_copies(const std::string& precision, Device device) {
  const History history = climb(
      {.target_every = 3, .rate = 8, .final_rate = 1, .ramp = 1, .precision = precision}, device);
  EXPECT_THAT(history.online, close_to({0, 4, 11, 17, 22, 26, 29}));
  EXPECT_THAT(history.target, close_to({0, 0, 0, 17, 17, 17, 29}));
}

void expect_adagrad(Device device) {
  std::vector<double> expected{0};
  for (int t = 1; t < 7; ++t) expected.push_back(expected.back() + 1 / std::sqrt(t));
  EXPECT_THAT(
      climb({.optimizer = "adagrad", .rate = 1, .ramp = 0, .precision = "fp32"}, device).online,
      close_to(expected));
}

/// The loss is infinite at the sixth update alone, and its gradient is always finite.
void expect_a_stop_at_an_infinite_loss(Device device) {
  Rooms rooms(paper_room(1, device));
  const at::Tensor countdown = at::full({}, 6.0, torch_device(device));
  const auto loss = [&](const at::Tensor& q, const Transition&, const Bootstrap&) {
    return q.mean() + countdown.sub_(1).reciprocal();
  };
  Trainer trainer(rooms, {}, make_level, with_loss(rooms, loss));
  trainer.update(4);
  EXPECT_THAT([&] { trainer.update(4); }, refused_with("between updates 5 and 8; lower --rate"));
}

TEST(Trainer, FollowsTheScheduleAndCopiesTheTarget) {
  expect_schedule_and_target_copies("fp32", {});
}
TEST(Trainer, Bfloat16SeesEachUpdatesWeights) { expect_schedule_and_target_copies("bf16", {}); }
TEST(Trainer, AdagradDividesByTheRootOfTheSquares) { expect_adagrad({}); }
TEST(Trainer, ALossThatIsNotFiniteStopsTheRun) { expect_a_stop_at_an_infinite_loss({}); }

TEST_F(OnGpu, TheGraphFollowsTheScheduleAndCopiesTheTarget) {
  expect_schedule_and_target_copies("fp32", gpu);
  expect_schedule_and_target_copies("bf16", gpu);
  expect_adagrad(gpu);
}
TEST_F(OnGpu, TheGraphReportsALossThatIsNotFinite) { expect_a_stop_at_an_infinite_loss(gpu); }

TEST(Trainer, TheLossSeesTheStateBeforeARestart) {
  // Equal scores select cells 0 and 1, so one person leaves and the step limit restarts the room.
  RoomsConfig config = drawn("EP.P");
  config.max_steps = 1;
  Rooms rooms(config);
  std::vector<int> seen;
  const auto loss = [&](const at::Tensor& q, const Transition& step, const Bootstrap&) {
    for (const at::Tensor& each :
         {step.before.select(1, 2), step.after.select(1, 2), step.truncated, step.terminated}) {
      seen.push_back(each.sum().item<int>());
    }
    return q.mean();
  };
  Trainer trainer(rooms, {.cell_epsilon = 0}, make_level, with_loss(rooms, loss));
  EXPECT_EQ(trainer.update(2).episodes.episodes, 2);
  EXPECT_THAT(seen, ElementsAre(2, 1, 1, 0, 2, 1, 1, 0));
}

/// Cell 2 is a wall that the equal scores never select, so only a coin toss does.
void expect_exploration_to_fall(Device device) {
  RoomsConfig config = drawn("EP#", 100);
  config.device = device;
  Rooms rooms(config);
  const at::Tensor tosses = at::zeros({}, torch_device(device));
  const auto loss = [&](const at::Tensor& q, const Transition& step, const Bootstrap&) {
    tosses.add_(2 * step.selected.select(1, 2).sum());
    return 0 * q.mean();
  };
  Trainer trainer(rooms,
                  {.updates = 800, .cell_epsilon = 0.8, .final_cell_epsilon = 0, .anneal = 0.5},
                  make_level, with_loss(rooms, loss));
  for (const double expected : {0.8, 0.4, 0.0}) {
    tosses.zero_();
    trainer.update(200);
    EXPECT_NEAR(tosses.item<double>() / (200 * 100), expected, 0.04);
  }
}

TEST(Trainer, ExplorationFallsInStages) { expect_exploration_to_fall({}); }
TEST_F(OnGpu, TheGraphsExplorationFalls) { expect_exploration_to_fall(gpu); }

TEST(Trainer, TimeGoesToThePhaseThatTookIt) {
  Rooms rooms(paper_room());
  constexpr auto kNap = std::chrono::milliseconds(30);
  Credit credit = with_loss(rooms, [&](const at::Tensor& q, const Transition&, const Bootstrap&) {
    std::this_thread::sleep_for(kNap);
    return q.mean();
  });
  const Metrics metrics = Trainer(rooms, {}, make_level, credit).update(2);
  // A sleep is never short, so this holds however busy the machine is.
  const auto targets = std::ranges::find(kPhases, "targets") - kPhases.begin();
  EXPECT_GE(metrics.phases.at(targets), 2 * std::chrono::duration<double>(kNap).count());
}

/// Whether cuDNN would try all its kernels, and whether either library would round to TF32.
std::pair<bool, bool> arithmetic_now() {
  const auto rounds = [](at::Float32Op operation) {
    return at::globalContext().float32Precision(at::Float32Backend::CUDA, operation) ==
           at::Float32Precision::TF32;
  };
  return {at::globalContext().benchmarkCuDNN(),
          rounds(at::Float32Op::CONV) || rounds(at::Float32Op::MATMUL)};
}

TEST(Trainer, Float32IsExactAndOnlyTrainingTunes) {
  const auto outside = arithmetic_now();
  for (const std::string precision : {"fp32", "bf16"}) {
    Rooms rooms(paper_room());
    std::pair<bool, bool> seen;
    Credit credit = make_credit(rooms, {.credit = "shared"});
    credit.inputs = [&](const at::Tensor& observation, const at::Tensor&) {
      seen = arithmetic_now();
      return observation;
    };
    Trainer trainer(rooms, {.precision = precision}, make_level, credit);
    trainer.update(1);
    EXPECT_EQ(seen, std::pair(true, precision == "bf16"));
    trainer.policy()(rooms);
    EXPECT_EQ(seen, std::pair(false, false));
    EXPECT_EQ(arithmetic_now(), outside);
  }
}

void expect_queueing_ahead_to_change_nothing(Device device) {
  const auto train = [&](bool keep_busy) {
    Rooms rooms(paper_room(3, device));
    Trainer trainer(rooms, {.training = {.network = "mlp",
                                         .width = 8,
                                         .distances = false,
                                         .updates = 450,
                                         .final_cell_epsilon = 0}});
    std::int64_t episodes = 0;
    bool was_busy = false;
    while (trainer.metrics().progress < 1) {
      episodes += trainer.round(keep_busy).episodes.episodes;
      if (!trainer.busy()) continue;
      was_busy = true;
      EXPECT_THAT([&] { std::ignore = trainer.checkpoint(); }, refused_with("under way"));
    }
    EXPECT_EQ(was_busy, keep_busy);
    EXPECT_FALSE(trainer.busy());
    EXPECT_GT(episodes, 0);
    return std::tuple(trainer.metrics().updates, episodes, trainer.metrics().rate,
                      trainer.weights());
  };
  EXPECT_TRUE(train(true) == train(false));
}

TEST(Trainer, QueueingAheadChangesNothing) { expect_queueing_ahead_to_change_nothing({}); }
TEST_F(OnGpu, QueueingAheadChangesNothing) { expect_queueing_ahead_to_change_nothing(gpu); }

Weights trained_in(const std::vector<int>& rounds, Rooms& rooms, const TrainOptions& options) {
  Trainer trainer(
      rooms, options, [&] { return make_network(rooms, options); }, make_credit(rooms, options));
  for (const int count : rounds) trainer.update(count);
  return trainer.network().weights();
}

TEST(Trainer, TheSeedAloneDecidesTheWeights) {
  const auto weights = [](std::uint64_t seed, const std::vector<int>& rounds) {
    RoomsConfig config = paper_room(4);
    config.seed = seed;
    Rooms rooms(config);
    return trained_in(rounds, rooms, {.depth = 2});
  };
  EXPECT_EQ(weights(1, {12}), weights(1, {1, 4, 7}));
  EXPECT_NE(weights(1, {12}), weights(2, {12}));
}

TEST_F(OnGpu, ReplayMatchesEager) {
  at::globalContext().setDeterministicCuDNN(true);
  for (const auto& [credit, network] : {std::pair{"person", "unet"}, {"shared", "conv"}}) {
    TrainOptions options{.credit = credit,
                         .network = network,
                         .depth = 3,
                         .updates = 40,
                         .target_every = 7,
                         .optimizer = network == std::string("unet") ? "muon" : "adam",
                         .ramp = 10};
    Rooms replayed(paper_room(256, gpu));
    const Weights graph = trained_in({2, 8, 30}, replayed, options);
    options.graph = false;
    Rooms eager(paper_room(256, gpu));
    for (const auto& [name, array] : trained_in({40}, eager, options)) {
      EXPECT_TRUE(at::tensor(graph.at(name).values).allclose(at::tensor(array.values), 1e-4, 1e-6))
          << credit << ' ' << name;
    }
    EXPECT_TRUE(replayed.state() == eager.state()) << credit;
  }
  at::globalContext().setDeterministicCuDNN(false);
}

void leave_nan_in_freed_memory(at::Device device) {
  std::vector<at::Tensor> blocks(512);
  for (at::Tensor& block : blocks)
    block = at::full({4096}, NAN, at::dtype(at::kBFloat16).device(device));
}

/// Without gradients, which on a GPU takes the fused convolutions.
void expect_bfloat16_to_agree_with_float32(Device device) {
  Rooms rooms(paper_room(4, device));
  const at::Tensor observation =
      empty_observation(rooms, at::kFloat, at::MemoryFormat::ChannelsLast);
  observe(rooms, observation);
  const at::NoGradGuard no_gradient;
  for (const char* name : {"unet", "conv", "mlp", "paper"}) {
    const Network network = make_network(rooms, {.network = name, .distances = false});
    network.module().to(torch_device(device));
    const at::Tensor exact = network(observation, 3);
    // LibTorch hands cuDNN the uninitialised output as a term of the sum, with a factor of zero.
    leave_nan_in_freed_memory(observation.device());
    const at::Tensor error = network(observation.to(at::kBFloat16), 3) - exact;
    EXPECT_LT((error.norm() / exact.norm()).item<double>(), 0.03) << name;
  }
}

TEST(Network, Bfloat16AgreesWithFloat32) { expect_bfloat16_to_agree_with_float32({}); }
TEST_F(OnGpu, FusedBfloat16AgreesWithFloat32) { expect_bfloat16_to_agree_with_float32(gpu); }

TEST(Network, ThePapersHasItsParameterCount) {
  const Network network =
      make_network(Rooms(paper_room()), {.credit = "shared", .network = "paper"});
  std::size_t count = 0;
  for (const auto& [name, array] : network.weights()) count += array.values.size();
  EXPECT_EQ(count, 653'840);
}

TEST(Trainer, RefusesWhatItCannotTrain) {
  Rooms rooms(paper_room());
  const Credit person = make_credit(rooms, {});
  EXPECT_THAT([&] { Trainer(rooms, {}, make_level, person).update(1); },
              refused_with("must return [1, 3, 8, 8]"));
  EXPECT_THAT([&] { Trainer(rooms, {}, [one = make_level()] { return one; }, person); },
              refused_with("make a new one"));

  RoomsConfig config = paper_room();
  config.autoreset = Autoreset::off;
  Rooms standing(config);
  EXPECT_THAT([&] { Trainer(standing, {}, make_level, person); }, refused_with("same_step"));
}

}  // namespace
}  // namespace vacate
