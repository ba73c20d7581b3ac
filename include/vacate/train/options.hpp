// Which agent and network learn, and how. Link vacate::torch; this header needs no LibTorch.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "vacate/base/options.hpp"
#include "vacate/config.hpp"

namespace vacate {

/// The default of an empty member depends on the rooms, the device or another member.
struct TrainOptions {
  std::string credit = "person";
  std::optional<std::string> network;
  std::optional<int> width;
  std::optional<int> depth;
  std::optional<bool> distances;
  std::optional<double> toll;
  bool routes = false;
  double progress = 2;
  bool fallback = true;
  std::optional<std::int64_t> rooms;
  std::optional<std::int64_t> updates;
  std::optional<double> minutes;
  std::optional<double> gamma;
  double epsilon = 0;
  std::optional<double> cell_epsilon;
  std::optional<double> final_cell_epsilon;
  double anneal = 0.3;
  std::optional<std::int64_t> target_every;
  std::optional<double> huber;
  std::optional<std::string> optimizer;
  std::optional<double> rate;
  std::optional<double> final_rate;
  std::int64_t ramp = 100;
  double beta1 = 0.9;
  double beta2 = 0.999;
  std::optional<std::string> precision;
  bool graph = true;
  bool fuse = true;

  static void fields(auto& self, auto&& field) {
    field("credit", self.credit, "The target: one per person, or the paper's shared one",
          Choices{"person", "shared"});
    field("network", self.network,
          "A U-Net, residual convolutions, residual dense layers, or the paper's",
          Choices{"unet", "conv", "mlp", "paper"});
    field("width", self.width, "Channels of conv and of unet's top level, or units of mlp");
    field("depth", self.depth, "Levels of unet, or hidden layers of conv or mlp");
    field("distances", self.distances,
          "Show the network where the exits are; on by default with person credit",
          Use::instead_of("toll"));
    field("toll", self.toll,
          "With distances, the share of their delay to others that a person is charged");
    field("routes", self.routes, "Learn a correction to a search for routes instead",
          Use::instead_of("toll"));
    field("progress", self.progress, "With routes, the reward for a move along one");
    field("fallback", self.fallback,
          "With routes, the trained policy always lets the person nearest an exit walk on");
    field("rooms", self.rooms, "Rooms stepped for each update; the default suits room and device");
    field("updates", self.updates, "Stop after so many updates");
    field("minutes", self.minutes, "Stop after so many minutes");
    field("gamma", self.gamma, "Discount per step");
    field("epsilon", self.epsilon, "Chance that a room selects p random cells");
    field("cell-epsilon", self.cell_epsilon, "Chance that a cell's selection is a coin toss");
    field("final-cell-epsilon", self.final_cell_epsilon, "What that chance falls to");
    field("anneal", self.anneal, "The share of the run over which it falls");
    field("target-every", self.target_every, "Updates between copies to the target network");
    field("huber", self.huber, "Error beyond which person credit's loss grows linearly");
    field("optimizer", self.optimizer, "The optimiser", Choices{"muon", "adam", "adagrad"});
    field("rate", self.rate, "Learning rate at the start");
    field("final-rate", self.final_rate, "Learning rate at the end; it falls in a straight line");
    field("ramp", self.ramp, "Updates over which the rate first rises from zero");
    field("beta1", self.beta1, "Adam's decay of the mean gradient");
    field("beta2", self.beta2, "Adam's decay of the mean squared gradient");
    field("precision", self.precision,
          "Of activations; by default bf16 on a GPU that has it, else fp32",
          Choices{"fp32", "bf16"});
    field("graph", self.graph, "On a GPU, replay the updates from a CUDA graph");
    field("fuse", self.fuse, "On a GPU, fuse convolution, bias and ReLU where no gradient flows");
  }
};

/// `options` with the defaults filled in. A value out of range is an InputError.
TrainOptions with_defaults(TrainOptions options, Device device);
/// The same, with `rooms` chosen too. A built-in network or a batch that is too large for these
/// rooms or for the device is an InputError.
TrainOptions sized_for(const TrainOptions& options, const RoomsConfig& config);

/// An InputError for an option, of these or of the rooms, that this training would make no use of.
/// `options` has its defaults.
void refuse_unused(const TrainOptions& options, const RoomsConfig& config);

/// Of the agents in torch/agent.hpp's table.
Choices agent_names();
std::string agent_help();

struct AgentOptions {
  std::string agent = "mdqn";
  std::optional<std::int64_t> replay;
  std::optional<std::int64_t> batch;
  std::optional<std::int64_t> train_episodes;

  static void fields(auto& self, auto&& field) {
    field("agent", self.agent, agent_help(), agent_names());
    field("replay", self.replay, "Transitions that dqn remembers of each room");
    field("batch", self.batch, "Transitions that dqn replays from each room for an update");
    field("train-episodes", self.train_episodes, "Stop once so many episodes have ended");
  }
};

/// An agent and how it learns.
struct Recipe {
  AgentOptions agent;
  TrainOptions training;
};

/// The options from which that agent starts.
Recipe default_recipe(const std::string& agent);
/// For a policy that is to serve plans that it never saw, of any size.
Recipe general_recipe();
/// The paper's settings for it.
Recipe paper_recipe(const std::string& agent);

/// `recipe` with its defaults filled in and checked, as `sized_for` does for `TrainOptions`.
Recipe sized_recipe(Recipe recipe, const RoomsConfig& config);

}  // namespace vacate
