// A training run on disk; docs/runs.md lists its files. Link vacate::torch; this header needs no
// LibTorch.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include "vacate/run_history.hpp"
#include "vacate/trainer.hpp"

namespace vacate {

/// Writes one run. A file that cannot be written is an InputError, and leaves the others whole.
class RunFolder {
 public:
  /// Takes the folder for this process alone, and writes nothing in it yet. Unless the run is to
  /// be resumed it must be missing or empty. An empty path stands for the first of `runs/NAME-1`,
  /// `runs/NAME-2`, ... that is missing.
  RunFolder(std::filesystem::path path, std::string_view name, bool resume = false);

  /// `settings` must include those of the `Recipe`, defaults filled in. `extra` is saved beside
  /// them.
  void save_settings(Record settings, const RoomsConfig& config, const Record& extra = {});
  /// Forgets the result, and the metrics of any later update.
  void start_after(std::int64_t updates);
  /// `greedy` is how the policy did without exploration, if it was tried at this point.
  void add(const Metrics& metrics, const Evaluation* greedy = nullptr) const;
  /// Keeps this checkpoint and the one before it.
  void save_checkpoint(const Checkpoint& checkpoint, std::int64_t updates) const;
  void save_weights(const Weights& weights) const;
  void save_result(Record result) const;
  /// Whole or not at all.
  void save(const std::filesystem::path& name, std::string_view bytes) const;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
  std::shared_ptr<void> lock_;
  std::filesystem::path events_;
  Record provenance_;
};

/// Restores the folder's latest checkpoint, if it has one. A damaged one is an InputError, and so
/// are weights without any.
void resume_from(const std::filesystem::path& folder, Trainer& trainer);

struct SavedRun {
  Recipe recipe;
  Weights weights;
};

/// Executes nothing from the folder. A damaged folder is an InputError.
SavedRun read_run(const std::filesystem::path& folder);

/// The greedy policy of a saved run, on `config.device`, for rooms made from `config`. A damaged
/// folder, or a network that does not fit these rooms, is an InputError.
Policy load_policy(const std::filesystem::path& folder, const RoomsConfig& config);

}  // namespace vacate
