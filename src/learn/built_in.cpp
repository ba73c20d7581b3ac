// Training and loading the built-in networks, for callers that include no LibTorch.
#include <ATen/Parallel.h>
#include <fmt/core.h>

#include "vacate/error.hpp"
#include "vacate/run_folder.hpp"
#include "vacate/torch/rooms.hpp"
#include "vacate/torch/trainer.hpp"

namespace vacate {
namespace {

Rooms batch_of(RoomsConfig config, std::int64_t rooms) {
  config.rooms = rooms;
  config.autoreset = Autoreset::same_step;
  return Rooms(std::move(config));
}

Trainer trainer_for(Rooms& rooms, const TrainOptions& options) {
  return {rooms, options, [&] { return make_network(rooms, options); },
          make_credit(rooms, options)};
}

}  // namespace

Trained train(RoomsConfig config, const TrainOptions& options, const OnMetrics& on_metrics) {
  const TrainOptions sized = sized_for(options, config);
  Rooms rooms = batch_of(std::move(config), *sized.rooms);
  Trainer trainer = trainer_for(rooms, sized);
  const Metrics metrics = trainer.run(on_metrics);
  return {trainer.network().weights(), trainer.policy(), metrics};
}

double training_throughput(const RoomsConfig& config, double seconds) {
  const TrainOptions options = sized_for({.rooms = config.rooms}, config);
  Rooms rooms = batch_of(config, config.rooms);
  Trainer trainer = trainer_for(rooms, options);
  const Metrics warm = trainer.update(Trainer::kWarmUpdates);
  Metrics metrics = trainer.update(1);
  // Each round doubles the updates, so the last one starts before two thirds of the time.
  while (metrics.seconds - warm.seconds < seconds * 2 / 3) {
    metrics = trainer.update(metrics.updates - warm.updates);
  }
  return metrics.transitions_per_s;
}

Policy load_policy(const std::filesystem::path& folder, const RoomsConfig& config) {
  const SavedRun run = read_run(folder);
  const Rooms room = batch_of(config, 1);
  if (config.threads > 0) at::set_num_threads(config.threads);
  try {
    const Network network = make_network(room, run.options);
    network.load(run.weights);
    network.module().to(torch_device(config.device));
    return greedy_policy(network, make_credit(room, run.options));
  } catch (const InputError& error) {
    throw InputError(fmt::format(
        "the network in {} does not fit these rooms ({}); add --config {} for the rooms that it "
        "was "
        "trained on. Only --network conv fits other sizes, and fire must stay on or off",
        folder.string(), error.what(), (folder / "settings.json").string()));
  }
}

}  // namespace vacate
