// On a CPU, gives each thread its own rooms for a whole pass of the network. Threads that share
// each layer instead spend much of a small batch waiting for each other.
#pragma once

#include <ATen/Parallel.h>
#include <omp.h>
#include <torch/csrc/autograd/autograd.h>

#include <vector>

#include "vacate/torch/network.hpp"

namespace vacate::learn {

class InPieces {
 public:
  /// Without `splits` it only calls the network, as one that mixes its rooms needs.
  InPieces(Network network, std::int64_t outputs, bool splits)
      : network_(std::move(network)), outputs_(outputs), splits_(splits) {}

  at::Tensor forward(const at::Tensor& inputs, bool gradient) {
    const auto pass = [&](const at::Tensor& rooms) {
      const at::AutoGradMode mode(gradient);
      return network_(rooms, outputs_);
    };
    const std::int64_t threads = at::get_num_threads();
    const std::int64_t count = std::min(threads, inputs.size(0));
    if (!splits_ || !inputs.is_cpu() || count == 1 || 2 * count <= threads) return pass(inputs);

    std::vector<at::Tensor> pieces = inputs.tensor_split(count);
    each_alone(count, [&](std::int64_t i) { pieces[i] = pass(pieces[i]); });
    const at::NoGradGuard no_gradient;
    const at::Tensor whole = at::cat(pieces).requires_grad_(gradient);
    if (gradient) passes_.emplace_back(whole, std::move(pieces));
    return whole;
  }

  /// Carries the gradients that have reached the outputs on to the parameters.
  void backward() {
    for (const auto& [whole, pieces] : std::exchange(passes_, {})) {
      if (!whole.grad().defined()) continue;
      const std::vector<at::Tensor> parameters = network_.module().parameters();
      const std::vector<at::Tensor> slopes = whole.grad().tensor_split(std::ssize(pieces));
      std::vector<std::vector<at::Tensor>> gradients(pieces.size());
      each_alone(std::ssize(pieces), [&](std::int64_t i) {
        gradients[i] = torch::autograd::grad({pieces[i]}, parameters, {slopes[i]});
      });
      // In order, so that a run repeats itself.
      each_alone(std::ssize(parameters), [&](std::int64_t k) {
        for (const auto& piece : gradients) parameters[k].grad().add_(piece[k]);
      });
    }
  }

 private:
  static void each_alone(std::int64_t count, const std::function<void(std::int64_t)>& work) {
    at::parallel_for(0, count, 1, [&](std::int64_t first, std::int64_t last) {
      // LibTorch sets a thread's count at its first call. oneDNN plans for as many as it then
      // finds.
      at::internal::lazy_init_num_threads();
      if (omp_in_parallel() != 0) omp_set_num_threads(1);
      for (std::int64_t i = first; i < last; ++i) work(i);
    });
  }

  Network network_;
  std::int64_t outputs_;
  bool splits_;
  std::vector<std::pair<at::Tensor, std::vector<at::Tensor>>> passes_;
};

}  // namespace vacate::learn
