// The parts of a training update, whose times a run records.
#pragma once

#include <array>
#include <string_view>

namespace vacate {

/// Choosing actions, stepping the rooms, targets and loss, the backward pass, summing gradients
/// over the ranks, and the optimiser.
inline constexpr std::array<std::string_view, 6> kPhases{"act",      "rooms",    "targets",
                                                         "backward", "exchange", "optimiser"};

}  // namespace vacate
