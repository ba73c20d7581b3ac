#include "vacate/run.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <format>
#include <numeric>
#include <print>
#include <ranges>
#include <set>
#include <sstream>

#include "base/check_range.hpp"
#include "base/stop_request.hpp"
#include "draw/score_map.hpp"
#include "run/history.hpp"
#include "vacate/base/record.hpp"
#include "vacate/error.hpp"
#include "vacate/recording.hpp"
#include "vacate/room_options.hpp"
#include "vacate/run_folder.hpp"
#include "vacate/torch/agent.hpp"

namespace vacate {
namespace {

namespace fs = std::filesystem;

Record without(const Record& record, Choices names) {
  Record rest;
  for (const auto& [name, value] : record.entries()) {
    if (!std::ranges::contains(names, name)) rest.set(name, value);
  }
  return rest;
}

Record saved_settings(const RunOptions& options) {
  return without(settings_of(options), {"out", "resume"});
}

/// Without what may differ from one machine to the next. A plan counts by its cells, not its path.
Record portable(const Record& provenance) {
  return without(record_at(provenance, "settings"),
                 {"room", "device", "threads", "simd", "rank-timeout", "run-format"})
      .set("the plan", value_at(provenance, "plan.fingerprint"));
}

/// A new limit that the run has passed would only rewrite its record.
void refuse_passed_limits(const RunOptions& options, const Record& saved) {
  std::vector<fs::path> folders{options.out};
  if (options.seeds)
    folders = fs::directory_iterator(options.out) | std::ranges::to<std::vector<fs::path>>();
  const Record now = settings_of(options);
  for (const fs::path& folder : folders) {
    const Table metrics = read_metrics(folder);
    if (metrics.rows.empty()) continue;
    const std::vector<double> episodes = metrics.column("episodes");
    for (const auto& [limit, done] :
         {std::pair{"updates", metrics.column("updates").back()},
          std::pair{"minutes", metrics.column("seconds").back() / 60},
          std::pair{"train-episodes", std::reduce(episodes.begin(), episodes.end())}}) {
      if (!(number_at(now, limit) < done) || number_at(now, limit) == number_at(saved, limit))
        continue;
      throw InputError(std::format(
          "the run in {} is at {:.6g}, past --{} {}; give a higher limit, or leave it out",
          folder.string(), done, limit, text_at(now, limit)));
    }
  }
}

void require_the_saved_settings(const RunOptions& options, const RoomsConfig& config) {
  const Record saved = portable(read_run_settings(options.out));
  const Record now = portable(provenance(saved_settings(options), config));
  refuse_passed_limits(options, saved);
  const Record defaults =
      settings_of(RunOptions{.recipe = default_recipe(options.recipe.agent.agent)});
  const Record fixed =
      without(now, {"updates", "minutes", "train-episodes", "precision", "graph", "fuse",
                    "episodes", "eval-batch", "bound", "checkpoint-seconds"});
  for (const auto& [name, value] : fixed.entries()) {
    // An option that is newer than the run is at its default.
    const bool known = std::ranges::contains(saved.entries() | std::views::keys, name);
    const std::string before = to_json(value_at(known ? saved : defaults, name));
    if (!known && before == "null") continue;
    const bool more_seeds = name == "seeds" && before != "null" && options.seeds;
    if (before == to_json(value) || more_seeds) continue;
    throw InputError(std::format(
        "the run in {} has {} {}, not {}; resume it as it was, or start anew with another --out",
        options.out, name, before, to_json(value)));
  }
}

/// The ranks of one machine take a GPU each, or share its cores.
RoomsConfig local_config(RoomOptions room, const Ranks& ranks, bool announce) {
  if (ranks.connected()) {
    const int threads = ranks.threads();
    if (room.threads == 0) room.threads = threads;
    if (room.device == "cuda" || (room.device == "auto" && Device::parse("auto").is_cuda())) {
      room.device = std::format("cuda:{}", ranks.launch().local_rank);
    }
  }
  return announce && ranks.rank() == 0 ? announced_config(room) : make_config(room);
}

/// As many episodes as take so many cell-steps, or 64 times that on a GPU, if all run to the limit.
std::int64_t affordable_episodes(const RunOptions& options, const RoomsConfig& config,
                                 std::int64_t cell_steps) {
  const Rooms room(evaluation_config(config, 0, 1));
  return cell_steps * (config.device.is_cuda() ? 64 : 1) / room.cells() /
         room.max_steps(find_agent(options.recipe.agent.agent).one_cell);
}

void fill_defaults(RunOptions& options, const RoomsConfig& config, const Ranks& ranks) {
  if (options.resume && options.out.empty()) {
    throw InputError("--resume needs the run's folder; give it with --out");
  }
  check_range("--checkpoint-seconds", options.checkpoint_seconds, 0, 1e12);
  // `rooms` counts those of all ranks, and a device has to hold only its own.
  const std::optional<std::int64_t> given = options.recipe.training.rooms;
  if (given && ranks.size() > 1) options.recipe.training.rooms = ranks.slice(*given).count;
  options.recipe = sized_recipe(options.recipe, config);
  if (!options.resumes() && find_agent(options.recipe.agent.agent).takes_credit) {
    refuse_unused(options.recipe.training, config);
  }
  const std::int64_t least = std::ranges::min(ranks.exchange(*options.recipe.training.rooms));
  options.recipe.training.rooms = given.value_or(least * ranks.size());
  if (!options.episodes) {
    // A minute or two at worst.
    options.episodes = std::clamp<std::int64_t>(affordable_episodes(options, config, 1 << 29), 1,
                                                EvalOptions().episodes);
  }
  options.evaluation.episodes = *options.episodes;
}

/// Tries the greedy policy at each twentieth of the run, as far as a twentieth more time allows.
class Probe {
 public:
  Probe(const RunOptions& options, const RoomsConfig& config)
      : config_(config),
        episodes_(std::min({affordable_episodes(options, config, 1 << 23), *options.episodes,
                            std::int64_t{32}})) {}

