// Runs an evaluation's episodes, batch by batch.
#include "vacate/evaluate.hpp"

#include <algorithm>
#include <bit>
#include <format>

#include "base/check_range.hpp"
#include "base/cores.hpp"
#include "crowd/exit_counter.hpp"
#include "evaluate/start_bounds.hpp"
#include "vacate/error.hpp"
#include "vacate/room_options.hpp"

namespace vacate {
namespace {

constexpr std::int64_t kMostEpisodes = 10'000'000;

std::int64_t padded_cells(const RoomsConfig& config) {
  std::int64_t rows = 1;
  std::int64_t cols = 1;
  for (const Plan& plan : config.plans) {
    rows = std::max<std::int64_t>(rows, plan.rows());
    cols = std::max<std::int64_t>(cols, plan.cols());
  }
  return rows * cols;
}

/// Enough rooms to keep the device busy, and few enough for a network's activations to fit.
std::int64_t default_batch(const RoomsConfig& config) {
  const std::int64_t cores = std::min(default_threads(), 32);
  const std::int64_t cells = (config.device.is_cuda() ? 32 : cores) << 17;
  return std::max<std::int64_t>(1, cells / padded_cells(config));
}

void record_starts(const State& state, std::span<Episode> episodes) {
  const std::size_t words = state.people.size() / episodes.size();
  for (std::size_t room = 0; room < episodes.size(); ++room) {
    episodes[room].plan = state.plan[room];
    for (const std::uint64_t word : std::span(state.people).subspan(room * words, words)) {
      episodes[room].people += std::popcount(word);
    }
  }
}

void record_ends(const State& state, std::span<Episode> episodes) {
  for (std::size_t room = 0; room < episodes.size(); ++room) {
    const Statistics& ended = state.finished[room];
    Episode& episode = episodes[room];
    episode.cleared = ended.cleared > 0;
    episode.emptied = ended.emptied > 0;
    episode.steps = ended.steps;
    episode.person_steps = ended.person_steps;
    episode.evacuated = ended.evacuated;
    episode.casualties = ended.casualties;
    episode.reward = ended.reward;
  }
}

/// A batch lasts as long as its slowest room, judged by who has gone or by the step limit.
double share_done(const State& state, std::span<const Episode> episodes, std::int64_t limit) {
  double slowest = 1;
  for (std::size_t room = 0; room < episodes.size(); ++room) {
    if (state.finished[room].episodes > 0) continue;
    const double gone = state.evacuated[room] + state.casualties[room];
    slowest = std::min(slowest, std::max(gone / static_cast<double>(episodes[room].people),
                                         state.step[room] / static_cast<double>(limit)));
  }
  return slowest;
}

/// Steps an evaluation's batches, and counts who leaves by each exit if that is wanted.
class Doorkeeper {
 public:
  Doorkeeper(const RoomsConfig& config, const EvalOptions& options)
      : possible_(config.plans.size() == 1), asked_(options.count_exits) {
    if (asked_ && config.plans.size() > 1) {
      throw InputError("--count-exits needs a single plan: evaluate those of the pool one by one");
    }
  }

  void step(Rooms& rooms, const Action& action) {
    // Tracing the moves slows the other actions' step a good deal.
    if (!possible_ || !(asked_ || std::holds_alternative<Directions>(action))) {
      return rooms.step(action);
    }
    if (!counter_) counter_.emplace(rooms, rooms.config().plans.front());
    rooms.step(action, {.moves = counter_->moves()});
    counter_->add(rooms);
  }

  void close_batch(int cols) {
    if (!counter_) return;
    const std::vector<Exit>& exits = counter_->exits();
    for (const Exit& exit : std::span(exits).subspan(totals_.size())) {
      const auto first = static_cast<int>(exit.cells.front());
      totals_.push_back({first / cols, first % cols, std::ssize(exit.cells)});
    }
    const std::vector<std::int64_t> counts = counter_->counts();
    for (std::size_t i = 0; i < counts.size(); ++i) {
      totals_[i % exits.size()].people += static_cast<double>(counts[i]);
    }
    counter_.reset();
  }

  [[nodiscard]] std::vector<ExitUse> means(std::int64_t episodes) const {
    std::vector<ExitUse> exits = totals_;
    for (ExitUse& exit : exits) exit.people /= static_cast<double>(episodes);
    return exits;
  }

