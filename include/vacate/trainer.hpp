// The training loop. Each update acts in every room, steps the rooms once, and takes one gradient
// step. Link vacate::torch; this header needs no LibTorch.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>

#include "vacate/policy.hpp"
#include "vacate/train/options.hpp"
#include "vacate/train/ranks.hpp"
#include "vacate/train/weights.hpp"

namespace vacate {

class Network;
struct Credit;

/// Choosing actions, stepping the rooms, targets and loss, the backward pass, summing gradients
/// over the ranks, and the optimiser.
inline constexpr std::array<std::string_view, 6> kPhases{"act",      "rooms",    "targets",
                                                         "backward", "exchange", "optimiser"};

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

/// All that a run needs to go on. A tensor whose name starts with `rooms/` has a row per room, over
/// all ranks.
using Checkpoint = StoredTensors;

/// The rooms of one slice of a training batch.
Rooms training_rooms(RoomsConfig config, Slice slice);

/// With several ranks, each gives its own slice of the rooms, in order, and all make the same
/// calls; only `metrics`, `weights`, `network` and `policy` need no other rank.
class Trainer {
 public:
  /// The first updates choose and capture kernels, and `transitions_per_s` leaves them out.
  static constexpr std::int64_t kWarmUpdates = 4;

  /// An agent by its name, and a built-in network. `rooms` is the batch: it must restart with
  /// `Autoreset::same_step` and outlive the trainer. LibTorch is given its seed, and its thread
  /// count or device.
  Trainer(Rooms& rooms, const Recipe& recipe, const Ranks& ranks = {});
  /// MDQN with your own network or credit; include torch/trainer.hpp. `make` is called twice, for
  /// the online and the target network. Of the options, those that describe a built-in network or
  /// credit, and `rooms`, are not used.
  Trainer(Rooms& rooms, const TrainOptions& options, const std::function<Network()>& make,
          Credit credit, const Ranks& ranks = {});
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  ~Trainer();

  /// Makes so many updates, at least one, and waits for them. It stops early only at the limit on
  /// episodes. A loss that is not finite is an InputError.
  Metrics update(std::int64_t count);
  /// Updates for a fraction of a second, and not past the end of the run.
  ///
  /// With `keep_busy` it may queue the next round before it waits for this one, so that a GPU works
  /// on while the host reads and writes. The trainer is then `busy`: its network is ahead of its
  /// metrics, and `update`, `checkpoint` and `restore` are refused until a round without it.
  Metrics round(bool keep_busy = false);
  [[nodiscard]] bool busy() const;
  /// Rounds until `progress` is 1.
  Metrics run(const OnMetrics& on_metrics = {});

  [[nodiscard]] Checkpoint checkpoint();
  /// Goes on from a checkpoint of the same options and rooms, whatever its device and ranks were.
  /// Any other is an InputError, after which the trainer is not to be used.
  void restore(const Checkpoint& checkpoint);

  [[nodiscard]] const Metrics& metrics() const;
  [[nodiscard]] Weights weights() const;
  [[nodiscard]] const Network& network() const;
  /// Greedy. It shares the network, and so follows further training.
  [[nodiscard]] Policy policy() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace vacate
