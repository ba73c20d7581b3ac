#include <ATen/CPUGeneratorImpl.h>

#include <format>

#include "run/history.hpp"
#include "vacate/error.hpp"
#include "vacate/run_folder.hpp"
#include "vacate/torch/agent.hpp"

namespace vacate {

namespace {

/// In another room, only what is not about the run's plan still holds.
void take_rooms_of(const std::filesystem::path& folder, RoomOptions& room, bool has_room) {
  RoomOptions own;
  assign_settings(read_run_settings(folder), options_of(own));
  own.plan_seed = own.plan_seed.value_or(own.seed);
  std::error_code unknown;
  const bool same_plan = !has_room || room.room == own.room ||
                         std::filesystem::equivalent(room.room, own.room, unknown);
  const Record settings = settings_of(own);
  Record taken;
  for (const auto& [name, value] : settings.entries()) {
    const bool of_the_rules = name == "neighbours" || name == "ignitions" ||
                              name.ends_with("-spread") || name.starts_with("reward-");
    const bool of_the_call =
        std::ranges::contains(Choices{"seed", "device", "threads", "simd"}, name);
    if (of_the_rules || (same_plan && !of_the_call)) taken.set(name, value);
  }
  assign_settings(taken, options_of(room));
}

}  // namespace

Policy load_policy(const std::filesystem::path& folder, const RoomsConfig& config) {
  const SavedRun run = read_run(folder);
  const Rooms room = training_rooms(config, {.count = 1});
  const AgentKind& kind = find_agent(run.recipe.agent.agent);
  TrainOptions options = run.recipe.training;
  options.precision = "fp32";  // as evaluation is, so that any GPU will do
  try {
    // Its first weights are drawn from LibTorch's generator, which is the caller's.
    at::Generator generator = at::detail::getDefaultCPUGenerator();
    const at::Tensor before = generator.get_state();
    const Network network = make_network(room, options, kind.outputs(room, options));
    generator.set_state(before);
    network.load(run.weights);
    network.module().to(torch_device(config.device));
    Policy policy = kind.greedy(network, room, options);
    policy.name = folder.string();
    return policy;
  } catch (const InputError& error) {
    if (!has_settings(folder)) {
      if (config.neighbours == 4) throw;
      throw InputError(
          "the general policy knows 4 neighbours; for 8, train one with "
          "'vacate train --preset general --neighbours 8'");
    }
    throw InputError(std::format(
        "the network in {} does not fit these rooms ({}); leave out the room options, for those "
        "that it was trained on. Only unet and conv fit other sizes. With distances --neighbours "
        "must stay as it was, and on the bare observation fire must stay on or off",
        folder.string(), error.what()));
  }
}

PolicyMaker saved_policy(const std::filesystem::path& folder) {
  return {[folder](const RoomsConfig& config) { return load_policy(folder, config); },
          [folder](RoomOptions& room, bool has_room) {
            if (has_settings(folder)) take_rooms_of(folder, room, has_room);
          }};
}

}  // namespace vacate
