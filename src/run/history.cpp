#include "run/history.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <fstream>
#include <numeric>
#include <ranges>
#include <sstream>

#include "base/words.hpp"
#include "vacate/base/record.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> fields_of(std::string line) {
  if (line.ends_with('\r')) line.pop_back();
  return std::views::split(line, ',') | std::ranges::to<std::vector<std::string>>();
}

/// Empty if a field is neither a number nor blank.
std::vector<double> numbers_of(const std::vector<std::string>& fields) {
  std::vector<double> row;
  for (const std::string& field : fields) {
    const std::optional<double> number = field.empty() ? NAN : number_in<double>(field);
    if (!number) return {};
    row.push_back(*number);
  }
  return row;
}

/// The folders inside that hold settings, `seed-2` before `seed-10`.
std::vector<fs::path> inner_folders(const fs::path& folder) {
  std::vector<fs::path> inner;
  std::error_code unreadable;
  for (const fs::path& each : fs::directory_iterator(folder, unreadable)) {
    if (has_settings(each)) inner.push_back(each);
  }
  std::ranges::sort(inner, {}, [](const fs::path& path) {
    const std::string& name = path.native();
    return std::tuple(name.substr(0, name.find_last_not_of("0123456789") + 1), name.size(), name);
  });
  return inner;
}

RunHistory read_history(const fs::path& folder) {
  RunHistory run{folder, read_run_settings(folder), {}, read_metrics(folder)};
  if (std::error_code unknown; fs::exists(folder / kResultFile, unknown)) {
    run.result = read_run_result(folder);
  }
  return run;
}

RunSet read_set(const fs::path& folder) {
  const fs::path whole = fs::absolute(folder).lexically_normal();
  RunSet set{folder, (whole.has_filename() ? whole : whole.parent_path()).filename().string(), {}};
  if (text_at(read_run_settings(folder), "settings.seeds") == "null") {
    set.runs.push_back(read_history(folder));
    return set;
  }
  for (const fs::path& seed : inner_folders(folder)) set.runs.push_back(read_history(seed));
  if (set.runs.empty()) {
    throw InputError(std::format("no seed has started in {}; train there first", folder.string()));
  }
  return set;
}

std::vector<double> axis_of(const Table& metrics, std::string_view name) {
  if (name != "all_episodes") return metrics.column(name);
  std::vector<double> episodes = metrics.column("episodes");
  std::partial_sum(episodes.begin(), episodes.end(), episodes.begin());
  return episodes;
}

struct Mean {
  double sum = 0;
  double weight = 0;

  void add(double value, double more = 1) {
    sum += value * more;
    weight += more;
  }
  [[nodiscard]] double value() const { return sum / weight; }
};

std::string with_margin(const Estimate& estimate, double scale, int decimals) {
  if (std::isnan(estimate.mean)) return "-";
  const std::string mean = std::format("{:.{}f}", scale * estimate.mean, decimals);
  const double margin = scale * (estimate.high - estimate.low) / 2;
  return margin > 0 ? std::format("{} ± {:.{}f}", mean, margin, decimals) : mean;
}

std::size_t finished_in(const RunSet& set) {
  return std::ranges::count_if(set.runs,
                               [](const RunHistory& run) { return !run.result.entries().empty(); });
}

}  // namespace

std::vector<double> Table::column(std::string_view name) const {
  std::vector<double> values(rows.size(), NAN);
  const auto found = std::ranges::find(columns, name);
  if (found == columns.end()) return values;
  for (std::size_t i = 0; i < rows.size(); ++i) values[i] = rows[i][found - columns.begin()];
  return values;
}

Table read_metrics(const fs::path& folder) {
  std::ifstream in(folder / kMetricsFile);
  Table table;
  // A line without its end was still being written.
  std::string line;
  for (std::size_t number = 1; std::getline(in, line) && !in.eof(); ++number) {
    if (number == 1) {
      table.columns = fields_of(line.starts_with("\xef\xbb\xbf") ? line.substr(3) : line);
    } else if (line.find_first_not_of(",\r") != std::string::npos) {
      table.rows.push_back(numbers_of(fields_of(line)));
    }
    if (table.columns.front() != "updates" ||
        (!table.rows.empty() && table.rows.back().size() != table.columns.size())) {
      throw InputError(std::format(
          "line {} of {} is not as 'vacate train' writes it, a header and then numbers with commas "
          "between; restore the file, or move it away",
          number, (folder / kMetricsFile).string()));
    }
  }
  upgrade_metrics(table);
  return table;
}

std::vector<RunSet> read_run_sets(const fs::path& folder) {
  const std::vector<fs::path> inner = inner_folders(folder);
  if (has_settings(folder) || inner.empty()) return {read_set(folder)};
  std::vector<RunSet> sets(inner.size());
  std::ranges::transform(inner, sets.begin(), read_set);
  return sets;
}

Estimate RunSet::estimate(std::string_view key) const {
  // As one episode each, the seeds get the interval that episodes do.
  std::vector<Episode> seeds;
  const Record* last = nullptr;
  for (const RunHistory& run : runs) {
    const double value = number_at(run.result, key);
    if (std::isnan(value)) continue;
    seeds.push_back({.reward = value});
    last = &run.result;
  }
  if (last == nullptr) return {NAN, NAN, NAN};
  Estimate result = summarize(seeds).reward;
  const auto* ends =
      std::get_if<std::vector<Value>>(&value_at(*last, std::format("ci95.{}", key)).held());
  if (runs.size() == 1 && ends != nullptr && ends->size() == 2) {
    const Record interval = Record().set("low", ends->front()).set("high", ends->back());
    result = {result.mean, number_at(interval, "low"), number_at(interval, "high")};
  }
  if (key == "cleared" || key == "emptied") {
    result = {result.mean, std::max(result.low, 0.0), std::min(result.high, 1.0)};
  }
  return result;
}

