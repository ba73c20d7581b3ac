// Muon (Jordan et al., 2024): a matrix moves along its momentum, made orthogonal.
#pragma once

#include <ATen/ATen.h>

#include <map>
#include <vector>

#include "learn/arithmetic.hpp"

namespace vacate::learn {

class Muon {
 public:
  /// Takes those parameters that are matrices or convolutions with enough rows and columns. They,
  /// and their gradients, are views of flat tensors such as `values`.
  Muon(const std::vector<at::Tensor>& parameters, const at::Tensor& values, double beta)
      : beta_(beta), momentum_(at::zeros_like(values)), ahead_(at::zeros_like(values)) {
    std::map<std::int64_t, std::vector<at::Tensor>> by_rows;
    for (const at::Tensor& each : parameters) {
      if (each.dim() < 2 || std::min(each.size(0), each.numel() / each.size(0)) < 8) continue;
      by_rows[each.size(0)].push_back(each);
    }
    for (const auto& [rows, matrices] : by_rows) {
      std::int64_t widest = 0;
      for (const at::Tensor& each : matrices) widest = std::max(widest, each.numel() / rows);
      const at::Tensor batch = at::zeros({std::ssize(matrices), rows, widest}, values.options());
      batches_.push_back(batch);
      for (std::int64_t i = 0; i < std::ssize(matrices); ++i) {
        const at::Tensor& each = matrices[i];
        const std::int64_t cols = each.numel() / rows;
        const auto in = [&](const at::Tensor& flat) {
          return flat.narrow(0, each.storage_offset(), each.numel()).view({rows, cols});
        };
        weights_.push_back(in(values));
        directions_.push_back(in(ahead_));
        gradients_.push_back(each.grad());
        slots_.push_back(batch[i].narrow(1, 0, cols));
      }
    }
  }

  /// Steps its matrices and clears their gradients, so that Adam then moves only the rest. `rate`
  /// is Adam's.
  void step(const at::Tensor& gradients, const at::Tensor& rate) {
    if (batches_.empty()) return;
    at::lerp_out(ahead_, gradients, momentum_.lerp_(gradients, 1 - beta_), beta_);
    at::_foreach_zero_(gradients_);
    at::_foreach_copy_(slots_, directions_);
    const at::Tensor length = rate * kRateOverAdams;
    for (at::Tensor& batch : batches_) batch.copy_(orthogonaliser(batch).mul_(length).bmm(batch));
    at::_foreach_mul_(weights_, 1 - kDecay * length);
    at::_foreach_sub_(weights_, slots_);
  }

  [[nodiscard]] const at::Tensor& momentum() const { return momentum_; }

 private:
  static constexpr double kRateOverAdams = 20.0 / 3;
  static constexpr double kDecay = 0.02;

  /// P for which P X has singular values near 1: five Newton-Schulz steps, taken on the small
  /// matrix X X^T alone. That squares its condition, for which TF32 is too coarse.
  static at::Tensor orthogonaliser(const at::Tensor& x) {
    const auto exact = Arithmetic::exact();
    at::Tensor gram = x.bmm(x.mT());
    const at::Tensor size = gram.diagonal(0, 1, 2).sum(1).add_(1e-30).view({-1, 1, 1});
    gram.div_(size);
    at::Tensor product;
    for (int left = 4; left >= 0; --left) {
      const at::Tensor factor = gram.baddbmm(gram, gram, -4.775, 2.0315);
      factor.diagonal(0, 1, 2).add_(3.4445);
      product = product.defined() ? factor.bmm(product) : factor;
      if (left > 0) gram = factor.bmm(gram).bmm(factor);
    }
    return product.mul_(size.rsqrt());
  }

  double beta_;
  at::Tensor momentum_;
  at::Tensor ahead_;  ///< Nesterov's direction
  /// [matrices, rows, columns] for each number of rows. Narrower matrices are padded with zeros.
  std::vector<at::Tensor> batches_;
  // A view for each matrix.
  std::vector<at::Tensor> weights_;
  std::vector<at::Tensor> gradients_;
  std::vector<at::Tensor> directions_;
  std::vector<at::Tensor> slots_;
};

}  // namespace vacate::learn
