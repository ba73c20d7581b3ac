// The observation with distances on the CPU. Compiled once per instruction set.
#include "rooms/distance_planes.hpp"

#include "cpu/stages.hpp"

namespace vacate::cpu::VACATE_LEVEL {

template void run(const rules::DistancePlanes&, i64, int);

}  // namespace vacate::cpu::VACATE_LEVEL