  [[nodiscard]] bool due(const Metrics& metrics) const {
    return episodes_ > 0 && (metrics.progress == 1 ||
                             (metrics.progress >= next_ && seconds_ <= metrics.seconds / 20));
  }

  Evaluation operator()(const Trainer& trainer) {
    const auto start = std::chrono::steady_clock::now();
    Evaluation result =
        evaluate(config_, trainer.policy(), {.episodes = episodes_, .bound = "none"});
    seconds_ += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    next_ = trainer.metrics().progress + kSpacing;
    return result;
  }

 private:
  static constexpr double kSpacing = 0.05;
  const RoomsConfig& config_;
  std::int64_t episodes_;
  double next_ = kSpacing;
  double seconds_ = 0;
};

/// On a generated pool, the seed of the plans that judge a run.
std::optional<std::uint64_t> unseen_plan_seed(const RoomOptions& room) {
  if (room.pool == 1) return std::nullopt;
  return room.plan_seed.value_or(room.seed) + 1000;
}

/// `config`, with plans that training never sees if they can be generated.
RoomsConfig judging_config(RoomOptions room, RoomsConfig config) {
  room.plan_seed = unseen_plan_seed(room);
  room.device = config.device.name();
  if (room.plan_seed) config.plans = make_config(room).plans;
  return config;
}

/// Records of evaluations, by the policy's name. Where people die, fewer steps are no merit.
std::string comparison(const Record& policies) {
  const auto names = policies.entries() | std::views::keys;
  const auto mean = [&](const std::string& name, const char* key) {
    return number_at(record_at(policies, name), key);
  };
  const bool deaths =
      std::ranges::any_of(names, [&](const auto& name) { return mean(name, "casualties") > 0; });
  const char* measure = deaths ? "casualties" : "steps";
  std::string text = std::format("{:<10}{:>10}{:>10}\n", "", measure, "cleared");
  for (const std::string& name : names) {
    text += std::format("{:<10}{:>10.2f}{:>9.1f}%\n", name, mean(name, measure),
                        100 * mean(name, "cleared"));
  }
  const double bound = mean("trained", "bound");
  return std::isnan(bound) ? text : text + std::format("{:<10}{:>10.2f}\n", "bound", bound);
}

void save_report(const RunFolder& folder) {
  folder.save(kReportFile, to_html(read_run_sets(folder.path())));
}

/// One seed. Every rank does the same work, so that none waits long; the first alone has the
/// folder.
class Run {
 public:
  Run(const RunOptions& options, const RoomsConfig& config, const Ranks& ranks, std::string label)
      : options_(options), config_(config), ranks_(ranks), label_(std::move(label)) {
    if (ranks_.rank() == 0) folder_.emplace(options.out, config.plans[0].name(), options.resume);
    if (options.resumes()) require_the_saved_settings(options, config);
    yardsticks_
        .set("untrained",
             to_record(beside_nearest("untrained", trainer_.policy().called("untrained"))))
        .set("nearest", to_record(nearest_))
        .set("routes", to_record(beside_nearest("routes", routes_policy())));
    if (options.resumes()) resume_from(options.out, trainer_);
    const std::int64_t updates = trainer_.metrics().updates;
    ranks_.require_same(Record().set("a checkpoint at update", updates));
    if (!folder_) return;
    if (options.resume) {
      std::println(stderr, "{}: {}", options.out,
                   updates > 0 ? std::format("resuming after update {}", updates)
                               : "no checkpoint, so starting from the beginning");
    }
    write([&] {
      folder_->save_settings(saved_settings(options), config, yardsticks_);
      folder_->start_after(updates);
    });
  }

