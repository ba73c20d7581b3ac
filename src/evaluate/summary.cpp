// From episodes to means and intervals, and from those to JSON, text and CSV.

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <limits>
#include <numeric>

#include "base/words.hpp"
#include "vacate/error.hpp"
#include "vacate/evaluate.hpp"
#include "vacate/plan.hpp"

namespace vacate {
namespace {

constexpr double kNormal975 = 1.959964;

/// The 97.5% point of Student's t. From 5 degrees of freedom on, the Cornish-Fisher series is
/// within 0.0003 of it.
double student_975(std::size_t freedom) {
  constexpr std::array kFew{std::numeric_limits<double>::quiet_NaN(), 12.7062, 4.3027, 3.1824,
                            2.7764};
  if (freedom < kFew.size()) return kFew[freedom];
  const double x = 1 / static_cast<double>(freedom);
  return kNormal975 + x * (2.372272 + x * (2.822499 + x * (2.555850 + x * 1.589534)));
}

Estimate mean_of(const std::vector<Episode>& episodes, const auto& quantity) {
  std::vector<double> values(episodes.size());
  std::ranges::transform(episodes, values.begin(), std::identity{}, quantity);
  return estimate_mean(values);
}

/// Wilson's interval, which stays honest when every episode cleared.
Estimate share_of(const std::vector<Episode>& episodes, bool Episode::* flag) {
  const auto n = static_cast<double>(episodes.size());
  const double share = mean_of(episodes, flag).mean;
  const double pull = kNormal975 * kNormal975 / n;
  const double centre = (share + pull / 2) / (1 + pull);
  const double margin = std::sqrt(pull * (share * (1 - share) + pull / 4)) / (1 + pull);
  return {share, std::clamp(centre - margin, 0.0, share), std::clamp(centre + margin, share, 1.0)};
}

/// The fewest steps within which 95% of the episodes ended.
std::int64_t steps_p95(const std::vector<Episode>& episodes) {
  std::vector<std::int64_t> steps(episodes.size());
  std::ranges::transform(episodes, steps.begin(), &Episode::steps);
  const auto rank = steps.begin() + (95 * std::ssize(steps) - 1) / 100;
  std::ranges::nth_element(steps, rank);
  return *rank;
}

std::string line(std::string_view name, const Estimate& estimate, double scale = 1) {
  std::string text = std::format("{:<14}{:>12.2f}", name, scale * estimate.mean);
  if (std::isfinite(estimate.low)) {
    text += std::format("   {:.2f} to {:.2f}", scale * estimate.low, scale * estimate.high);
  }
  return text + '\n';
}

std::string exit_lines(const std::vector<ExitUse>& exits) {
  constexpr std::size_t kMostLines = 24;
  if (exits.empty()) return {};
  std::string text = std::format("\n{:<14}{:>12}   cells\n", "exit at", "people");
  for (const ExitUse& exit : std::span(exits).first(std::min(exits.size(), kMostLines))) {
    text += std::format("{:<14}{:>12.2f}   {}\n", std::format("{},{}", exit.row, exit.col),
                        exit.people, exit.cells);
  }
  if (exits.size() > kMostLines) text += std::format("--json lists all {}\n", exits.size());
  return text;
}

}  // namespace

Estimate estimate_mean(std::span<const double> values) {
  const auto n = static_cast<double>(values.size());
  const double mean = std::accumulate(values.begin(), values.end(), 0.0) / n;
  double squares = 0;
  for (const double value : values) squares += std::pow(value - mean, 2);
  const double margin = student_975(values.size() - 1) * std::sqrt(squares / (n - 1) / n);
  return {mean, mean - margin, mean + margin};
}

Estimate in_seconds(const Estimate& steps) {
  return {to_seconds(steps.mean), to_seconds(steps.low), to_seconds(steps.high)};
}

Evaluation summarize(std::vector<Episode> episodes) {
  if (episodes.empty()) throw InputError("there are no episodes to summarize; give at least one");
  Evaluation evaluation;
  evaluation.steps = mean_of(episodes, &Episode::steps);
  evaluation.person_steps = mean_of(episodes, &Episode::person_steps);
  evaluation.evacuated = mean_of(episodes, &Episode::evacuated);
  evaluation.casualties = mean_of(episodes, &Episode::casualties);
  evaluation.reward = mean_of(episodes, &Episode::reward);
  evaluation.cleared = share_of(episodes, &Episode::cleared);
  evaluation.emptied = share_of(episodes, &Episode::emptied);
  evaluation.steps_p95 = steps_p95(episodes);
  if (std::ranges::all_of(episodes, [](const Episode& e) { return e.bound.has_value(); })) {
    evaluation.bound = mean_of(episodes, [](const Episode& e) { return *e.bound; });
  }
  evaluation.episodes = std::move(episodes);
  return evaluation;
}

Record to_record(const Evaluation& evaluation) {
  Record record;
  Record intervals;
  const auto add = [&](std::string_view name, const std::optional<Estimate>& estimate) {
    record.set(name, estimate ? Value(estimate->mean) : Value());
    intervals.set(name, estimate ? Value(std::vector{estimate->low, estimate->high}) : Value());
  };
  record.set("policy", evaluation.policy).set("episodes", evaluation.episodes.size());
  add("cleared", evaluation.cleared);
  add("emptied", evaluation.emptied);
  add("steps", evaluation.steps);
  record.set("steps_p95", evaluation.steps_p95);
  const double p95_seconds = to_seconds(static_cast<double>(evaluation.steps_p95));
  add("time_s", evaluation.crowd ? std::optional(in_seconds(evaluation.steps)) : std::nullopt);
  record.set("time_p95_s", evaluation.crowd ? Value(p95_seconds) : Value());
  add("bound", evaluation.bound);
  record.set("bound_method", evaluation.bound_method);
  add("person_steps", evaluation.person_steps);
  add("evacuated", evaluation.evacuated);
  add("casualties", evaluation.casualties);
  add("reward", evaluation.reward);
  record.set("unreachable", evaluation.unreachable).set("fallback", evaluation.fallback);
  std::vector<Record> exits;
  for (const ExitUse& exit : evaluation.exits) {
    exits.emplace_back().set("row", exit.row).set("col", exit.col).set("cells", exit.cells);
    exits.back().set("people", exit.people);
  }
  record.set("exits", exits.empty() ? Value() : Value(exits));
  return record.set("ci95", intervals);
}

std::string describe(const Evaluation& evaluation) {
  const std::size_t count = evaluation.episodes.size();
  const std::string episodes = std::format("{} episode{}", count, count == 1 ? "" : "s");
  std::string text = evaluation.policy.empty() ? "" : std::format("policy {}\n", evaluation.policy);
  text += std::format("{:<18}{:>8}   95% interval\n", episodes, "mean");
  text += line("cleared, %", evaluation.cleared, 100);
  if (evaluation.casualties.mean > 0) text += line("emptied, %", evaluation.emptied, 100);
  text += line("steps", evaluation.steps);
  if (evaluation.bound) text += line("lower bound", *evaluation.bound);
  if (evaluation.crowd) text += line("seconds", in_seconds(evaluation.steps));
  text += line("person-steps", evaluation.person_steps);
  text += line("evacuated", evaluation.evacuated);
  text += line("casualties", evaluation.casualties);
  text += line("reward", evaluation.reward);
  if (evaluation.fallback) {
    text += std::format("{:<14}{:>12.2f}% of steps\n", "fallback", 100 * *evaluation.fallback);
  }
  text += exit_lines(evaluation.exits);
  text += std::format("\n95% of the episodes ended within {} steps", evaluation.steps_p95);
  text += evaluation.crowd
              ? std::format(" ({} s).", to_seconds(static_cast<double>(evaluation.steps_p95)))
              : ".";
  if (evaluation.bound) text += std::format(" The bound is by {}.", evaluation.bound_method);
  if (const auto cut = std::ranges::count(evaluation.episodes, false, &Episode::emptied); cut > 0) {
    text += std::format(
        "\n{} stopped at the step limit, so these steps understate the time to clear; see "
        "--max-steps.",
        cut);
  }
  if (evaluation.unreachable > 0) {
    text += std::format("\nNobody started on {} floor cells, which have no way out.",
                        evaluation.unreachable);
  }
  return text + '\n';
}

std::string to_csv(const Evaluation& evaluation) {
  std::string csv = std::format("{},emptied\n", kCsvHeader);
  std::size_t number = 0;
  for (const Episode& e : evaluation.episodes) {
    csv += std::format("{},{},{},{:d},{},{},{},{},{},{},{},{:d}\n", number++, e.plan, e.people,
                       e.cleared, e.steps, e.bound ? std::to_string(*e.bound) : "", e.person_steps,
                       e.evacuated, e.casualties, decimal(e.reward),
                       evaluation.crowd ? decimal(to_seconds(static_cast<double>(e.steps))) : "",
                       e.emptied);
  }
  return csv;
}

}  // namespace vacate
