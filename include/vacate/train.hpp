// Training with the built-in networks. Link vacate::torch; this header needs no LibTorch. For a
// network or a loss of your own, see torch/trainer.hpp.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "vacate/options.hpp"
#include "vacate/policy.hpp"
#include "vacate/weights.hpp"

namespace vacate {

/// The default of an empty member depends on the rooms, the device or another member.
struct TrainOptions {
  std::string credit = "person";
  std::optional<std::string> network;
  std::optional<int> width;
  std::optional<int> depth;
  std::optional<std::int64_t> rooms;
  std::optional<std::int64_t> updates;
  std::optional<double> minutes;
  std::optional<double> gamma;
  double epsilon = 0;
  std::optional<double> cell_epsilon;
  std::optional<double> final_cell_epsilon;
  double anneal = 0.3;
  std::optional<std::int64_t> target_every;
  double huber = 1;
  std::string optimizer = "adam";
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
    field("network", self.network, "Residual convolutions, residual dense layers, or the paper's",
          Choices{"conv", "mlp", "paper"});
    field("width", self.width, "Channels of conv, or units of mlp, in each hidden layer");
    field("depth", self.depth, "Hidden layers of conv or mlp");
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
    field("optimizer", self.optimizer, "The optimiser", Choices{"adam", "adagrad"});
    field("rate", self.rate, "Learning rate at the start");
    field("final-rate", self.final_rate, "Learning rate at the end; it falls in a straight line");
    field("ramp", self.ramp, "Updates over which the rate first rises from zero");
    field("beta1", self.beta1, "Adam's decay of the mean gradient");
    field("beta2", self.beta2, "Adam's decay of the mean squared gradient");
    field("precision", self.precision, "Of activations; by default bf16 on a GPU, else fp32",
          Choices{"fp32", "bf16"});
    field("graph", self.graph, "On a GPU, replay each update as one CUDA graph");
    field("fuse", self.fuse, "On a GPU, fuse convolution, bias and ReLU where no gradient flows");
  }
};

/// `options` with the defaults filled in. A value out of range is an InputError.
TrainOptions with_defaults(TrainOptions options, Device device);
/// The same, with `rooms` chosen too. A built-in network or a batch that is too large for these
/// rooms or for the device is an InputError.
TrainOptions sized_for(const TrainOptions& options, const RoomsConfig& config);

/// Where a run stands.
struct Metrics {
  std::int64_t updates = 0;
  std::int64_t transitions = 0;  ///< steps of one room
  double seconds = 0;
  double transitions_per_s = 0;  ///< since the first few updates, which tune and capture kernels
  double progress = 0;           ///< the share of `updates` or `minutes` used, whichever is larger
  double rate = 0;               ///< the learning rate
  double loss = 0;               ///< the mean since the previous report
  Statistics episodes;           ///< those that ended since then, exploration included
};

using OnMetrics = std::function<void(const Metrics&)>;

struct Trained {
  Weights weights;
  Policy policy;  ///< greedy
  Metrics metrics;
};

/// Trains a built-in network on rooms made from `config`, whose `rooms` and `autoreset` it sets.
/// `on_metrics` is called a few times a second. A loss that is not finite is an InputError.
Trained train(RoomsConfig config, const TrainOptions& options = {},
              const OnMetrics& on_metrics = {});

/// Transitions per second of the default trainer at `config.rooms` rooms, timed for about
/// `seconds` after it has warmed up.
double training_throughput(const RoomsConfig& config, double seconds);

}  // namespace vacate
