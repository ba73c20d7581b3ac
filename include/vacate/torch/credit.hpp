// What a network sees and what its outputs mean: how they score the cells, and what they are
// fitted to.
#pragma once

#include <ATen/core/Tensor.h>

#include <functional>

#include "vacate/rooms.hpp"
#include "vacate/train/options.hpp"

namespace vacate {

/// From inputs [N, P, H, W] to float32 outputs [N, outputs, C], where C = H * W.
using Forward = std::function<at::Tensor(const at::Tensor&)>;

/// One step of N rooms. A loss gets the states as `Credit::inputs` made them: channels-last, in the
/// training precision.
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

/// On a GPU `inputs`, `scores` and `loss` are captured in a CUDA graph, so they must not read a
/// tensor on the host, copy one from it, or make one whose shape depends on values.
struct Credit {
  std::int64_t planes = 3;   ///< P, of the network's inputs
  std::int64_t outputs = 1;  ///< per cell
  /// From an observation to those inputs: itself, or its `route_planes`. `earlier` may hold the
  /// inputs of the same rooms, most of them unchanged since; it is there only to save work.
  std::function<at::Tensor(const at::Tensor& observation, const at::Tensor& earlier)> inputs =
      [](const at::Tensor& observation, const at::Tensor& /*earlier*/) { return observation; };
  /// Contiguous float32 [N, C], from the network's output and the inputs that it was given.
  std::function<at::Tensor(const at::Tensor& output, const at::Tensor& inputs)> scores;
  /// One number. `output` is the online network's on `before`, and carries the gradient.
  std::function<at::Tensor(const at::Tensor& output, const Transition&, const Bootstrap&)> loss;
  /// Optional, and not used in training. Changes the scores of rooms that might otherwise never
  /// clear, and returns which those were, bool [N].
  std::function<at::Tensor(const at::Tensor& scores, const at::Tensor& inputs)> fallback;
  bool distances = false;  ///< `inputs` is given the observation with distances
};

/// The planes that docs/training.md lists under "Routes", channels-last [N, 8, H, W], for a float32
/// or bfloat16 observation.
at::Tensor route_planes(const at::Tensor& observation, int neighbours,
                        const at::Tensor& earlier = {});

/// The credit that `options.credit` names; docs/training.md has both formulas. It serves any batch
/// with the plan size, neighbours and device of `rooms`.
Credit make_credit(const Rooms& rooms, const TrainOptions& options);

}  // namespace vacate
