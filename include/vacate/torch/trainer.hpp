// Batched MDQN. Each update scores the cells of every room, steps the rooms once, and takes one
// gradient step on that transition; there is no replay memory.
#pragma once

#include <functional>
#include <memory>

#include "vacate/torch/network.hpp"
#include "vacate/train.hpp"

namespace vacate {

class Trainer {
 public:
  /// The first updates choose and capture kernels, and `transitions_per_s` leaves them out.
  static constexpr std::int64_t kWarmUpdates = 4;

  /// `rooms` is the batch: it must restart with `Autoreset::same_step` and outlive the trainer.
  /// `make` is called twice, for the online and the target network. Before that, LibTorch is given
  /// the rooms' seed and thread count. Of the options, those that describe a built-in network or
  /// credit, and `rooms`, are not used.
  Trainer(Rooms& rooms, const TrainOptions& options, const std::function<Network()>& make,
          Credit credit);
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;
  ~Trainer();

  /// Updates until the options' `updates` or `minutes` are used up, and reports a few times a
  /// second. A loss that is not finite is an InputError.
  Metrics run(const OnMetrics& on_metrics = {});
  /// Makes so many updates, at least one, and waits for them.
  Metrics update(std::int64_t count);

  [[nodiscard]] const Network& network() const;
  [[nodiscard]] Policy policy() const;

 private:
  class Loop;
  std::unique_ptr<Loop> loop_;
};

}  // namespace vacate
