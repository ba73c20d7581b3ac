// Which agent learns, and the paper's settings for it. Link vacate::torch; this header needs no
// LibTorch.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "vacate/train_options.hpp"

namespace vacate {

struct AgentOptions {
  std::string agent = "mdqn";
  std::optional<std::int64_t> replay;
  std::optional<std::int64_t> batch;
  std::optional<std::int64_t> train_episodes;

  static void fields(auto& self, auto&& field) {
    field("agent", self.agent,
          "mdqn selects p cells a step and dqn one; with iql each person picks a direction",
          Choices{"mdqn", "dqn", "iql"});
    field("replay", self.replay, "Transitions that dqn remembers of each room");
    field("batch", self.batch, "Transitions that dqn replays from each room for an update");
    field("train-episodes", self.train_episodes, "Stop once so many episodes have ended");
  }
};

/// An agent and how it learns.
struct Recipe {
  AgentOptions agent;
  TrainOptions training;
};

/// The options from which that agent starts.
Recipe default_recipe(const std::string& agent);
/// The paper's settings for `mdqn` or `dqn`.
Recipe paper_recipe(const std::string& agent);

/// `recipe` with its defaults filled in and checked, as `sized_for` does for `TrainOptions`.
Recipe sized_recipe(Recipe recipe, const RoomsConfig& config);

}  // namespace vacate
