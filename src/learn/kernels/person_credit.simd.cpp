// Person credit's stages on the CPU. Compiled once per instruction set.
#include "cpu/stages.hpp"
#include "learn/kernels/distance_stage.hpp"

namespace vacate::cpu::VACATE_LEVEL {

template void run(const PersonLossCall&, i64, int);
template void run(const DistanceLossCall&, i64, int);
template void run(const PersonScoresCall&, i64, int);

}  // namespace vacate::cpu::VACATE_LEVEL
