// Person credit's scores, and its loss with the gradient, each in one pass. docs/training.md has
// the formulas.
#pragma once

#include <cstdint>

#include "vacate/config.hpp"

namespace vacate {

/// A network's outputs for each cell.
namespace person_output {
/// With distances the second is `load`.
enum Index : std::uint8_t { value, stay, load = stay, gain, count };
}  // namespace person_output

/// [N, planes, C] in any layout. The strides count elements.
template <class T>
struct PerCell {
  T* data = nullptr;
  std::int64_t room_stride = 0;
  std::int64_t plane_stride = 0;
  std::int64_t cell_stride = 0;
};

struct PersonLossSettings {
  float gamma = 0;
  float huber = 1;
  float progress = 0;  ///< the reward for it; 0 unless the states are route planes
  float exit = 0;
  float move = 0;
  float nobody = 0;
  float casualty = 0;
};

/// One step of N rooms, as `Rooms::step` reported it. All memory is on `device`.
struct PersonLossCall {
  std::int64_t rooms = 0;
  int rows = 0;
  int cols = 0;
  PersonLossSettings settings;
  Format format = Format::float32;      ///< of both states: float32 or bfloat16
  PerCell<const void> before;           ///< S: an observation, or its route planes
  PerCell<const void> after;            ///< S', before any restart
  const std::uint8_t* moves = nullptr;  ///< [N, C]
  const float* people = nullptr;        ///< [N] in S
  PerCell<const float> output;          ///< the online network's, on S
  PerCell<const float> next;            ///< the target network's, on S'
  /// The caller zeroes these two. The loss is the sum of `shares`, [N, C].
  float* shares = nullptr;
  PerCell<float> gradient;  ///< of the loss, with respect to `output`
  Device device;
};

/// The same step, with both states observed with distances. Every cell has a target.
struct DistanceLossCall {
  PersonLossCall step;
  int neighbours = 4;
  float toll = 0;                    ///< the share of a feeder's load that leaving from it costs
  const float* open = nullptr;       ///< [N] open cells in S
  const float* remaining = nullptr;  ///< [N] people in S'
};

/// A cell's `gain` if it is open and someone could step into it, and otherwise 0.
struct PersonScoresCall {
  std::int64_t rooms = 0;
  int rows = 0;
  int cols = 0;
  int neighbours = 4;
  bool fire = false;                ///< the observation has that plane
  Format format = Format::float32;  ///< of the observation: float32 or bfloat16
  PerCell<const void> observation;
  PerCell<const float> output;  ///< the network's
  float* scores = nullptr;      ///< [N, C]
  Device device;
};

/// On CUDA each only queues a kernel.
void person_scores(const PersonScoresCall& call, Stream stream = nullptr);
void person_loss(const PersonLossCall& call, Stream stream = nullptr);
void person_loss(const DistanceLossCall& call, int threads, Stream stream = nullptr);

}  // namespace vacate
