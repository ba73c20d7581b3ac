// The CPU's 3x3 convolution of kernels/convolution.hpp, for tensors and autograd.
#pragma once

#include <ATen/Parallel.h>
#include <ATen/ops/empty.h>
#include <torch/csrc/autograd/custom_function.h>

#include "learn/kernels/convolution.hpp"

namespace vacate::learn {

/// relu(conv2d(x, weight, bias, padding 1) + x if it is residual).
struct Convolve : torch::autograd::Function<Convolve> {
  static bool suits(const at::Tensor& x, const at::Tensor& weight) {
    constexpr int kMultiple = ConvolutionCall::kChannelMultiple;
    // oneDNN's blocking wins once the weights outgrow the cache.
    return x.is_cpu() && x.scalar_type() == at::kFloat && x.dim() == 4 &&
           x.size(1) == weight.size(1) && weight.size(2) == 3 && weight.size(0) % kMultiple == 0 &&
           weight.numel() <= 9 * 64 * 64 && (!x.requires_grad() || x.size(1) % kMultiple == 0);
  }

  static at::Tensor forward(torch::autograd::AutogradContext* context, const at::Tensor& input,
                            const at::Tensor& kernel, const at::Tensor& bias, bool residual) {
    const at::Tensor x = input.contiguous(kLayout);
    const at::Tensor weight = kernel.contiguous(kLayout);
    const at::Tensor y =
        at::empty({x.size(0), weight.size(0), x.size(2), x.size(3)}, x.options(), kLayout);
    ConvolutionCall call = describe(x, weight, y, residual);
    call.bias = bias.const_data_ptr<float>();
    run(call);
    context->save_for_backward({x, weight, y});
    context->saved_data["residual"] = residual;
    context->saved_data["x learns"] = input.requires_grad();
    return y;
  }

  static torch::autograd::variable_list backward(torch::autograd::AutogradContext* context,
                                                 const torch::autograd::variable_list& slopes) {
    const torch::autograd::variable_list saved = context->get_saved_variables();
    const at::Tensor& x = saved[0];
    const at::Tensor& weight = saved[1];
    const at::Tensor slope = slopes[0].contiguous(kLayout);
    const bool x_learns = context->saved_data["x learns"].toBool();
    const at::Tensor of_x = x_learns ? at::empty(x.sizes(), x.options(), kLayout) : at::Tensor();
    const at::Tensor of_weight = at::empty(weight.sizes(), x.options(), kLayout);
    const at::Tensor of_bias = at::empty(weight.size(0), x.options());
    ConvolutionCall call = describe(x, weight, saved[2], context->saved_data["residual"].toBool());
    call.y_gradient = slope.const_data_ptr<float>();
    call.x_gradient = x_learns ? of_x.data_ptr<float>() : nullptr;
    call.weight_gradient = of_weight.data_ptr<float>();
    call.bias_gradient = of_bias.data_ptr<float>();
    run(call);
    return {of_x, of_weight, of_bias, {}};
  }

 private:
  static constexpr at::MemoryFormat kLayout = at::MemoryFormat::ChannelsLast;

  static ConvolutionCall describe(const at::Tensor& x, const at::Tensor& weight,
                                  const at::Tensor& y, bool residual) {
    return {.rooms = x.size(0),
            .rows = static_cast<int>(x.size(2)),
            .cols = static_cast<int>(x.size(3)),
            .inputs = static_cast<int>(x.size(1)),
            .outputs = static_cast<int>(y.size(1)),
            .residual = residual,
            .x = x.const_data_ptr<float>(),
            .weight = weight.const_data_ptr<float>(),
            .y = y.data_ptr<float>()};
  }

  static void run(const ConvolutionCall& call) {
    const bool alone = at::in_parallel_region() || call.rooms * call.rows * call.cols < 256;
    convolve_on_cpu(call, alone ? 1 : at::get_num_threads());
  }
};

}  // namespace vacate::learn
