// Training with the built-in networks. Link vacate::torch; this header needs no LibTorch.
#pragma once

#include "vacate/config.hpp"

namespace vacate {

/// Transitions per second of the default trainer at `config.rooms` rooms, timed for about
/// `seconds` after it has warmed up.
double training_throughput(const RoomsConfig& config, double seconds);

}  // namespace vacate
