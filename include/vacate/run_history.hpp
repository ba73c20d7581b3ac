// What training runs left in their folders, read back for tables and reports. Needs no LibTorch.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "vacate/chart.hpp"
#include "vacate/evaluate.hpp"
#include "vacate/record.hpp"

namespace vacate {

/// Saved as the setting `run-format`. It changes when an older reader would misread the folder.
inline constexpr int kRunFormat = 1;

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

/// The folder's `settings.json`. A folder that is no run, or of another format, is an InputError.
Record read_run_settings(const std::filesystem::path& folder);
/// The folder's `metrics.csv`, without a last row that was cut short; empty if there is none.
Table read_metrics(const std::filesystem::path& folder);

struct RunHistory {
  std::filesystem::path folder;
  Record settings;  ///< with the provenance, and `nearest` on the evaluation's starts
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
  /// The mean of a column of the metrics against another, or against `all_episodes`, in so many
  /// bins at most. With several runs it has a band from the least to the greatest.
  [[nodiscard]] Series curve(std::string_view x, std::string_view y, int bins = 80) const;
};

/// The run or the seeds in a folder, or else those in the folders inside it.
std::vector<RunSet> read_run_sets(const std::filesystem::path& folder);

/// A row per set: a heading first, then text.
std::vector<std::vector<std::string>> results_grid(std::span<const RunSet> sets);
/// That grid for a terminal.
std::string describe(std::span<const RunSet> sets);
/// The means under the keys of one run's result, with `ci95` and `seeds`.
Record to_record(const RunSet& set);

/// One page that needs no other file and runs no script.
std::string to_html(std::span<const RunSet> sets);

/// An SVG of the scores that a policy gives the cells at the first start of `config`, and of what
/// they select. Empty for a policy that does not act by scores.
std::string score_map(RoomsConfig config, const Policy& policy);

}  // namespace vacate
