#include "evaluate/start_bounds.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <future>
#include <thread>

#include "vacate/error.hpp"

namespace vacate {
namespace {

constexpr double kMostTableBytes = 1 << 30;

/// Rough nanoseconds on one core, from sizes alone, so that every run chooses alike.
struct Costs {
  double table_bytes = 0;
  double matching = 0;
  double stepping = 0;
};

Costs estimate(const Rooms& rooms, std::int64_t episodes) {
  const RoomsConfig& config = rooms.config();
  const auto cells = static_cast<double>(rooms.cells());
  const auto people = static_cast<double>(rooms.most_people());
  const double starts = static_cast<double>(episodes) / static_cast<double>(config.plans.size());
  Costs costs;
  for (const Plan& plan : config.plans) {
    const auto doors = static_cast<double>(LowerBound::doors(plan, config.neighbours));
    const double table = std::min(starts, 1.0) * cells * doors;
    const double steps = 4 * people / doors + std::sqrt(cells);
    costs.table_bytes += 4 * table;
    costs.matching += 10 * table + starts * people * doors * (4 + people / 100);
    costs.stepping += starts * steps * cells / 16;
  }
  return costs;
}

std::string choose_method(const Rooms& rooms, const EvalOptions& options) {
  const bool fire = rooms.planes() > 3;
  if (options.bound == "none" || (fire && options.bound == "auto")) return "none";
  if (fire) throw InputError("there is no lower bound with fire; leave out --bound");
  if (options.bound == "counting") return "counting";
  if (options.bound != "auto" && options.bound != "matching") {
    throw InputError(std::format("'{}' is not a bound; leave it at auto", options.bound));
  }

  const Costs costs = estimate(rooms, options.episodes);
  const bool fits = costs.table_bytes <= kMostTableBytes;
  if (options.bound == "matching" && !fits) {
    throw InputError(std::format(
        "the matching bound needs {:.1f} GiB of distances here, and its limit is 1 GiB; use "
        "--bound counting",
        costs.table_bytes / kMostTableBytes));
  }
  // Nobody minds two seconds, even beside an evaluation that takes less.
  const bool affordable = costs.matching <= std::max(2e9, costs.stepping);
  return options.bound == "matching" || (fits && affordable) ? "matching" : "counting";
}

}  // namespace

StartBounds::StartBounds(const Rooms& rooms, const EvalOptions& options)
    : config_(rooms.config()),
      method_(choose_method(rooms, options)),
      by_plan_(config_.plans.size()) {}

void StartBounds::fill(const State& starts, std::span<Episode> episodes,
                       const OnProgress& waiting) {
  if (method_ == "none") return;
  if (method_ == "counting" || !waiting) return work_out(starts, episodes, {});
  std::packaged_task<void(const std::stop_token&)> task(
      [&](const std::stop_token& stop) { work_out(starts, episodes, stop); });
  std::future<void> done = task.get_future();
  const std::jthread worker(std::move(task));
  while (done.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) waiting(0);
  done.get();
}

void StartBounds::work_out(const State& starts, std::span<Episode> episodes,
                           const std::stop_token& stop) {
  const BoundMethod method = method_ == "matching" ? BoundMethod::matching : BoundMethod::counting;
  for (const std::uint32_t plan : starts.plan) {
    if (!by_plan_[plan])
      by_plan_[plan].emplace(config_.plans[plan], config_.neighbours, method, stop);
  }
  const std::size_t words = starts.people.size() / episodes.size();
#pragma omp parallel for schedule(guided) num_threads(std::max(1, config_.threads))
  for (std::size_t room = 0; room < episodes.size(); ++room) {
    episodes[room].bound = by_plan_[starts.plan[room]]->steps(
        std::span(starts.people).subspan(room * words, words), stop);
  }
}

std::vector<std::int64_t> lower_bounds(Rooms& rooms, const std::string& method, Stream stream,
                                       const OnProgress& on_progress) {
  if (rooms.planes() > 3) throw InputError("there is no lower bound with fire");
  StartBounds bounds(rooms, {.episodes = rooms.size(), .bound = method});
  if (bounds.method() == "none") throw InputError("the method is auto, matching or counting");
  std::vector<Episode> episodes(rooms.size());
  bounds.fill(rooms.state(stream), episodes, on_progress);
  std::vector<std::int64_t> steps;
  for (const Episode& episode : episodes) steps.push_back(*episode.bound);
  return steps;
}

}  // namespace vacate
