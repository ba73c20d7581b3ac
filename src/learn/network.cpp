#include "vacate/torch/network.hpp"

#include <ATen/autocast_mode.h>
#include <torch/nn/modules/conv.h>
#include <torch/nn/modules/linear.h>

#include "learn/architecture.hpp"
#include "learn/convolve.hpp"
#include "vacate/error.hpp"
#include "vacate/torch/rooms.hpp"

namespace vacate {
namespace {

/// Turns bfloat16 autocast on or off for a scope.
class Autocast {
 public:
  Autocast(at::DeviceType device, bool on)
      : device_(device),
        was_on_(at::autocast::is_autocast_enabled(device)),
        previous_type_(at::autocast::get_autocast_dtype(device)) {
    at::autocast::set_autocast_enabled(device, on);
    at::autocast::set_autocast_dtype(device, at::kBFloat16);
  }
  Autocast(const Autocast&) = delete;
  Autocast& operator=(const Autocast&) = delete;
  ~Autocast() {
    at::autocast::set_autocast_enabled(device_, was_on_);
    at::autocast::set_autocast_dtype(device_, previous_type_);
    // The cached casts of the weights would be stale after the next update.
    at::autocast::clear_cache();
  }

 private:
  at::DeviceType device_;
  bool was_on_;
  at::ScalarType previous_type_;
};

/// A built-in network. Its layers are named conv1, conv2, ... and linear1, linear2, ...
class Layers : public torch::nn::Module {
 public:
  Layers(learn::Architecture architecture, bool fuse)
      : architecture_(std::move(architecture)), fuse_(fuse) {
    for (const learn::Layer& layer : architecture_.convolutions) {
      convolutions_.emplace_back(
          torch::nn::Conv2dOptions(layer.inputs, layer.outputs, layer.kernel));
      register_module(c10::str("conv", convolutions_.size()), convolutions_.back());
    }
    for (const learn::Layer& layer : architecture_.dense) {
      dense_.emplace_back(layer.inputs, layer.outputs);
      register_module(c10::str("linear", dense_.size()), dense_.back());
    }
  }

  at::Tensor forward(at::Tensor x) {
    std::vector<at::Tensor> above;  // what each finer level of a U-Net had on the way down
    for (std::size_t i = 0; i < convolutions_.size(); ++i) {
      const int level = architecture_.convolutions[i].level;
      if (level > std::ssize(above)) {
        above.push_back(x);
        // Past an odd side there are zeros, as there are for the convolutions.
        x = at::avg_pool2d(x, 2, 2, 0, /*ceil_mode=*/true, true, /*divisor_override=*/4);
      } else if (level < std::ssize(above)) {
        x = at::upsample_nearest2d(x, above.back().sizes().slice(2), 2.0, 2.0)
                .to(x.scalar_type())
                .add_(above.back());
        above.pop_back();
      }
      x = convolve(i, x);
    }
    x = architecture_.per_cell ? x.permute({0, 2, 3, 1}) : x.flatten(1);
    for (std::size_t i = 0; i + 1 < dense_.size(); ++i) {
      x = activate(architecture_.dense[i], dense_[i](x), x);
    }
    // Bfloat16 has 8 bits, too few to rank Q-values that differ by a small share of their size.
    const Autocast exact(x.device().type(), false);
    x = dense_.back()(x.to(at::kFloat));
    return architecture_.per_cell ? x.permute({0, 3, 1, 2}) : x;
  }

 private:
  static at::Tensor activate(const learn::Layer& layer, const at::Tensor& y, const at::Tensor& x) {
    return layer.residual ? y.add_(x).relu_() : y.relu_();
  }

