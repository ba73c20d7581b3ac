// The observation with distances on CUDA.
#include "rooms/distance_planes.hpp"
#include "stages.cuh"

namespace vacate::gpu {

template void run(const rules::DistancePlanes&, i64, int, Stream);

}  // namespace vacate::gpu
