// The crowds' stages on CUDA.
#include "crowd/rules/bdi.hpp"
#include "crowd/rules/doorways.hpp"
#include "crowd/rules/floor_field.hpp"
#include "stages.cuh"

namespace vacate::gpu {

template void run(const crowd::BdiView&, i64, int, Stream);
template void run(const crowd::DoorwayView&, i64, int, Stream);
template void run(const crowd::FloorFieldView&, i64, int, Stream);

}  // namespace vacate::gpu
