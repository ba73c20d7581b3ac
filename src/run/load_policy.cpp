#include <ATen/Parallel.h>

#include <format>

#include "run/history.hpp"
#include "vacate/error.hpp"
#include "vacate/run_folder.hpp"
#include "vacate/torch/agent.hpp"

namespace vacate {

Policy load_policy(const std::filesystem::path& folder, const RoomsConfig& config) {
  const SavedRun run = read_run(folder);
  const Rooms room = training_rooms(config, {.count = 1});
  at::set_num_threads(room.config().threads);
  const AgentKind& kind = find_agent(run.recipe.agent.agent);
  TrainOptions options = run.recipe.training;
  options.precision = "fp32";  // as evaluation is, so that any GPU will do
  try {
    const Network network = make_network(room, options, kind.outputs(room, options));
    network.load(run.weights);
    network.module().to(torch_device(config.device));
    return kind.greedy(network, room, options);
  } catch (const InputError& error) {
    if (!has_settings(folder)) {
      if (config.neighbours == 4) throw;
      throw InputError(
          "the general policy knows 4 neighbours; for 8, train one with "
          "'vacate train --preset general --neighbours 8'");
    }
    throw InputError(std::format(
        "the network in {} does not fit these rooms ({}); add --config {} for the rooms that it "
        "was trained on. Only unet and conv fit other sizes. With distances --neighbours must stay "
        "as it was, and on the bare observation fire must stay on or off",
        folder.string(), error.what(), (folder / kSettingsFile).string()));
  }
}

PolicyMaker saved_policy(const std::filesystem::path& folder) {
  return {[folder](const RoomsConfig& config) { return load_policy(folder, config); }};
}

}  // namespace vacate
