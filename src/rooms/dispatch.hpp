// Puts the stages of rules/stage.hpp on a back end.
#pragma once

#include "cpu/levels.hpp"
#include "gpu.hpp"

namespace vacate {

/// Runs the view's stages for so many rooms, on the device, threads and SIMD level of `place`.
template <class View>
void run_stages(const View& view, std::int64_t rooms, const RoomsConfig& place,
                [[maybe_unused]] Stream stream) {
  if constexpr (gpu::kBuilt) {
    if (place.device.is_cuda()) return gpu::run(view, rooms, place.device.index, stream);
  }
  cpu::run_at(place.simd, view, rooms, place.threads);
}

}  // namespace vacate