  void train() {
    const StopRequest request;
    ProgressBar bar(label_);
    Probe probe(options_, judging_);
    double saved_at = trainer_.metrics().seconds;
    std::string steps;
    int signal = 0;
    bool pause = false;  // a probe, a checkpoint or a stop waits for the trainer to stand still
    while (trainer_.busy() || (trainer_.metrics().progress < 1 && signal == 0)) {
      const Metrics metrics = trainer_.round(config_.device.is_cuda() && !pause);
      const auto wishes =
          ranks_.exchange(std::array<int, 2>{StopRequest::signal(), probe.due(metrics)});
      signal = std::ranges::max(wishes)[0];
      const bool probes = signal == 0 && wishes[0][1] != 0;
      const bool saves = signal != 0 || metrics.progress == 1 ||
                         metrics.seconds - saved_at >= options_.checkpoint_seconds;
      pause = trainer_.busy() && (probes || saves);
      std::optional<Evaluation> greedy;
      if (probes && !pause) greedy = probe(trainer_);
      write([&] { folder_->add(metrics, greedy ? &*greedy : nullptr); });

      if (saves && !pause) {
        const Checkpoint checkpoint = trainer_.checkpoint();
        write([&] {
          folder_->save_checkpoint(checkpoint, metrics.updates);
          folder_->save_weights(trainer_.weights());
        });
        saved_at = metrics.seconds;
      }
      if (const Statistics& ended = metrics.episodes; ended.episodes > 0) {
        steps = std::format("{:.1f} steps, ",
                            static_cast<double>(ended.steps) / static_cast<double>(ended.episodes));
      }
      if (folder_) bar.update(metrics.progress, std::format("{}loss {:.3g}", steps, metrics.loss));
    }
    if (signal == 0) signal = StopRequest::signal();
    if (signal == 0) return;
    write([&] { save_report(*folder_); });
    throw Interrupted(signal, folder_ ? folder_->path().string() : "");
  }

  Result finish() {
    // A run that was killed just after its last checkpoint has older weights.
    write([&] { folder_->save_weights(trainer_.weights()); });
    const Policy policy = trainer_.policy().called(folder_ ? folder_->path().string() : "");
    const Evaluation result = beside_nearest("evaluating", policy);
    const RoomsConfig first = evaluation_config(judging_, 0, 1);
    const Recording episode =
        record_episode(first, policy, {.frames = 64, .extent = {200, 200}, .waiting = false});
    if (!folder_) return {.silent = true};

    const Metrics& metrics = trainer_.metrics();
    const std::int64_t rooms = *options_.recipe.training.rooms;
    const std::optional<std::uint64_t> unseen = unseen_plan_seed(options_.room);
    const Record values = to_record(result)
                              .merge(yardsticks_)
                              .set("judged_plan_seed", unseen)
                              .set("updates", metrics.updates)
                              .set("rooms", rooms)
                              .set("transitions", metrics.transitions)
                              .set("seconds", metrics.seconds)
                              .set("transitions_per_s", metrics.transitions_per_s)
                              .set("ranks", ranks_.size())
                              .set("folder", folder_->path().string());
    const std::string scores = score_map(first, policy);
    write([&] {
      folder_->save(kEpisodeFile, to_gif(episode.frames, 4));
      if (!scores.empty()) folder_->save(kScoresFile, scores);
      folder_->save_result(values);
      save_report(*folder_);
    });
    return {
        config_, values,
        std::format(
            "{} updates of {} room{}{} in {:.1f} s, {:.0f} transitions/s; see {}\n\n{}{}\n{}",
            metrics.updates, rooms, rooms == 1 ? "" : "s",
            ranks_.size() > 1 ? std::format(" on {} ranks", ranks_.size()) : "", metrics.seconds,
            metrics.transitions_per_s, (folder_->path() / kReportFile).string(),
            unseen ? std::format("On unseen plans, those of --plan-seed {}:\n", *unseen) : "",
            describe(result),
            comparison(Record().set("trained", to_record(result)).merge(yardsticks_)))};
  }

 private:
  void write(const std::function<void()>& files) const {
    try {
      if (folder_) files();
    } catch (const WriteError& error) {
      throw WriteError(std::format("{}, or make room there and go on with --resume", error.what()));
    }
  }

  [[nodiscard]] Evaluation evaluated(const std::string& label, const Policy& policy,
                                     const EvalOptions& options) const {
    ProgressBar bar(label);
    return evaluate(judging_, policy, options, [&](double done) {
      if (ranks_.rank() == 0) bar.update(done);
    });
  }

  /// The starts are the same, and so is their bound.
  [[nodiscard]] Evaluation beside_nearest(const std::string& label, const Policy& policy) const {
    EvalOptions without_bound = options_.evaluation;
    without_bound.bound = "none";
    Evaluation result = evaluated(label, policy, without_bound);
    result.bound = nearest_.bound;
    result.bound_method = nearest_.bound_method;
    return result;
  }

