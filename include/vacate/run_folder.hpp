// A training run on disk. Link vacate::torch; this header needs no LibTorch.
//
//   settings.json         every option, with the version, plan and hardware
//   metrics.csv           a row per report, written as the run goes
//   weights.safetensors   the trained network
//   result.json           its evaluation
#pragma once

#include <filesystem>

#include "vacate/record.hpp"
#include "vacate/train.hpp"

namespace vacate {

/// Saved as the setting `run-format`. It changes when an older reader would misread the folder.
inline constexpr int kRunFormat = 1;

/// Writes one run. A file that cannot be written is an InputError.
class RunFolder {
 public:
  /// Chooses the place and writes nothing yet. `path` must be missing or an empty folder; an empty
  /// path stands for the first of `runs/PLAN-1`, `runs/PLAN-2`, ... that is missing.
  RunFolder(std::filesystem::path path, RoomsConfig config);

  /// Creates the folder. `settings` must include those of the `TrainOptions`, defaults filled in.
  void start(Record settings);
  void add(const Metrics& metrics) const;
  void save_weights(const Weights& weights) const;
  void save_result(Record result) const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  RoomsConfig config_;
  Record provenance_;
};

struct SavedRun {
  TrainOptions options;
  Weights weights;
};

/// Executes nothing from the folder. A damaged folder is an InputError.
SavedRun read_run(const std::filesystem::path& folder);

/// The greedy policy of a saved run, on `config.device`, for rooms made from `config`. A damaged
/// folder, or a network that does not fit these rooms, is an InputError.
Policy load_policy(const std::filesystem::path& folder, const RoomsConfig& config);

}  // namespace vacate