 private:
  bool possible_;
  bool asked_;
  std::optional<ExitCounter> counter_;
  std::vector<ExitUse> totals_;
};

/// Looking waits for the device, so it is done ever more seldom; ended rooms stand still meanwhile.
void run_to_the_end(Rooms& rooms, const Policy& policy, Doorkeeper& doorkeeper,
                    std::span<Episode> episodes, const OnProgress& on_progress) {
  for (std::int64_t step = 0;;) {
    bool one_cell = false;
    for (const std::int64_t look = step + std::clamp<std::int64_t>(step / 8, 8, 256); step < look;
         ++step) {
      const Action action = policy(rooms);
      one_cell = std::holds_alternative<OneCell>(action);
      doorkeeper.step(rooms, action);
    }
    const State state = rooms.state();
    on_progress(share_done(state, episodes, rooms.max_steps(one_cell)));
    if (!std::ranges::contains(state.finished, 0, &Statistics::episodes)) {
      record_ends(state, episodes);
      doorkeeper.close_batch(rooms.cols());
      return;
    }
  }
}

}  // namespace

RoomsConfig evaluation_config(RoomsConfig config, std::int64_t first, std::int64_t count) {
  if (first < 0 || count < 1 || count > kFirstEvaluationRoom - first) {
    throw InputError(std::format("starts are numbered from 0 to {}; there are not {} from {} on",
                                 kFirstEvaluationRoom - 1, count, first));
  }
  config.rooms = count;
  config.first_room = kFirstEvaluationRoom + first;
  config.autoreset = Autoreset::off;
  return config;
}

Evaluation evaluate(const RoomsConfig& config, const Policy& policy, const EvalOptions& options,
                    const OnProgress& on_progress) {
  check_range("--episodes", options.episodes, 1, kMostEpisodes);
  check_range("--eval-batch", options.eval_batch, 0, kFirstEvaluationRoom);
  const std::int64_t total = options.episodes;
  const std::int64_t batch = options.eval_batch > 0 ? options.eval_batch : default_batch(config);
  std::vector<Episode> episodes(total);
  std::optional<StartBounds> bounds;
  Doorkeeper doorkeeper(config, options);
  std::optional<Rooms> made;
  const FallbackCounts before = policy.fallback ? *policy.fallback : FallbackCounts{};
  for (std::int64_t first = 0; first < total; first += batch) {
    const std::int64_t count = std::min(batch, total - first);
    const std::span<Episode> part = std::span(episodes).subspan(first, count);
    // Making a batch takes time for each plan, so one serves all but a shorter last part.
    if (made && made->size() == count) {
      made->renumber(kFirstEvaluationRoom + first);
    } else {
      RoomsConfig next = evaluation_config(made ? made->config() : config, first, count);
      made.emplace(std::move(next));
    }
    Rooms& rooms = *made;
    if (!bounds) bounds.emplace(rooms, options);

    const State starts = rooms.state();
    record_starts(starts, part);
    const auto report = [&](double done) {
      const double finished = static_cast<double>(first) + done * static_cast<double>(count);
      if (on_progress) on_progress(finished / static_cast<double>(total));
    };
    bounds->fill(starts, part, report);
    run_to_the_end(rooms, policy, doorkeeper, part, report);
  }
  Evaluation evaluation = summarize(std::move(episodes));
  evaluation.policy = policy.name;
  evaluation.crowd = policy.crowd;
  evaluation.unreachable = unreachable_cells(made->config());
  evaluation.bound_method = bounds->method();
  evaluation.exits = doorkeeper.means(total);
  if (policy.fallback) {
    const std::int64_t choices =
        std::max<std::int64_t>(1, policy.fallback->choices - before.choices);
    evaluation.fallback = static_cast<double>(policy.fallback->overruled - before.overruled) /
                          static_cast<double>(choices);
  }
  return evaluation;
}

std::optional<Evaluation> routes_beside(const Evaluation& evaluation, const RoomsConfig& config,
                                        const EvalOptions& options) {
  constexpr double kCellSteps = 1 << 23;
  if (evaluation.policy != "nearest" || options.bound == "none") return std::nullopt;
  const double each = evaluation.steps.mean * static_cast<double>(padded_cells(config));
  const std::int64_t episodes =
      std::min<std::int64_t>({options.episodes, 100, static_cast<std::int64_t>(kCellSteps / each)});
  if (episodes == 0) return std::nullopt;
  return evaluate(config, routes_policy(), {.episodes = episodes, .bound = "none"});
}

}  // namespace vacate
