// A network's parameters as one flat tensor, and the optimiser that steps it.
#pragma once

#include <torch/nn/module.h>

#include <map>
#include <optional>
#include <string>

#include "learn/muon.hpp"
#include "vacate/train/options.hpp"

namespace vacate::learn {

/// Makes a module's parameters and their gradients views of two float32 vectors, so that copying,
/// zeroing or stepping all of them is one call.
struct FlatParameters {
  at::Tensor values;
  at::Tensor gradients;  ///< undefined for a network that does not learn

  FlatParameters(torch::nn::Module& module, at::Device device, bool learns) {
    // Each view starts on a 256-byte boundary, as cuDNN and vectorised kernels expect.
    const auto padded = [](const at::Tensor& tensor) { return (tensor.numel() + 63) / 64 * 64; };
    module.to(device);
    std::int64_t size = 0;
    for (const at::Tensor& parameter : module.parameters()) size += padded(parameter);
    values = at::zeros({size}, at::dtype(at::kFloat).device(device));
    if (learns) gradients = at::zeros_like(values);

    std::int64_t offset = 0;
    for (const at::Tensor& parameter : module.parameters()) {
      const at::Tensor initial = parameter.detach().clone(
          parameter.dim() == 4 ? at::MemoryFormat::ChannelsLast : at::MemoryFormat::Contiguous);
      const auto view_of = [&](const at::Tensor& flat) {
        return flat.as_strided(initial.sizes(), initial.strides(), offset);
      };
      parameter.set_data(view_of(values).copy_(initial));
      if (learns) parameter.mutable_grad() = view_of(gradients);
      offset += padded(parameter);
    }
  }
};

/// Adam or Adagrad, with PyTorch's formulas and epsilons, or Muon beside Adam. The step count and
/// the rate are tensors, so that they still change when a CUDA graph replays the step.
class Optimizer {
 public:
  Optimizer(const TrainOptions& options, const torch::nn::Module& module, const at::Tensor& values)
      : adam_(options.optimizer != "adagrad"),
        beta1_(options.beta1),
        beta2_(options.beta2),
        steps_(at::zeros({}, values.options())),
        mean_(adam_ ? at::zeros_like(values) : at::Tensor()),
        squares_(at::zeros_like(values)) {
    if (options.optimizer == "muon") muon_.emplace(module.parameters(), values, beta1_);
  }

  /// `rate` is one float32 on the parameters' device.
  void step(const FlatParameters& parameters, const at::Tensor& rate) {
    const at::Tensor& gradients = parameters.gradients;
    steps_.add_(1);
    if (muon_) muon_->step(gradients, rate);
    if (adam_) {
      at::_fused_adam_({parameters.values}, {gradients}, {mean_}, {squares_}, {}, {steps_}, rate,
                       beta1_, beta2_, /*weight_decay=*/0, /*eps=*/1e-8, /*amsgrad=*/false,
                       /*maximize=*/false);
    } else if (rate.is_cpu()) {
      at::_fused_adagrad_({parameters.values}, {gradients}, {squares_}, {steps_}, rate,
                          /*lr_decay=*/0, /*weight_decay=*/0, /*eps=*/1e-10, /*maximize=*/false);
    } else {
      squares_.addcmul_(gradients, gradients);
      parameters.values.addcdiv_(gradients * rate, squares_.sqrt().add_(1e-10), -1);
    }
  }

  /// What lasts from one step to the next.
  [[nodiscard]] std::map<std::string, at::Tensor> memory() const {
    std::map<std::string, at::Tensor> all{{"steps", steps_}, {"squares", squares_}};
    if (adam_) all["mean"] = mean_;
    if (muon_) all["momentum"] = muon_->momentum();
    return all;
  }

 private:
  bool adam_;
  double beta1_;
  double beta2_;
  at::Tensor steps_;
  at::Tensor mean_;
  at::Tensor squares_;
  std::optional<Muon> muon_;
};

}  // namespace vacate::learn
