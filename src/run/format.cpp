// The one place where a run's format is looked at. Everything else sees today's.
#include <algorithm>
#include <cmath>
#include <format>

#include "run/history.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

/// Element i turns the settings of format i + 1 into those of the next.
///
/// A new option needs none if its default is how older runs behaved: a setting that a run lacks is
/// taken to be at its default. Otherwise raise `kRunFormat`, and set the old behaviour here.
constexpr std::array<void (*)(Record& settings), kRunFormat - 1> kUpgrades{[](Record& settings) {
  // Any --close-exit, whose cells have a comma, was free to seal floor.
  settings.set("distances", false)
      .set("allow-sealed", text_at(settings, "close-exit").contains(','));
}};

/// In format 1, `cleared` was what `emptied` is, and steered policies had seconds.
Record upgraded_evaluation(Record saved) {
  if (text_at(saved, "emptied") != "null" || text_at(saved, "cleared") == "null") return saved;
  saved.set("emptied", Value(value_at(saved, "cleared"))).set("time_s", {}).set("time_p95_s", {});
  return number_at(saved, "casualties") > 0 ? saved.set("cleared", {}) : saved;
}

}  // namespace

bool has_settings(const std::filesystem::path& folder) {
  std::error_code unknown;
  return std::filesystem::is_regular_file(folder / kSettingsFile, unknown);
}

Record read_run_result(const std::filesystem::path& folder) {
  return upgraded_evaluation(read_record(folder / kResultFile));
}

void upgrade_metrics(Table& metrics) {
  if (metrics.columns.empty() || std::ranges::contains(metrics.columns, "emptied")) return;
  const std::vector<double> emptied = metrics.column("cleared");
  const std::vector<double> greedy = metrics.column("greedy_cleared");
  for (const std::string prefix : {"", "greedy_"}) {
    const std::vector<double> casualties = metrics.column(prefix + "casualties");
    const auto cleared = std::ranges::find(metrics.columns, prefix + "cleared");
    for (std::size_t i = 0; i < metrics.rows.size() && cleared != metrics.columns.end(); ++i) {
      if (casualties[i] > 0) metrics.rows[i][cleared - metrics.columns.begin()] = NAN;
    }
  }
  metrics.columns.insert(metrics.columns.end(), {"emptied", "greedy_emptied"});
  for (std::size_t i = 0; i < metrics.rows.size(); ++i) {
    metrics.rows[i].insert(metrics.rows[i].end(), {emptied[i], greedy[i]});
  }
}

Record read_run_settings(const std::filesystem::path& folder) {
  if (!has_settings(folder)) {
    throw InputError(std::format("{} has no {}; give a folder that 'vacate train' wrote",
                                 folder.string(), kSettingsFile));
  }
  Record saved = read_record(folder / kSettingsFile);
  Record settings = record_at(saved, "settings");
  const double format = number_at(settings, "run-format");
  if (!(format >= 1 && format <= kRunFormat)) {
    throw InputError(std::format(
        "{} has run-format {}, and this version reads up to {}; use the version that wrote it",
        (folder / kSettingsFile).string(), text_at(settings, "run-format"), kRunFormat));
  }
  for (const auto upgrade : std::span(kUpgrades).subspan(static_cast<std::size_t>(format) - 1))
    upgrade(settings);
  return saved.set("settings", settings.set("run-format", kRunFormat));
}

}  // namespace vacate