  [[nodiscard]] at::Tensor convolve(std::size_t index, at::Tensor x) const {
    const learn::Layer& layer = architecture_.convolutions[index];
    at::Tensor weight = convolutions_[index]->weight.to(x.scalar_type());
    const at::Tensor bias = convolutions_[index]->bias.to(x.scalar_type());
    const bool bf16 = x.scalar_type() == at::kBFloat16;
    if (learn::Convolve::suits(x, weight)) {
      return learn::Convolve::apply(x, weight, bias, layer.residual);
    }
    if (layer.kernel == 1) {
      return at::linear(x.permute({0, 2, 3, 1}), weight.flatten(1), bias).permute({0, 3, 1, 2});
    }
    if (bf16 && x.is_cuda() && index == 0 && layer.inputs % 8 != 0) {
      // Tensor cores take channels in eights.
      const std::array<std::int64_t, 6> planes{0, 0, 0, 0, 0, 8 - layer.inputs % 8};
      x = at::constant_pad_nd(x, planes);
      weight = at::constant_pad_nd(weight, planes);
    }
    const std::array<std::int64_t, 2> one{1, 1};
    const std::array<std::int64_t, 2> same{layer.kernel / 2, layer.kernel / 2};
    // cuDNN's fused calls have no derivative.
    if (fuse_ && bf16 && x.is_cuda() && layer.outputs % 8 == 0 && !at::GradMode::is_enabled()) {
      return layer.residual
                 ? at::cudnn_convolution_add_relu(x, weight, x, 1, bias, one, same, one, 1)
                 : at::cudnn_convolution_relu(x, weight, bias, one, same, one, 1);
    }
    return activate(layer, at::conv2d(x, weight, bias, one, same, one, 1), x);
  }

  learn::Architecture architecture_;
  bool fuse_;
  std::vector<torch::nn::Conv2d> convolutions_;
  std::vector<torch::nn::Linear> dense_;
};

torch::OrderedDict<std::string, at::Tensor> state_of(const torch::nn::Module& module) {
  auto state = module.named_parameters();
  state.update(module.named_buffers());
  return state;
}

}  // namespace

at::Tensor Network::operator()(const at::Tensor& observation, std::int64_t outputs) const {
  const Autocast autocast(observation.device().type(), observation.scalar_type() == at::kBFloat16);
  const at::Tensor output = forward_(observation);
  const std::int64_t count = observation.size(0);
  const std::int64_t cells = observation.size(2) * observation.size(3);
  const std::array grid{count, outputs, observation.size(2), observation.size(3)};
  const at::IntArrayRef shape = output.sizes();
  if (!shape.equals(grid) && !shape.equals({count, outputs, cells}) &&
      !shape.equals({count, outputs * cells})) {
    throw InputError(c10::str("the network returned the shape ", shape, "; with ", outputs,
                              " outputs per cell it must return ", at::IntArrayRef(grid)));
  }
  return output.reshape({count, outputs, cells}).to(at::kFloat);
}

Weights Network::weights() const {
  Weights weights;
  for (const auto& item : state_of(*module_)) {
    const at::Tensor tensor = item.value().detach().to(at::kCPU, at::kFloat).contiguous();
    const float* values = tensor.const_data_ptr<float>();
    weights[item.key()] = {tensor.sizes().vec(), {values, values + tensor.numel()}};
  }
  return weights;
}

void Network::load(const Weights& weights) const {
  const auto state = state_of(*module_);
  for (const auto& item : state) {
    const auto found = weights.find(item.key());
    if (found == weights.end()) throw InputError(c10::str("the weights lack ", item.key()));
    const at::IntArrayRef shape = found->second.shape;
    if (shape != item.value().sizes() || std::ssize(found->second.values) != item.value().numel()) {
      throw InputError(c10::str(item.key(), " has the shape ", shape, ", and the network needs ",
                                item.value().sizes()));
    }
  }
  if (weights.size() != state.size()) {
    throw InputError(c10::str("the weights have ", weights.size(), " tensors, and the network has ",
                              state.size()));
  }
  for (const auto& item : state) {
    const Array& array = weights.at(item.key());
    item.value().detach().copy_(at::tensor(array.values).view(array.shape));
  }
}

Network make_network(const Rooms& rooms, const TrainOptions& options) {
  return make_network(rooms, options, learn::outputs_of(options));
}

Network make_network(const Rooms& rooms, const TrainOptions& options, std::int64_t outputs) {
  const TrainOptions full = with_defaults(options, rooms.device());
  auto layers = std::make_shared<Layers>(learn::architecture_for(rooms, full, outputs), full.fuse);
  if (full.credit == "person" && *full.distances) {
    // So that the policy starts from its prior.
    const std::vector<at::Tensor> parameters = layers->parameters();
    for (const at::Tensor& last : std::span(parameters).last(2)) last.detach().mul_(0.1);
  }
  return layers;
}

}  // namespace vacate
