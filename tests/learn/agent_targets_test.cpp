// The targets of DQN and IQL, from networks whose outputs are given.
#include "fixtures.hpp"
#include "vacate/torch/agent.hpp"
#include "vacate/trainer.hpp"

namespace vacate {
namespace {

/// The loss of one greedy step with gamma 0.5. The outputs are [1, outputs, C] whatever the state.
double loss_of_a_step(const std::string& name, const RoomsConfig& config, const at::Tensor& online,
                      const at::Tensor& target) {
  Rooms rooms(config);
  const Recipe recipe{{.replay = 1, .batch = 1}, {.gamma = 0.5, .epsilon = 0, .huber = 1000}};
  const auto always = [](const at::Tensor& q) { return [=](const at::Tensor&) { return q; }; };
  const Learner learner{.rooms = rooms,
                        .slice = {0, 1, 1},
                        .options = recipe.training,
                        .online = always(online),
                        .bootstrap = {always(online), always(target)},
                        .updates = at::zeros({}, at::kLong),
                        .cell_epsilon = at::zeros({}, at::kDouble)};
  const std::unique_ptr<Agent> agent = find_agent(name).make(rooms, recipe);
  step(rooms, agent->act(learner), agent->wanted());
  return agent->loss(learner).item<double>();
}

TEST(DqnTargets, TheOnlineNetworkChoosesAndTheTargetValues) {
  // Y = -1 + 0.5 * 30.
  const at::Tensor online = at::tensor({0.F, 0.F, 3.F, 1.F}).view({1, 1, 4});
  const at::Tensor target = at::tensor({10.F, 20.F, 30.F, 40.F}).view({1, 1, 4});
  EXPECT_EQ(loss_of_a_step("dqn", drawn("E..P"), online, target), (14 - 3) * (14 - 3));
}

/// The same values of stay, up, right, down and left in each of five cells.
at::Tensor of_wishes(const std::vector<float>& q) {
  return at::tensor(q).view({1, 5, 1}).expand({1, 5, 5});
}

TEST(IqlTargets, TheOnlineNetworkChoosesAndTheTargetValues) {
  // Y = -1 + 0.5 * 16.
  EXPECT_EQ(loss_of_a_step("iql", drawn("E...P"), of_wishes({0, 0, 0, 0, 1}),
                           of_wishes({10, 20, 30, 40, 16})),
            0.5 * (7 - 1) * (7 - 1));
}

TEST(IqlTargets, WhoeverWalksIntoTheFiresWayIsChargedAndGetsNoBootstrap) {
  RoomsConfig config = drawn("E.P.*");
  config.fire.spread = 1;
  config.rewards.casualty = -50;
  // Y = -1 - 50.
  EXPECT_EQ(loss_of_a_step("iql", config, of_wishes({0, 0, 1, 0, 0}), of_wishes({8, 8, 8, 8, 8})),
            0.5 * 52 * 52);
}

}  // namespace
}  // namespace vacate
