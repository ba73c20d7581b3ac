// The agents by name, and their recipes.
#include <algorithm>
#include <deque>
#include <format>
#include <ranges>

#include "base/check_range.hpp"
#include "vacate/torch/agent.hpp"

namespace vacate {
namespace learn {

// Each is in a file of its name.
AgentKind mdqn();
AgentKind dqn();
AgentKind iql();

}  // namespace learn
namespace {

std::deque<AgentKind>& agents() {
  static std::deque<AgentKind> table{learn::mdqn(), learn::dqn(), learn::iql()};
  return table;
}

}  // namespace

void add_agent(AgentKind kind) {
  if (std::ranges::contains(agents(), kind.name, &AgentKind::name)) {
    throw InputError(std::format("there is an agent {} already; choose another name", kind.name));
  }
  agents().push_back(std::move(kind));
}

const AgentKind& find_agent(std::string_view name) {
  const auto kind = std::ranges::find(agents(), name, &AgentKind::name);
  if (kind != agents().end()) return *kind;
  throw InputError(
      std::format("--agent takes one of {}, not '{}'", joined(agent_names(), ", "), name));
}

Choices agent_names() {
  return agents() | std::views::transform(&AgentKind::name) | std::ranges::to<Choices>();
}

std::string agent_help() {
  const auto told = [](const AgentKind& kind) { return kind.name + ' ' + kind.summary; };
  return joined(agents() | std::views::transform(told), "; ");
}

Recipe default_recipe(const std::string& agent) { return {{agent}, find_agent(agent).defaults}; }

Recipe general_recipe() {
  Recipe recipe = default_recipe("mdqn");
  recipe.training = {.network = "unet",
                     .width = 16,
                     .depth = 4,
                     .cell_epsilon = 0.02,
                     .final_cell_epsilon = 0.01,
                     .huber = 3};
  return recipe;
}

Recipe paper_recipe(const std::string& agent) {
  std::optional<Recipe> recipe = find_agent(agent).paper;
  if (!recipe) throw InputError(std::format("the paper has no {}; leave out --preset", agent));
  recipe->agent.agent = agent;
  return *recipe;
}

Recipe sized_recipe(Recipe recipe, const RoomsConfig& config) {
  const AgentOptions& options = recipe.agent;
  const AgentKind& kind = find_agent(options.agent);
  check_range("--train-episodes", options.train_episodes, 1, 1e12);
  if (!kind.takes_replay && (options.replay || options.batch)) {
    throw InputError(
        std::format("--agent {} has no replay memory; leave out --replay and --batch", kind.name));
  }
  if (!kind.takes_credit && recipe.training.credit != kind.defaults.credit) {
    throw InputError(std::format("--agent {} has its own target; leave out --credit", kind.name));
  }
  if (!kind.takes_credit) {
    if (recipe.training.routes || recipe.training.distances == true) {
      throw InputError(std::format(
          "--agent {} sees the bare observation; leave out --routes and --distances", kind.name));
    }
    recipe.training.distances = false;
  }
  const bool ends_by_episodes = options.train_episodes && !recipe.training.updates;
  recipe.training = sized_for(recipe.training, config);
  if (ends_by_episodes) recipe.training.updates.reset();
  if (kind.size) kind.size(recipe, config);
  return recipe;
}

}  // namespace vacate