  const RunOptions& options_;
  const RoomsConfig& config_;
  RoomsConfig judging_ = judging_config(options_.room, config_);
  const Ranks& ranks_;
  std::string label_;
  // Before the folder, so that a bad option leaves none.
  Evaluation nearest_ = evaluated("nearest", nearest_policy(), options_.evaluation);
  Rooms rooms_ = training_rooms(config_, ranks_.slice(*options_.recipe.training.rooms));
  Trainer trainer_{rooms_, options_.recipe, ranks_};
  Record yardsticks_;
  std::optional<RunFolder> folder_;
};

Result make_run(const RunOptions& options, const RoomsConfig& config, const Ranks& ranks,
                const std::string& label) {
  Run run(options, config, ranks, label);
  run.train();
  return run.finish();
}

/// The seeds of a list such as `0-4,9`, in order.
std::vector<std::uint64_t> parse_seeds(const std::string& list) {
  constexpr std::uint64_t kMostSeeds = 10'000;
  const auto refusal = [&] {
    return InputError(std::format(
        "--seeds takes up to {} different seeds, as in 0-19 or 1,4,7, not '{}'", kMostSeeds, list));
  };
  const auto number = [&](std::string_view word) {
    if (const auto seed = number_in<std::uint64_t>(word)) return *seed;
    throw refusal();
  };
  std::set<std::uint64_t> seeds;
  std::istringstream in(list + ',');
  for (std::string range; std::getline(in, range, ',');) {
    std::erase(range, ' ');
    const std::size_t dash = range.find('-');
    const std::uint64_t first = number(range.substr(0, dash));
    const std::uint64_t last = dash == std::string::npos ? first : number(range.substr(dash + 1));
    if (last < first || last - first >= kMostSeeds - seeds.size()) throw refusal();
    for (std::uint64_t i = 0; i <= last - first; ++i) {
      if (!seeds.insert(first + i).second) throw refusal();
    }
  }
  return {seeds.begin(), seeds.end()};
}

Result make_run_per_seed(const RunOptions& options, const RoomsConfig& config, const Ranks& ranks) {
  const std::vector<std::uint64_t> seeds = parse_seeds(*options.seeds);
  std::optional<RunFolder> folder;
  if (ranks.rank() == 0) {
    folder.emplace(options.out, config.plans[0].name(), options.resume);
    if (options.resumes()) require_the_saved_settings(options, config);
    folder->save_settings(saved_settings(options), config);
  }
  const fs::path path = folder ? folder->path() : fs::path(options.out);
  try {
    for (const std::uint64_t seed : seeds) {
      RunOptions one = options;
      one.seeds.reset();
      one.room.seed = seed;
      one.out = (path / std::format("seed-{}", seed)).string();
      one.resume = one.resumes();
      make_run(one, local_config(one.room, ranks, false), ranks, one.out);
    }
  } catch (const Interrupted& stop) {
    throw Interrupted(stop.signal, folder ? path.string() : "");
  }
  if (!folder) return {.silent = true};

  const std::vector<RunSet> sets = read_run_sets(path);
  const Record values = to_record(sets[0]).set("ranks", ranks.size()).set("folder", path.string());
  folder->save_result(values);
  save_report(*folder);
  return {config, values, std::format("{}see {}\n", describe(sets), (path / kReportFile).string())};
}

}  // namespace

bool RunOptions::resumes() const { return resume && !out.empty() && has_settings(out); }

void RunOptions::take_defaults() {
  if (resumes()) {
    assign_settings(read_run_settings(out), options_of(*this));
  } else if (preset == "general") {
    if (recipe.agent.agent != AgentOptions().agent) {
      throw InputError("--preset general is a recipe for mdqn; leave out --agent");
    }
    const bool limited = recipe.training.updates || recipe.agent.train_episodes;
    recipe = general_recipe();
    if (!limited) recipe.training.minutes = 10;
    if (room.room == RoomOptions().room) room.room = "hall:16x16,obstacles:16x16,offices:16x16";
    if (generates_plans(room)) room.pool = 1000;
  } else {
    recipe = (preset ? paper_recipe : default_recipe)(recipe.agent.agent);
  }
}

Result make_runs(RunOptions& options, const Ranks& ranks) {
  const RoomsConfig config = local_config(options.room, ranks, true);
  fill_defaults(options, config, ranks);
  ranks.require_same(Record()
                         .set("version", version())
                         .set("a GPU", config.device.is_cuda())
                         .set("resume", options.resume)
                         .merge(portable(provenance(saved_settings(options), config))));
  return options.seeds ? make_run_per_seed(options, config, ranks)
                       : make_run(options, config, ranks, "training");
}

}  // namespace vacate
