// Training in one call.
#include "vacate/trainer.hpp"

namespace vacate {

Rooms training_rooms(RoomsConfig config, Slice slice) {
  config.rooms = slice.count;
  config.first_room += slice.first;
  config.autoreset = Autoreset::same_step;
  return Rooms(std::move(config));
}

Trained train(RoomsConfig config, const TrainOptions& options, const OnMetrics& on_metrics) {
  const TrainOptions sized = sized_for(options, config);
  Rooms rooms = training_rooms(std::move(config), {.count = *sized.rooms});
  const Recipe recipe{AgentOptions(), sized};
  Trainer trainer(rooms, recipe);
  const Metrics metrics = trainer.run(on_metrics);
  return {trainer.weights(), trainer.policy(), metrics};
}

double training_throughput(const RoomsConfig& config, double seconds) {
  Recipe recipe;
  recipe.training = sized_for({.rooms = config.rooms}, config);
  Rooms rooms = training_rooms(config, {.count = config.rooms});
  Trainer trainer(rooms, recipe);
  const Metrics warm = trainer.update(Trainer::kWarmUpdates);
  Metrics metrics = trainer.update(1);
  // Each round doubles the updates, so the last one starts before two thirds of the time.
  while (metrics.seconds - warm.seconds < seconds * 2 / 3) {
    metrics = trainer.update(metrics.updates - warm.updates);
  }
  return metrics.transitions_per_s;
}

}  // namespace vacate
