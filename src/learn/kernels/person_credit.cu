// Person credit's stages on CUDA.
#include "learn/kernels/distance_stage.hpp"
#include "stages.cuh"

namespace vacate::gpu {

template void run(const PersonLossCall&, i64, int, Stream);
template void run(const DistanceLossCall&, i64, int, Stream);
template void run(const PersonScoresCall&, i64, int, Stream);

}  // namespace vacate::gpu
