#include "vacate/agent_options.hpp"

#include <algorithm>
#include <format>

#include "vacate/error.hpp"
#include "vacate/rooms.hpp"

namespace vacate {
namespace {

void require(std::string_view name, const std::optional<std::int64_t>& value, std::int64_t most) {
  if (value && (*value < 1 || *value > most)) {
    throw InputError(std::format("--{} takes 1 to {}, not {}", name, most, *value));
  }
}

void check(const Recipe& recipe) {
  const AgentOptions& options = recipe.agent;
  require("replay", options.replay, 1 << 24);  // a float32 draw must reach every place
  require("batch", options.batch, 1 << 20);
  require("train-episodes", options.train_episodes, 1'000'000'000'000);
  if (options.agent != "mdqn" && options.agent != "dqn" && options.agent != "iql") {
    throw InputError(std::format("--agent takes one of mdqn, dqn, iql, not '{}'", options.agent));
  }
  if (options.agent != "dqn" && (options.replay || options.batch)) {
    throw InputError("only --agent dqn has a replay memory; leave out --replay and --batch");
  }
  if (options.agent != "mdqn" &&
      recipe.training.credit != default_recipe(options.agent).training.credit) {
    throw InputError(
        std::format("--agent {} has its own target; leave out --credit", options.agent));
  }
}

void size_replay(Recipe& recipe, const RoomsConfig& config) {
  AgentOptions& options = recipe.agent;
  const std::int64_t rooms = *recipe.training.rooms;
  options.replay = options.replay.value_or(500);
  options.batch = options.batch.value_or(4);

  TrainOptions replayed = recipe.training;
  replayed.rooms = std::min<std::int64_t>(rooms * *options.batch, kFirstEvaluationRoom);
  try {
    sized_for(replayed, config);
  } catch (const InputError&) {
    throw InputError(std::format(
        "replaying {} transitions from each of {} rooms does not fit {}; lower --batch or --rooms",
        *options.batch, rooms, config.device.name()));
  }

  RoomsConfig one = config;
  one.rooms = 1;
  // Two states, a cell, a reward and a flag; a checkpoint makes three more copies for a moment.
  const auto transition = 2 * Rooms(one).observation_bytes(Format::packed) + 13;
  const double bytes =
      4 * static_cast<double>(transition) * static_cast<double>(rooms * *options.replay);
  const auto free =
      static_cast<double>(std::min(config.device.free_memory(), Device().free_memory()));
  if (bytes > free) {
    constexpr double kGiB = 1 << 30;
    throw InputError(std::format(
        "a replay of {} transitions for each of {} rooms needs about {:.1f} GiB, and {:.1f} GiB "
        "are free; lower --replay or --rooms",
        *options.replay, rooms, bytes / kGiB, free / kGiB));
  }
}

}  // namespace

Recipe default_recipe(const std::string& agent) {
  Recipe recipe{.agent = {.agent = agent}};
  TrainOptions& training = recipe.training;
  if (agent == "dqn") {
    training.credit = "shared";
    training.epsilon = 0.1;
    training.cell_epsilon = 0;
  }
  return recipe;
}

Recipe paper_recipe(const std::string& agent) {
  if (agent == "iql") throw InputError("the paper has no iql; use --agent mdqn or dqn");
  Recipe recipe{.agent = {.agent = agent, .train_episodes = 1300}};
  if (agent == "dqn") {
    recipe.agent.replay = 500;
    recipe.agent.batch = 100;
  }
  TrainOptions& training = recipe.training;
  training.credit = "shared";
  training.network = "paper";
  training.rooms = 1;
  training.gamma = 0.9;
  training.epsilon = 0.1;
  training.cell_epsilon = 0;
  training.target_every = 40;
  training.optimizer = "adagrad";
  training.rate = 0.01;
  training.ramp = 0;
  training.precision = "fp32";
  return recipe;
}

Recipe sized_recipe(Recipe recipe, const RoomsConfig& config) {
  check(recipe);
  if (recipe.agent.agent != "mdqn") recipe.training.routes = false;
  const bool ends_by_episodes = recipe.agent.train_episodes && !recipe.training.updates;
  recipe.training = sized_for(recipe.training, config);
  if (ends_by_episodes) recipe.training.updates.reset();
  if (recipe.agent.agent == "dqn") size_replay(recipe, config);
  return recipe;
}

}  // namespace vacate
