// The functions of vacate::torch, for commands that need them only sometimes.
#pragma once

#include "vacate/run_folder.hpp"
#include "vacate/study/benchmark.hpp"

namespace vacate::cli {

// Both programs list the commands that only `vacate-torch` has.
inline constexpr std::string_view kTrainSummary = "Train a Q-network, then evaluate it";
inline constexpr std::string_view kPaperSummary = "Repeat the MDQN paper's experiment";

struct LibTorch {
  decltype(&vacate::saved_policy) saved_policy;
  decltype(&vacate::training_throughput) training_throughput;
  decltype(&vacate::update_cost) update_cost;
};

/// In `vacate` this restarts the command in `vacate-torch`, so call it before printing or writing.
LibTorch libtorch();

inline PolicyMaker load_run(const std::filesystem::path& folder) {
  return libtorch().saved_policy(folder);
}

}  // namespace vacate::cli
