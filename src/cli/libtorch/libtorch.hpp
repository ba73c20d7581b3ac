// The functions of vacate::torch, for commands that need them only sometimes.
#pragma once

#include "vacate/run_folder.hpp"
#include "vacate/train.hpp"

namespace vacate::cli {

struct LibTorch {
  decltype(&vacate::load_policy) load_policy;
  decltype(&vacate::training_throughput) training_throughput;
};

/// In `vacate` this restarts the command in `vacate-torch`, so call it before printing or writing.
LibTorch libtorch();

}  // namespace vacate::cli
