// The built-in agents: what they learn where the answer is known, and their checkpoints.
#include <cmath>

#include "fixtures.hpp"
#include "vacate/evaluate.hpp"
#include "vacate/trainer.hpp"

namespace vacate {
namespace {

using testing::FloatNear;

Recipe small(const std::string& agent, std::int64_t updates) {
  Recipe recipe = default_recipe(agent);
  recipe.training.network = "mlp";
  recipe.training.width = 32;
  recipe.training.depth = 1;
  recipe.training.updates = updates;
  return recipe;
}

/// That network's outputs, [outputs, C], for a row with its exit in cell 0 and one person.
std::vector<float> q_values(const Weights& weights, int cells, int person) {
  const auto layer = [&](const std::string& name, const std::vector<float>& x) {
    std::vector<float> y = weights.at(name + ".bias").values;
    const std::vector<float>& matrix = weights.at(name + ".weight").values;
    for (std::size_t i = 0; i < matrix.size(); ++i) y[i / x.size()] += matrix[i] * x[i % x.size()];
    return y;
  };
  std::vector<float> planes(std::size_t{3} * cells);
  planes[cells] = planes[2 * cells + person] = 1;
  std::vector<float> hidden = layer("linear1", planes);
  for (float& unit : hidden) unit = std::max(unit, 0.0F);
  return layer("linear2", hidden);
}

/// With gamma 0.5 the person is worth 1 in cell 1, -0.5 in cell 2 and -1.25 in cell 3. The step
/// limit cuts many episodes short, which must not change that.
Weights trained_in_a_corridor(const std::string& agent, Device device) {
  RoomsConfig config = drawn("E..P", 16);
  config.max_steps = 6;
  config.device = device;
  Rooms rooms(config);
  Recipe recipe = small(agent, 1000);
  recipe.training.gamma = 0.5;
  recipe.training.rate = 0.01;
  recipe.training.precision = "fp32";
  (agent == "dqn" ? recipe.training.epsilon : recipe.training.cell_epsilon.emplace()) = 0.7;
  if (agent == "dqn") recipe.agent.replay = 64;
  Trainer trainer(rooms, recipe);
  trainer.run();
  EXPECT_EQ(evaluate(config, trainer.policy(), {.episodes = 2}).steps.mean, 3);
  return trainer.weights();
}

auto roughly(const std::vector<float>& expected) {
  return testing::Pointwise(FloatNear(0.03F), expected);
}

void expect_the_optimal_values(Device device) {
  const Weights dqn = trained_in_a_corridor("dqn", device);
  EXPECT_THAT(q_values(dqn, 4, 1), roughly({1, -0.5, -1.25, -0.5}));
  EXPECT_THAT(q_values(dqn, 4, 2), roughly({-1.25, -0.5, -1.25, -1.625}));
  EXPECT_THAT(q_values(dqn, 4, 3), roughly({-1.625, -1.625, -1.25, -1.625}));

  const Weights iql = trained_in_a_corridor("iql", device);
  const auto wishes = [&](int person) {
    std::vector<float> own;
    for (int wish = 0; wish < 5; ++wish) own.push_back(q_values(iql, 4, person)[4 * wish + person]);
    return own;
  };
  // Stay, up, right, down, left.
  EXPECT_THAT(wishes(1), roughly({-0.5, -0.5, -1.25, -0.5, 1}));
  EXPECT_THAT(wishes(2), roughly({-1.25, -1.25, -1.625, -1.25, -0.5}));
}

TEST(Agents, LearnTheOptimalValues) { expect_the_optimal_values({}); }
TEST_F(OnGpu, TheAgentsGraphsLearnTheOptimalValues) { expect_the_optimal_values(gpu); }

RoomsConfig changeable(Device device) {
  RoomsConfig config = paper_room(5, device);
  config.plans.push_back(lopsided_plan());
  config.fire.ignitions = 1;
  config.max_steps = 9;
  return config;
}

/// Without the clock.
Checkpoint state_of(Trainer& trainer) {
  Checkpoint checkpoint = trainer.checkpoint();
  std::erase_if(checkpoint, [](const auto& entry) {
    return entry.first.ends_with("seconds") || entry.first.starts_with("untimed");
  });
  return checkpoint;
}

void expect_checkpoints_to_continue(Device device) {
  for (const std::string agent : {"mdqn", "dqn", "iql"}) {
    Recipe recipe = small(agent, 0);
    recipe.training.updates.reset();
    recipe.agent.train_episodes = 150;
    recipe.training.final_cell_epsilon = 0;
    if (agent == "dqn") recipe.agent.replay = 20;
    if (agent == "mdqn") recipe.training.optimizer = "muon";
    if (agent == "iql") recipe.training.optimizer = "adagrad";

    Rooms first_rooms(changeable(device));
    Trainer first(first_rooms, recipe);
    first.update(203);
    const std::string saved = encode_safetensors(first.checkpoint());
    const State rooms_then = first_rooms.state();
    first.run();
    const Checkpoint expected = state_of(first);

    Rooms second_rooms(changeable(device));
    Trainer second(second_rooms, recipe);
    second.restore(decode_safetensors(saved));
    EXPECT_TRUE(second_rooms.state() == rooms_then) << agent;
    second.run();
    EXPECT_GT(second.metrics().updates, 203);
    for (const auto& [name, tensor] : state_of(second)) {
      EXPECT_TRUE(tensor == expected.at(name)) << agent << ' ' << name;
    }

    Rooms cpu_rooms(changeable({}));
    Trainer on_cpu(cpu_rooms, recipe);
    on_cpu.restore(second.checkpoint());
    EXPECT_EQ(on_cpu.weights(), first.weights());
  }
}

TEST(Checkpoints, ContinueBitForBit) { expect_checkpoints_to_continue({}); }
TEST_F(OnGpu, CheckpointsContinueBitForBitAndMoveToTheCpu) { expect_checkpoints_to_continue(gpu); }

TEST(Checkpoints, OfAnotherRunAreRefused) {
  Rooms rooms(paper_room(2));
  const Checkpoint checkpoint = Trainer(rooms, small("mdqn", 1)).checkpoint();
  EXPECT_THAT([&] { Trainer(rooms, small("iql", 1)).restore(checkpoint); },
              refused_with("does not fit"));
  Rooms more(paper_room(3));
  EXPECT_THAT([&] { Trainer(more, small("mdqn", 1)).restore(checkpoint); },
              refused_with("rooms/people does not fit"));
}

TEST(Agents, StopAtTheLimitOnEpisodes) {
  RoomsConfig config = paper_room(3);
  config.max_steps = 5;
  Rooms rooms(config);
  Recipe recipe = small("mdqn", 1000);
  recipe.agent.train_episodes = 20;
  EXPECT_EQ(Trainer(rooms, recipe).run().updates, 35);
}

TEST(Agents, RefuseOptionsThatTheyCannotHonour) {
  const auto sizing = [](const Recipe& recipe) {
    return [=] { sized_recipe(recipe, paper_room()); };
  };
  EXPECT_THAT(sizing({.agent = {.agent = "ppo"}}), refused_with("one of mdqn, dqn, iql"));
  EXPECT_THAT(sizing({.agent = {.replay = 5}}), refused_with("mdqn has no replay"));
  EXPECT_THAT(sizing({{.agent = "iql"}, {.credit = "shared"}}), refused_with("leave out --credit"));
  Recipe huge = default_recipe("dqn");
  huge.agent.replay = 1 << 24;
  huge.training.rooms = 4096;
  EXPECT_THAT(sizing(huge), refused_with("lower --replay"));
}

}  // namespace
}  // namespace vacate
