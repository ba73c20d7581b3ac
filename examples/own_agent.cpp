// Adds an agent, and trains it into a run folder as `vacate train` would. It is the simplest there
// is: one cell a step, and Q-learning on each transition as it happens.
#include <print>

#include "vacate/run.hpp"
#include "vacate/torch/agent.hpp"

using vacate::Learner;
using vacate::Transition;

class OnlineQ final : public vacate::AgentWithoutReplay {
 public:
  OnlineQ(const vacate::Rooms& rooms, const vacate::TrainOptions& options)
      : AgentWithoutReplay(rooms, options, {&Transition::reward, &Transition::terminated}) {}

  vacate::TensorAction act(const Learner& learner) override {
    observe(learner.rooms, last_.before);
    const at::Tensor q = learner.online(last_.before).flatten(1);
    const at::Tensor cell =
        learner.epsilon_greedy(q.argmax(1, true), q.size(1), learner.cell_epsilon);
    chosen_ = q.gather(1, cell).flatten();
    return one_cell(learner.rooms, cell.flatten());
  }

  at::Tensor loss(const Learner& learner) override {
    const at::Tensor next = learner.bootstrap.target(last_.after).flatten(1).amax(1);
    const at::Tensor y =
        last_.reward + *learner.options.gamma * next.masked_fill(last_.terminated, 0);
    return at::mse_loss(std::exchange(chosen_, {}), y);
  }

 private:
  at::Tensor chosen_;
};

int main() {
  vacate::add_agent({
      .name = "online-q",
      .summary = "selects one cell, with no replay",
      .defaults = {.network = "mlp", .updates = 4000, .cell_epsilon = 0.5},
      .one_cell = true,
      .outputs = [](const auto&...) { return 1; },
      .make =
          [](const vacate::Rooms& rooms, const vacate::Recipe& recipe) {
            return std::make_unique<OnlineQ>(rooms, recipe.training);
          },
      .greedy =
          [](const vacate::Network& network, const auto&...) {
            const auto best = [](const at::Tensor& q) { return q.flatten(1).argmax(1); };
            return greedy_policy(network, 1, best, vacate::one_cell);
          },
  });

  vacate::RunOptions options{.recipe = vacate::default_recipe("online-q"),
                             .room = {.room = "hall:6x6", .people = 1}};
  const vacate::Result result = make_runs(options);
  std::print("{}", result.text);
  // One person needs as many steps as they are from an exit, which is the bound.
  return number_at(result.values, "steps") < 1.1 * number_at(result.values, "bound") ? 0 : 1;
}
