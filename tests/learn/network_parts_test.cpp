// What the CPU's fast paths and Muon compute, against LibTorch's own operations.
#include "fixtures.hpp"
#include "learn/convolve.hpp"
#include "learn/optimizer.hpp"
#include "learn/pieces.hpp"

namespace vacate {
namespace {

at::Tensor random_cells(at::IntArrayRef shape) {
  return at::randn(shape).contiguous(at::MemoryFormat::ChannelsLast);
}

TEST(Convolve, AgreesWithLibTorchInValuesAndGradients) {
  at::manual_seed(0);
  for (const auto [rooms, rows, cols, inputs, outputs] : std::vector<std::array<int, 5>>{
           {1, 1, 1, 16, 16}, {3, 7, 5, 13, 16}, {2, 9, 31, 32, 32}, {5, 2, 1, 16, 48}}) {
    const bool residual = inputs == outputs;
    const at::Tensor x = random_cells({rooms, inputs, rows, cols}).requires_grad_(inputs != 13);
    const at::Tensor weight = (random_cells({outputs, inputs, 3, 3}) / 8).requires_grad_();
    const at::Tensor bias = at::randn(outputs).requires_grad_();
    std::vector<at::Tensor> learning{weight, bias};
    if (x.requires_grad()) learning.push_back(x);
    ASSERT_TRUE(learn::Convolve::suits(x, weight));

    const at::Tensor sum = at::conv2d(x, weight, bias, 1, 1);
    const at::Tensor expected = (residual ? sum + x : sum).relu();
    const at::Tensor slope = random_cells(expected.sizes());
    const auto gradients = torch::autograd::grad({expected}, learning, {slope});
    const at::Tensor actual = learn::Convolve::apply(x, weight, bias, residual);
    EXPECT_TRUE(actual.allclose(expected, 1e-4, 1e-4));
    const auto own = torch::autograd::grad({actual}, learning, {slope});
    for (std::size_t i = 0; i < own.size(); ++i) {
      EXPECT_TRUE(own[i].allclose(gradients[i], 1e-3, 1e-3)) << rooms << ' ' << i;
    }

    for (const Simd level : {Simd::avx512, Simd::avx2, Simd::portable}) {
      if (!supported(level)) continue;
      const at::Tensor y = at::empty_like(actual);
      const at::Tensor of_weight = at::empty_like(own[0]);
      ConvolutionCall call{rooms,
                           rows,
                           cols,
                           inputs,
                           outputs,
                           residual,
                           x.const_data_ptr<float>(),
                           weight.const_data_ptr<float>(),
                           bias.const_data_ptr<float>(),
                           y.data_ptr<float>()};
      convolve_on_cpu(call, 3, level);
      EXPECT_TRUE(y.allclose(expected, 1e-4, 1e-4));
      const at::Tensor of_bias = at::empty_like(own[1]);
      call.y_gradient = slope.const_data_ptr<float>();
      call.weight_gradient = of_weight.data_ptr<float>();
      call.bias_gradient = of_bias.data_ptr<float>();
      convolve_on_cpu(call, 3, level);
      EXPECT_TRUE(of_weight.allclose(gradients[0], 1e-3, 1e-3));
    }
  }
}

TEST(InPieces, GivesTheOutputsAndGradientOfTheWhole) {
  Rooms rooms(paper_room(5));
  const at::Tensor inputs =
      empty_observation(rooms, at::kFloat, at::MemoryFormat::ChannelsLast, true);
  observe(rooms, inputs);
  const Network network = make_network(rooms, {});
  const learn::FlatParameters parameters(network.module(), at::kCPU, true);
  at::set_num_threads(2);
  const auto pass = [&](bool splits) {
    learn::InPieces pieces(network, 3, splits);
    parameters.gradients.zero_();
    const at::Tensor output = pieces.forward(inputs, true);
    EXPECT_EQ(output.is_leaf(), splits);
    output.square().sum().backward();
    pieces.backward();
    return at::cat({output.detach().flatten(), parameters.gradients});
  };
  EXPECT_TRUE(pass(true).allclose(pass(false), 1e-3, 1e-4));
  EXPECT_EQ(at::get_num_threads(), 2);
}

struct TwoMatricesAndABias : torch::nn::Module {
  at::Tensor wide = register_parameter("wide", at::zeros({8, 4, 3, 3}));
  at::Tensor narrow = register_parameter("narrow", at::zeros({8, 20}));
  at::Tensor bias = register_parameter("bias", at::zeros(8));
};

TEST(Muon, MovesMatricesAlongTheirOrthogonalGradientAndTheRestAsAdamDoes) {
  at::manual_seed(0);
  TwoMatricesAndABias module;
  const learn::FlatParameters flat(module, at::kCPU, true);
  learn::Optimizer optimizer({.optimizer = "muon"}, module, flat.values);
  std::vector<at::Tensor> gradients;
  for (const at::Tensor& each : module.parameters()) {
    gradients.push_back(each.grad().copy_(100 * at::randn(each.sizes())).clone());
  }
  optimizer.step(flat, at::full({}, 0.15));
  for (const int i : {0, 1}) {
    const auto [u, sizes, v] = at::linalg_svd(gradients[i].flatten(1), false);
    const at::Tensor moved = -u.t().mm(module.parameters()[i].detach().flatten(1)).mm(v.t());
    EXPECT_TRUE(moved.allclose(moved.diag().diag(), 0, 1e-3));
    EXPECT_TRUE(moved.diag().allclose(at::full(8, 0.92), 0, 0.25));
  }
  EXPECT_TRUE(module.bias.allclose(-0.15 * gradients[2].sign()));
}

}  // namespace
}  // namespace vacate
