// What differs between agents: how they act, and what their network is fitted to.
// examples/own_agent.cpp adds one.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "vacate/torch/network.hpp"
#include "vacate/torch/rooms.hpp"
#include "vacate/train/ranks.hpp"

namespace vacate {

/// What the training loop lends its agent.
struct Learner {
  Rooms& rooms;
  Slice slice;
  TrainOptions options;
  Forward online;  ///< carries the gradient
  Bootstrap bootstrap;
  at::Tensor updates;       ///< one int64 on the device: those made so far
  at::Tensor cell_epsilon;  ///< one double on the device, which falls as the options say

  /// [N, count] in [0, 1). Every rank draws for all rooms, so a room's numbers are the same
  /// whatever the ranks.
  [[nodiscard]] at::Tensor uniform(std::int64_t count) const;
  /// `best`, int64 [N, count], or with chance `epsilon` any of so many choices.
  [[nodiscard]] at::Tensor epsilon_greedy(const at::Tensor& best, std::int64_t choices,
                                          const at::Tensor& epsilon) const;
};

/// On a GPU, `act` and `loss` are captured in a CUDA graph, with the limits that `Credit` lists.
class Agent {
 public:
  virtual ~Agent() = default;

  /// Observes the rooms and chooses, exploration included.
  virtual TensorAction act(const Learner& learner) = 0;
  /// Where the step is to write what `loss` needs.
  [[nodiscard]] virtual StepTensors wanted() const = 0;
  /// The mean over this rank's rooms.
  virtual at::Tensor loss(const Learner& learner) = 0;
  /// What lasts from one update to the next, each tensor with a row per room.
  [[nodiscard]] virtual std::map<std::string, at::Tensor> memory() const { return {}; }
};

/// An agent that learns from each transition once, as it happens.
class AgentWithoutReplay : public Agent {
 public:
  /// The members of a `Transition`, beside the two states, that the step is to write.
  using Reads = std::vector<at::Tensor Transition::*>;
  AgentWithoutReplay(const Rooms& rooms, const TrainOptions& options, const Reads& reads);
  [[nodiscard]] StepTensors wanted() const override;

 protected:
  Transition last_;  ///< `act` observes into its `before`
};

/// An observation in the layout and the precision of training.
at::Tensor network_input(const Rooms& rooms, const TrainOptions& options);

/// What `--agent` names. The options that these are given have their defaults.
struct AgentKind {
  std::string name;
  std::string summary;  ///< follows the name in the help
  TrainOptions defaults;
  std::optional<Recipe> paper;  ///< for `--preset paper`
  bool takes_credit = false;    ///< and with it, routes
  bool takes_replay = false;
  bool one_cell = false;  ///< it acts by `OneCell`, whose step limit is longer
  /// Of the network, per cell.
  std::function<std::int64_t(const Rooms&, const TrainOptions&)> outputs;
  std::function<std::unique_ptr<Agent>(const Rooms&, const Recipe&)> make;
  std::function<Policy(const Network&, const Rooms&, const TrainOptions&)> greedy;
  /// Optional: fills in its own options, and refuses those that do not fit the device.
  std::function<void(Recipe&, const RoomsConfig&)> size;
};

/// From then on this process can train, resume and load runs of that agent. Call it before other
/// threads use the library. A name that is taken is an InputError.
void add_agent(AgentKind kind);
/// An unknown name is an InputError.
const AgentKind& find_agent(std::string_view name);

}  // namespace vacate
