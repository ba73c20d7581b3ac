// Training runs as `vacate train` makes them: each in a folder, with checkpoints, an evaluation and
// a report. Link vacate::torch; this header needs no LibTorch.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vacate/evaluate.hpp"
#include "vacate/room_options.hpp"
#include "vacate/train/options.hpp"
#include "vacate/train/ranks.hpp"

namespace vacate {

struct RunOptions {
  std::string out;
  bool resume = false;
  std::optional<std::string> seeds;
  std::optional<std::string> preset;
  Recipe recipe;
  RoomOptions room;
  std::optional<std::int64_t> episodes;
  EvalOptions evaluation;
  double checkpoint_seconds = 30;
  double rank_timeout = 45;

  static void fields(auto& self, auto&& field) {
    field("out", self.out, "The run's folder, which must be new; by default runs/PLAN-N",
          Use::output());
    field("resume", self.resume, "Go on with the run in --out, or start it if there is none",
          Use::output());
    field("seeds", self.seeds, "Train once for each seed of a list such as 0-19 or 1,4,7");
    field("preset", self.preset,
          "Start from the paper's settings for the agent, or from a recipe for unseen plans",
          Choices{"paper", "general"});
    AgentOptions::fields(self.recipe.agent, field);
    TrainOptions::fields(self.recipe.training, field);
    RoomOptions::fields(self.room, field);
    field("episodes", self.episodes,
          "Starts to evaluate: by default 1000, or fewer in large rooms");
    EvalOptions::fields(self.evaluation, [&](std::string_view name, auto&&... rest) {
      if (name != "episodes") field(name, rest...);
    });
    field("checkpoint-seconds", self.checkpoint_seconds, "Seconds of training between checkpoints");
    field("rank-timeout", self.rank_timeout, "Under torchrun, seconds to wait for another rank");
  }

  /// Whether `out` holds a run that is to go on.
  [[nodiscard]] bool resumes() const;
  /// Takes the settings of that run, or else those of the preset or the agent. Change others after.
  void take_defaults();
};

/// Makes the run, or one per seed, and leaves `options` with their defaults filled in. Ctrl-C,
/// SIGTERM or SIGHUP saves a checkpoint and throws `Interrupted`.
Result make_runs(RunOptions& options, const Ranks& ranks = {});

}  // namespace vacate