Series curve(const RunSet& set, std::string_view x, std::string_view y, int bins) {
  const std::vector<RunHistory>& runs = set.runs;
  double end = 0;
  for (const RunHistory& run : runs) {
    for (const double each : axis_of(run.metrics, x)) end = std::max(end, each);
  }
  // A row's mean over episodes counts as often as it has episodes.
  const bool by_episode = y != "loss" && y != "rate" && !y.starts_with("greedy");
  std::vector<Mean> places(bins);
  std::vector<std::vector<double>> means(bins);
  for (const RunHistory& run : runs) {
    const std::vector<double> across = axis_of(run.metrics, x);
    const std::vector<double> up = run.metrics.column(y);
    const std::vector<double> episodes = run.metrics.column("episodes");
    std::vector<Mean> own(bins);
    for (std::size_t i = 0; i < up.size(); ++i) {
      if (!(across[i] > 0) || !std::isfinite(across[i] + up[i])) continue;
      const int bin = std::clamp(static_cast<int>(std::ceil(across[i] / end * bins)), 1, bins) - 1;
      const double weight = by_episode ? episodes[i] : 1;
      own[bin].add(up[i], weight);
      places[bin].add(across[i], weight);
    }
    for (int bin = 0; bin < bins; ++bin) {
      if (own[bin].weight > 0) means[bin].push_back(own[bin].value());
    }
  }

  Series series{.name = set.name};
  for (int bin = 0; bin < bins; ++bin) {
    const std::vector<double>& seeds = means[bin];
    if (seeds.empty()) continue;
    series.x.push_back(places[bin].value());
    series.values.emplace_back(std::reduce(seeds.begin(), seeds.end()) /
                               static_cast<double>(seeds.size()));
    if (runs.size() == 1) continue;
    series.low.push_back(std::ranges::min(seeds));
    series.high.push_back(std::ranges::max(seeds));
  }
  return series;
}

bool has_deaths(std::span<const RunSet> sets) {
  const auto someone_died = [](const RunHistory& run) {
    return number_at(run.result, "casualties") > 0 ||
           std::ranges::any_of(kYardsticks, [&](const char* name) {
             return number_at(record_at(run.settings, name), "casualties") > 0;
           });
  };
  return std::ranges::any_of(
      sets, [&](const RunSet& set) { return std::ranges::any_of(set.runs, someone_died); });
}

std::vector<std::vector<std::string>> results_grid(std::span<const RunSet> sets) {
  const std::string measure = has_deaths(sets) ? "casualties" : "steps";
  std::vector<std::vector<std::string>> grid{{"run", "seeds", "cleared %", measure, "untrained",
                                              "nearest", "routes", "bound", "transitions",
                                              "seconds"}};
  for (const RunSet& set : sets) {
    const auto mean = [&](std::string_view key, double scale, int decimals) {
      return with_margin({set.estimate(key).mean}, scale, decimals);
    };
    const auto of = [&](const char* name) {
      return mean(std::format("{}.{}", name, measure), 1, 2);
    };
    std::string seeds = std::to_string(finished_in(set));
    if (finished_in(set) < set.runs.size()) seeds += std::format(" of {}", set.runs.size());
    grid.push_back({set.name, seeds, mean("cleared", 100, 1),
                    with_margin(set.estimate(measure), 1, 2), of("untrained"), of("nearest"),
                    of("routes"), measure == "steps" ? mean("bound", 1, 2) : "-",
                    mean("transitions", 1, 0), mean("seconds", 1, 1)});
  }
  return grid;
}

std::string describe(std::span<const RunSet> sets) {
  const std::vector<std::vector<std::string>> grid = results_grid(sets);
  std::vector<std::size_t> widths(grid.front().size());
  for (const std::vector<std::string>& row : grid) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const std::vector<std::string>& row : grid) {
    text += std::format("{:<{}}", row[0], widths[0]);
    for (std::size_t i = 1; i < row.size(); ++i) text += std::format("  {:>{}}", row[i], widths[i]);
    text += '\n';
  }
  return text + "\n± is the 95% interval over the seeds, or with one seed over its episodes.\n";
}

Record to_record(const RunSet& set) {
  Record record = Record().set("name", set.name);
  Record intervals;
  const std::array of_a_policy{"cleared", "emptied",      "unreachable", "steps",      "steps_p95",
                               "bound",   "person_steps", "evacuated",   "casualties", "reward"};
  const auto add = [&](const char* key) {
    const Estimate estimate = set.estimate(key);
    record.set(key, estimate.mean);
    intervals.set(key, std::vector{estimate.low, estimate.high});
  };
  std::ranges::for_each(of_a_policy, add);
  std::ranges::for_each(std::array{"transitions", "seconds", "transitions_per_s"}, add);
  for (const char* yardstick : kYardsticks) {
    Record means;
    for (const char* key : of_a_policy) {
      means.set(key, set.estimate(std::format("{}.{}", yardstick, key)).mean);
    }
    record.set(yardstick, means);
  }
  std::vector<Record> seeds;
  for (const RunHistory& run : set.runs) {
    Record& seed = seeds.emplace_back().set("seed", value_at(run.settings, "settings.seed"));
    for (const char* key : {"cleared", "steps", "bound", "casualties", "folder"}) {
      seed.set(key, value_at(run.result, key));
    }
  }
  return record.set("ci95", intervals).set("seeds", seeds);
}

}  // namespace vacate
