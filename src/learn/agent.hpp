// What differs between the agents: how they act, and what their network is fitted to.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "vacate/torch/rooms.hpp"
#include "vacate/torch/trainer.hpp"

namespace vacate::learn {

/// What the training loop lends its agent.
struct Learner {
  Rooms& rooms;
  Slice slice;
  TrainOptions options;
  Forward online;  ///< carries the gradient
  Bootstrap bootstrap;
  at::Tensor updates;       ///< one int64 on the device: those made so far
  at::Tensor cell_epsilon;  ///< one double on the device
};

/// On a GPU, `act` and `loss` are captured in a CUDA graph.
class Agent {
 public:
  virtual ~Agent() = default;

  /// Of the network, per cell.
  [[nodiscard]] virtual std::int64_t outputs() const = 0;
  /// Observes the rooms and chooses, exploration included.
  virtual TensorAction act(const Learner& learner) = 0;
  /// Where the step is to write what `loss` needs.
  [[nodiscard]] virtual StepTensors wanted() const = 0;
  /// The mean over this rank's rooms.
  virtual at::Tensor loss(const Learner& learner) = 0;
  /// What lasts from one update to the next, each tensor with a row per room.
  [[nodiscard]] virtual std::map<std::string, at::Tensor> memory() const { return {}; }
};

/// An agent, with what it takes to make and to use its network.
struct Design {
  std::unique_ptr<Agent> agent;
  std::function<Network()> make;
  std::function<Policy(Network)> greedy;
};

/// `options` has its defaults.
Design own_design(const Rooms& rooms, const TrainOptions& options, std::function<Network()> make,
                  Credit credit);
/// `recipe` has been through `sized_recipe`.
Design built_in_design(const Rooms& rooms, const Recipe& recipe);

}  // namespace vacate::learn
