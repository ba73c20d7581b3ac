// Refuses what a batch cannot be, before anything is allocated.
#pragma once

#include "vacate/config.hpp"

namespace vacate {

/// A GPU that is not there is an InputError.
void check_present(Device device);
[[noreturn]] void refuse_memory(Device device, double bytes);
/// Refuses more than is free. Asking takes longer than a small batch's episode, so little passes.
void require_memory(Device device, double bytes);

/// Checks every setting that needs no look at the plans' cells, pads the plans to one size, and
/// resolves `threads` and `simd`.
RoomsConfig resolve(RoomsConfig config);

}  // namespace vacate
