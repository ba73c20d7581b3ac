// What a network's outputs mean: how they score the cells, and what they are fitted to.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

#include "vacate/train.hpp"

namespace vacate {

/// From observations [N, P, H, W] to float32 outputs [N, outputs, C], where C = H * W.
using Forward = std::function<at::Tensor(const at::Tensor&)>;

/// One step of N rooms. Observations are channels-last, in the training precision.
struct Transition {
  at::Tensor before;        ///< [N, P, H, W] S
  at::Tensor after;         ///< [N, P, H, W] S', before any restart
  at::Tensor reward;        ///< float32 [N]
  at::Tensor terminated;    ///< bool [N]
  at::Tensor truncated;     ///< bool [N]
  at::Tensor cell_rewards;  ///< float32 [N, C]
  at::Tensor selected;      ///< bool [N, C]
  at::Tensor moves;         ///< uint8 [N, C]
};

/// The two networks, run without gradients.
struct Bootstrap {
  Forward online;
  Forward target;
};

/// On a GPU both functions are captured in a CUDA graph, so they must not read a tensor on the
/// host, copy one from it, or make one whose shape depends on values.
struct Credit {
  std::int64_t outputs = 1;  ///< per cell
  /// Contiguous float32 [N, C], from the network's output and the observation that it was given.
  std::function<at::Tensor(const at::Tensor& output, const at::Tensor& observation)> scores;
  /// One number. `output` is the online network's on `before`, and carries the gradient.
  std::function<at::Tensor(const at::Tensor& output, const Transition&, const Bootstrap&)> loss;
};

/// The credit that `options.credit` names; docs/training.md has both formulas. It serves any batch
/// with the plan size, neighbours and device of `rooms`.
Credit make_credit(const Rooms& rooms, const TrainOptions& options);

}  // namespace vacate
