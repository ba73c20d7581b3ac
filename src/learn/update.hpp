// One update of the networks, and all that it keeps on the device.
#pragma once

#include "learn/optimizer.hpp"
#include "learn/phase_clock.hpp"
#include "learn/pieces.hpp"
#include "vacate/torch/agent.hpp"

namespace vacate::learn {

/// An agent, with what it takes to make and to use its network.
struct Design {
  std::unique_ptr<Agent> agent;
  std::int64_t outputs = 0;  ///< per cell
  std::function<Network()> make;
  std::function<Policy(const Network&)> greedy;
  bool splits = false;  ///< a CPU may run the network `InPieces`
};

class Update {
 public:
  /// `options` has its defaults.
  Update(Rooms& rooms, const TrainOptions& options, Design design, const Ranks& ranks);

  /// Only queues work, so a CUDA graph can capture it.
  void operator()(bool timed);
  /// All that lasts to the next, but for the rooms and the random generator.
  [[nodiscard]] std::map<std::string, at::Tensor> memory() const;
  [[nodiscard]] const Network& network() const { return online_; }
  [[nodiscard]] Policy policy() const { return design_.greedy(online_); }

 private:
  void schedule_rate();

  const Ranks& ranks_;
  Design design_;
  Network online_ = design_.make();
  Network target_ = design_.make();
  InPieces online_passes_{online_, design_.outputs, design_.splits};
  InPieces target_passes_{target_, design_.outputs, design_.splits};
  FlatParameters online_parameters_;
  FlatParameters target_parameters_;
  Optimizer optimizer_;

 public:
  // What changes from one update to the next is on the device, where a graph's replay sees it.
  Learner learner;
  at::Tensor share_used;  ///< of the limits that only the host can see
  at::Tensor rate;
  at::Tensor loss_sum;  ///< not finite if any loss was not
  PhaseClock clock;
};

}  // namespace vacate::learn
