// Rooms that read and write LibTorch tensors in place, on LibTorch's current stream.
//
// With N rooms of H x W cells, a tensor per cell is [N, H, W] or [N, H * W], and a packed plane is
// int64 [N, K] (see ../rooms.hpp). Flags are bool or uint8. Every tensor must be contiguous and on
// the rooms' device: anything else is an InputError, never a copy.
#pragma once

#include <ATen/core/Tensor.h>

#include "vacate/rooms.hpp"

namespace vacate {

at::Device torch_device(Device device);
/// For a tensor of that type on the rooms' device.
at::TensorOptions options_on(const Rooms& rooms, at::ScalarType type);
/// LibTorch's current stream on that device.
Stream current_stream(Device device);

/// An action, and the tensor whose memory it points into.
struct TensorAction {
  Action action;
  at::Tensor tensor;
};

/// float32 per cell.
TensorAction scores(const Rooms& rooms, const at::Tensor& values, double epsilon = 0,
                    double cell_epsilon = 0);
/// A flag per cell.
TensorAction mask(const Rooms& rooms, const at::Tensor& selected);
/// A packed plane.
TensorAction packed_mask(const Rooms& rooms, const at::Tensor& selected);
/// int64 [N].
TensorAction one_cell(const Rooms& rooms, const at::Tensor& index);
/// uint8 per cell.
TensorAction directions(const Rooms& rooms, const at::Tensor& wishes);

/// `StepOutputs` as tensors. Leave undefined what you do not need.
struct StepTensors {
  /// uint8, bfloat16 or float32 [N, P, H, W], contiguous or channels-last; or int64 [N, P, K].
  /// With `rooms.planes(true)` planes it is the observation with distances.
  at::Tensor observation;
  at::Tensor final_observation;  ///< the same
  at::Tensor people;             ///< a packed plane
  at::Tensor reward;             ///< float32 [N]
  at::Tensor terminated;         ///< flags [N]
  at::Tensor truncated;          ///< flags [N]
  at::Tensor cell_rewards;       ///< float32 per cell
  at::Tensor selected;           ///< a flag per cell
  at::Tensor moves;              ///< uint8 per cell
};

/// An uninitialised observation; `at::kLong` stands for packed.
at::Tensor empty_observation(const Rooms& rooms, at::ScalarType type = at::kFloat,
                             at::MemoryFormat layout = at::MemoryFormat::Contiguous,
                             bool distances = false);

// Autograd sees these writes as it sees any in-place operation: if one overwrites a tensor that a
// gradient still needs, `backward` throws.
void step(Rooms& rooms, const TensorAction& action, const StepTensors& outputs = {});
void observe(Rooms& rooms, const at::Tensor& observation);
/// `which` is flags [N]; undefined is all.
void reset(Rooms& rooms, const at::Tensor& which = {});
/// Into a packed plane.
void select_nearest(Rooms& rooms, const at::Tensor& selected);
/// Into a packed plane.
void select_random(Rooms& rooms, const at::Tensor& selected);

}  // namespace vacate
