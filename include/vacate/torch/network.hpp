// Q-networks: the built-in ones or your own, their weights, and their greedy policy.
#pragma once

#include <torch/nn/module.h>

#include <memory>

#include "vacate/policy.hpp"
#include "vacate/torch/credit.hpp"
#include "vacate/torch/rooms.hpp"
#include "vacate/train/weights.hpp"

namespace vacate {

/// Any LibTorch module whose `forward` takes channels-last inputs [N, P, H, W] and returns
/// [N, outputs, H, W], [N, outputs, H * W] or [N, outputs * H * W]. Copies share the module.
class Network {
 public:
  template <class Module>
  Network(const std::shared_ptr<Module>& module)
      : module_(module), forward_([module](const at::Tensor& x) { return module->forward(x); }) {}
  template <class Module>
  Network(const torch::nn::ModuleHolder<Module>& holder) : Network(holder.ptr()) {}

  /// Float32 [N, outputs, H * W]. Bfloat16 inputs run the module under autocast.
  at::Tensor operator()(const at::Tensor& observation, std::int64_t outputs) const;

  [[nodiscard]] torch::nn::Module& module() const { return *module_; }
  /// A copy of the parameters and buffers.
  [[nodiscard]] Weights weights() const;
  /// Names or shapes other than the module's are an InputError.
  void load(const Weights& weights) const;

 private:
  std::shared_ptr<torch::nn::Module> module_;
  Forward forward_;
};

/// The network that `options.network` names, on the CPU. One that is too large for these rooms or
/// their device is an InputError.
Network make_network(const Rooms& rooms, const TrainOptions& options);
/// The same with so many outputs per cell, for an agent other than MDQN.
Network make_network(const Rooms& rooms, const TrainOptions& options, std::int64_t outputs);

/// Selects the p cells that `credit` scores highest, in float32. The network must be on the rooms'
/// device. The policy shares it, and so follows further training.
Policy greedy_policy(Network network, Credit credit);

/// `one_cell`, `directions` or another action of torch/rooms.hpp.
using ActionForm = std::function<TensorAction(const Rooms&, const at::Tensor&)>;
/// The same for another agent: `best` turns the outputs on some rooms into a row of that action for
/// each.
Policy greedy_policy(Network network, std::int64_t outputs,
                     std::function<at::Tensor(const at::Tensor& output)> best, ActionForm form);

}  // namespace vacate
