// Trains a network of its own on the paper's room, on a GPU if there is one, and evaluates it.
#include <torch/nn/modules/linear.h>

#include <print>

#include "vacate/evaluate.hpp"
#include "vacate/torch/trainer.hpp"

/// From inputs [N, planes, H, W] to [N, outputs * H * W].
struct TwoLayers : torch::nn::Module {
  torch::nn::Linear first, second, last;

  TwoLayers(std::int64_t inputs, std::int64_t outputs)
      : first(register_module("first", torch::nn::Linear(inputs, 128))),
        second(register_module("second", torch::nn::Linear(128, 128))),
        last(register_module("last", torch::nn::Linear(128, outputs))) {}

  at::Tensor forward(const at::Tensor& observation) {
    return last(second(first(observation.flatten(1)).relu()).relu());
  }
};

int main() {
  const vacate::RoomsConfig config{.plans = {vacate::paper_plan()},
                                   .rooms = 128,
                                   .people = 18,
                                   .device = vacate::Device::parse("auto")};
  vacate::Rooms rooms(config);

  // On the bare observation the network starts out lost, so whatever it achieves it has learned.
  const vacate::TrainOptions options{.distances = false, .updates = 4000};
  const vacate::Credit credit = vacate::make_credit(rooms, options);
  const auto make = [&] {
    return std::make_shared<TwoLayers>(credit.planes * rooms.cells(),
                                       credit.outputs * rooms.cells());
  };
  vacate::Trainer trainer(rooms, options, make, credit);
  trainer.run();

  const vacate::Evaluation trained = vacate::evaluate(config, trainer.policy());
  const vacate::Evaluation nearest = vacate::evaluate(config, vacate::nearest_policy());
  std::print("trained\n{}\nnearest\n{}", describe(trained), describe(nearest));
  return trained.steps.mean < nearest.steps.mean ? 0 : 1;
}
