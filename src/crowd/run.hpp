// Runs a view's stages on the back end of its batch.
#pragma once

#include <variant>

#include "vacate/rooms.hpp"

namespace vacate::crowd {

struct BdiView;
struct DoorwayView;
struct FloorFieldView;
using AnyView = std::variant<const FloorFieldView*, const BdiView*, const DoorwayView*>;

void run(const Rooms& rooms, AnyView view, Stream stream);

}  // namespace vacate::crowd

namespace vacate::gpu {
void run_crowd(crowd::AnyView view, int device, Stream stream);
}

namespace vacate::cpu {
namespace avx512 {
void run_crowd(crowd::AnyView view, int threads);
}
namespace avx2 {
void run_crowd(crowd::AnyView view, int threads);
}
namespace portable {
void run_crowd(crowd::AnyView view, int threads);
}
}  // namespace vacate::cpu
