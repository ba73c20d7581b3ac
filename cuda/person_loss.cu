// Person credit's scores, loss and gradient, with a thread for each cell.
#include "gpu.hpp"
#include "launch.cuh"
#include "rules/person_loss.hpp"

namespace vacate::gpu {
namespace {

__global__ void fit_people(const __grid_constant__ PersonLossCall call) {
  const i64 index = i64{blockIdx.x} * blockDim.x + threadIdx.x;
  const i64 cells = i64{call.rows} * call.cols;
  if (index < call.rooms * cells) rules::fit_person(call, index / cells, index % cells);
}

__global__ void score_cells(const __grid_constant__ PersonScoresCall call) {
  const i64 index = i64{blockIdx.x} * blockDim.x + threadIdx.x;
  const i64 cells = i64{call.rows} * call.cols;
  if (index < call.rooms * cells) rules::score_cell(call, index / cells, index % cells);
}

}  // namespace

void person_scores(const PersonScoresCall& call, Stream stream) {
  const DeviceScope scope(call.device.index);
  launch(score_cells, thread_per_item(call.rooms * call.rows * call.cols),
         static_cast<cudaStream_t>(stream), call);
}

void person_loss(const PersonLossCall& call, Stream stream) {
  const DeviceScope scope(call.device.index);
  launch(fit_people, thread_per_item(call.rooms * call.rows * call.cols),
         static_cast<cudaStream_t>(stream), call);
}

}  // namespace vacate::gpu
