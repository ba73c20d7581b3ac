// Training with the built-in networks. Link vacate::torch; this header needs no LibTorch. For
// another agent, checkpoints or several processes see trainer.hpp, and for a network or a loss of
// your own, torch/trainer.hpp.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "vacate/phases.hpp"
#include "vacate/policy.hpp"
#include "vacate/train_options.hpp"
#include "vacate/weights.hpp"

namespace vacate {

/// Where a run stands, over all its ranks.
struct Metrics {
  std::int64_t updates = 0;
  std::int64_t transitions = 0;  ///< steps of one room
  double seconds = 0;
  double transitions_per_s = 0;   ///< since the first few updates, which tune and capture kernels
  double progress = 0;            ///< the largest share used of any limit on the run
  double rate = 0;                ///< the learning rate
  double loss = 0;                ///< the mean since the previous report
  Statistics episodes;            ///< those that ended since then, exploration included
  std::int64_t all_episodes = 0;  ///< those that ended since the run began
  /// The seconds since the previous report, by phase. On a GPU they are split as a recent update
  /// was.
  std::array<double, kPhases.size()> phases{};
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

/// Seconds for one batch of so many rooms.
struct UpdateCost {
  std::int64_t rooms = 0;
  double update = 0;            ///< all of it: act, step, loss, gradient and optimiser
  double forward_backward = 0;  ///< the online network's passes alone
  double bootstrap = 0;         ///< the passes without a gradient that the targets need, alone
};

/// Medians over about `seconds` in all, for MDQN with a built-in network.
UpdateCost update_cost(const RoomsConfig& config, const TrainOptions& options, double seconds);

}  // namespace vacate
