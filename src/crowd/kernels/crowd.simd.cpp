// The crowds' stages on the CPU. Compiled once per instruction set.
#include "cpu/stages.hpp"
#include "crowd/rules/bdi.hpp"
#include "crowd/rules/doorways.hpp"
#include "crowd/rules/floor_field.hpp"

namespace vacate::cpu::VACATE_LEVEL {

template void run(const crowd::BdiView&, i64, int);
template void run(const crowd::DoorwayView&, i64, int);
template void run(const crowd::FloorFieldView&, i64, int);

}  // namespace vacate::cpu::VACATE_LEVEL
