// Training runs on disk; docs/runs.md lists their files. From `RunFolder` on, link vacate::torch.
// This header needs no LibTorch.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vacate/base/record.hpp"
#include "vacate/evaluate.hpp"
#include "vacate/trainer.hpp"
#include "vacate/trial.hpp"

namespace vacate {

/// Saved as the setting `run-format`. It rises when a folder would otherwise be misread, by an
/// older reader or by a newer one.
inline constexpr int kRunFormat = 2;

inline constexpr const char* kSettingsFile = "settings.json";
inline constexpr const char* kMetricsFile = "metrics.csv";
inline constexpr const char* kWeightsFile = "weights.safetensors";
inline constexpr const char* kResultFile = "result.json";
inline constexpr const char* kEpisodeFile = "episode.gif";
inline constexpr const char* kScoresFile = "scores.svg";
inline constexpr const char* kReportFile = "report.html";

/// Numbers under named columns; NaN is an empty field.
struct Table {
  std::vector<std::string> columns;
  std::vector<std::vector<double>> rows;

  /// All NaN if there is no such column.
  [[nodiscard]] std::vector<double> column(std::string_view name) const;
};

/// The folder's `settings.json`, as today's format has it. A folder that is no run, or of a later
/// format, is an InputError.
Record read_run_settings(const std::filesystem::path& folder);
/// The folder's `metrics.csv`, without a last row that was cut short; empty if there is none.
Table read_metrics(const std::filesystem::path& folder);

struct RunHistory {
  std::filesystem::path folder;
  Record settings;  ///< with the provenance, and the yardsticks on the evaluation's starts
  Record result;    ///< empty until the run has finished
  Table metrics;
};

/// One run, or the runs of one `--seeds`.
struct RunSet {
  std::filesystem::path folder;
  std::string name;
  std::vector<RunHistory> runs;

  /// A number of the results, over the runs that have finished. The interval is over seeds; with
  /// one, it is over that run's episodes.
  [[nodiscard]] Estimate estimate(std::string_view key) const;
};

/// The run or the seeds in a folder, or else those in the folders inside it.
std::vector<RunSet> read_run_sets(const std::filesystem::path& folder);

/// Their results, for a terminal.
std::string describe(std::span<const RunSet> sets);
/// The means under the keys of one run's result, with `ci95` and `seeds`.
Record to_record(const RunSet& set);

/// Every report has these words near its start.
inline constexpr std::string_view kReportMark =
    "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\">";
/// One page that needs no other file and runs no script.
std::string to_html(std::span<const RunSet> sets);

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

/// Executes nothing from the folder. A damaged folder is an InputError. `kGeneralPolicy` stands for
/// the run that comes with the library.
SavedRun read_run(const std::filesystem::path& folder);

/// The greedy policy of a saved run, on `config.device`, for rooms made from `config`. A damaged
/// folder, or a network that does not fit these rooms, is an InputError.
Policy load_policy(const std::filesystem::path& folder, const RoomsConfig& config);
PolicyMaker saved_policy(const std::filesystem::path& folder);

}  // namespace vacate
