// What tables and charts show of runs.
#pragma once

#include "draw/chart.hpp"
#include "vacate/run_folder.hpp"

namespace vacate {

/// The evaluations that a result holds beside the trained policy's.
inline constexpr std::array kYardsticks{"untrained", "nearest", "routes"};

/// The mean of a column of the metrics against another, or against `all_episodes`, in so many
/// bins at most. With several runs it has a band from the least to the greatest.
Series curve(const RunSet& set, std::string_view x, std::string_view y, int bins = 80);

/// A row per set: a heading first, then text.
std::vector<std::vector<std::string>> results_grid(std::span<const RunSet> sets);

bool has_settings(const std::filesystem::path& folder);
/// These two give what today's format would have held, as far as an earlier one tells.
Record read_run_result(const std::filesystem::path& folder);
void upgrade_metrics(Table& metrics);

/// Whether anyone died in these runs' evaluations. Then fewer steps are no merit, so comparisons
/// are of casualties.
bool has_deaths(std::span<const RunSet> sets);

}  // namespace vacate
