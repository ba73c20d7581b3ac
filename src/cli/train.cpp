#include "vacate/train.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "frame/command.hpp"
#include "vacate/evaluate.hpp"
#include "vacate/run_folder.hpp"

namespace vacate::cli {
namespace {

Trained train_into(const RunFolder& folder, const RoomsConfig& config,
                   const TrainOptions& options) {
  ProgressBar bar("training");
  std::string steps;
  Trained trained = train(config, options, [&](const Metrics& metrics) {
    folder.add(metrics);
    if (const Statistics& ended = metrics.episodes; ended.episodes > 0) {
      steps = fmt::format("{:.1f} steps, ",
                          static_cast<double>(ended.steps) / static_cast<double>(ended.episodes));
    }
    bar.update(metrics.progress, fmt::format("{}loss {:.3g}", steps, metrics.loss));
  });
  folder.save_weights(trained.weights);
  return trained;
}

/// As many as take a minute or two even if every one runs to the step limit.
std::int64_t affordable_episodes(const RoomsConfig& config) {
  const Rooms room(evaluation_config(config, 0, 1));
  const std::int64_t cell_steps = std::int64_t{1} << (config.device.is_cuda() ? 35 : 29);
  return std::clamp<std::int64_t>(cell_steps / room.cells() / room.max_steps(), 1,
                                  EvalOptions().episodes);
}

Evaluation evaluate_with_bar(const std::string& label, const RoomsConfig& config,
                             const Policy& policy, const EvalOptions& options) {
  ProgressBar bar(label);
  return evaluate(config, policy, options, [&](double done) { bar.update(done); });
}

std::string comparison(const Evaluation& trained, const Evaluation& nearest) {
  std::string text =
      fmt::format("{:<10}{:>10}{:>10}{:>12}\n", "", "steps", "cleared", "casualties");
  for (const auto& [name, each] :
       {std::pair{"trained", &trained}, std::pair{"nearest", &nearest}}) {
    text += fmt::format("{:<10}{:>10.2f}{:>9.1f}%{:>12.2f}\n", name, each->steps.mean,
                        100 * each->cleared.mean, each->casualties.mean);
  }
  if (trained.bound) text += fmt::format("{:<10}{:>10.2f}\n", "bound", trained.bound->mean);
  return text;
}

struct Train {
  static constexpr std::string_view kName = "train";
  static constexpr std::string_view kSummary = "Train a Q-network, then evaluate it";
  std::string out;
  TrainOptions training;
  RoomOptions room;
  std::optional<std::int64_t> episodes;
  EvalOptions evaluation;

  static void fields(auto& self, auto&& field) {
    field("out", self.out, "The run's folder, which must be new; by default runs/PLAN-N");
    TrainOptions::fields(self.training, field);
    RoomOptions::fields(self.room, field);
    field("episodes", self.episodes,
          "Starts to evaluate: by default 1000, or fewer in large rooms");
    EvalOptions::fields(self.evaluation, [&](std::string_view name, auto&&... rest) {
      if (name != "episodes") field(name, rest...);
    });
  }

  [[nodiscard]] Result run() const {
    const RoomsConfig config = announced_config(room);
    RunFolder folder(out, config);
    const TrainOptions options = sized_for(training, config);
    EvalOptions trial = evaluation;
    trial.episodes = episodes ? *episodes : affordable_episodes(config);
    // Before training, so that a bad evaluation option costs no time and leaves no folder.
    EvalOptions without_bound = trial;
    without_bound.bound = "none";
    const Evaluation nearest =
        evaluate_with_bar("nearest", config, nearest_policy(), without_bound);

    folder.start(settings_of(options).merge(settings_of(room)).merge(settings_of(trial)));
    const Trained trained = train_into(folder, config, options);
    const Evaluation result = evaluate_with_bar("evaluating", config, trained.policy, trial);

    const Metrics& metrics = trained.metrics;
    const Record values = to_record(result)
                              .set("nearest", to_record(nearest))
                              .set("updates", metrics.updates)
                              .set("rooms", options.rooms)
                              .set("transitions", metrics.transitions)
                              .set("seconds", metrics.seconds)
                              .set("transitions_per_s", metrics.transitions_per_s)
                              .set("ranks", 1)
                              .set("folder", folder.path().string());
    folder.save_result(values);
    return {config, values,
            fmt::format(
                "{} updates of {} rooms in {:.1f} s, {:.0f} transitions/s; saved in {}\n\n{}\n{}",
                metrics.updates, *options.rooms, metrics.seconds, metrics.transitions_per_s,
                folder.path().string(), describe(result), comparison(result, nearest))};
  }
};

const Registration<Train> kTrain;

}  // namespace
}  // namespace vacate::cli
