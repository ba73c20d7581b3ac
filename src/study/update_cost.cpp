// What an update costs, beside its network's passes alone.

#include <algorithm>
#include <chrono>
#include <cmath>
#include <format>

#include "base/check_range.hpp"
#include "learn/architecture.hpp"
#include "learn/arithmetic.hpp"
#include "learn/optimizer.hpp"
#include "learn/pieces.hpp"
#include "learn/repeater.hpp"
#include "vacate/study/benchmark.hpp"
#include "vacate/torch/rooms.hpp"
#include "vacate/torch/trainer.hpp"

namespace vacate {
namespace {

/// Runs something in bursts, and keeps the median time of one call.
class Stopwatch {
 public:
  explicit Stopwatch(std::function<void(std::int64_t)> repeat) : repeat_(std::move(repeat)) {
    repeat_(Trainer::kWarmUpdates);
  }

  /// Returns the burst's seconds. The next is sized to take about a tenth of a second.
  double burst() {
    const auto start = std::chrono::steady_clock::now();
    repeat_(calls_);
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
    samples_.push_back(taken.count() / static_cast<double>(calls_));
    calls_ = static_cast<std::int64_t>(std::ceil(0.1 / samples_.back()));
    return taken.count();
  }

  double median() {
    std::ranges::sort(samples_);
    return samples_[(samples_.size() - 1) / 2];
  }

 private:
  std::function<void(std::int64_t)> repeat_;
  std::int64_t calls_ = 1;
  std::vector<double> samples_;
};

}  // namespace

UpdateCost update_cost(const RoomsConfig& config, const TrainOptions& options, double seconds) {
  check_range("--seconds", seconds, 1e-6, 1e6);
  const TrainOptions sized = sized_for(options, config);
  Rooms rooms = training_rooms(config, {.count = *sized.rooms});
  Trainer trainer(rooms, Recipe{AgentOptions(), sized});

  const auto arithmetic = learn::Arithmetic::for_training(sized.precision == "bf16");

  // A network like the trainer's, with its weights laid out the same way.
  const at::Device device = torch_device(rooms.device());
  const Credit credit = make_credit(rooms, sized);
  const Network network = make_network(rooms, sized);
  const learn::FlatParameters parameters(network.module(), device, true);
  const at::Tensor observation =
      empty_observation(rooms, sized.precision == "bf16" ? at::kBFloat16 : at::kFloat,
                        at::MemoryFormat::ChannelsLast, credit.distances);
  observe(rooms, observation);
  const at::Tensor inputs = credit.inputs(observation, {});
  const at::Tensor slope = at::ones_like(network(inputs, credit.outputs));

  learn::InPieces passes(network, credit.outputs, learn::is_convolutional(sized));
  learn::Repeater learning(device, sized.graph, [&](bool /*last*/) {
    passes.forward(inputs, true).backward(slope);
    passes.backward();
  });
  learn::Repeater bootstrap(device, sized.graph, [&](bool /*last*/) {
    // The paper's target asks the online network too.
    if (sized.credit == "shared") passes.forward(inputs, false);
    passes.forward(inputs, false);
  });

  const auto alone = [&](learn::Repeater& passes, std::int64_t calls) {
    passes.repeat(calls);
    rooms.device().synchronize(current_stream(rooms.device()));
  };

  // In turns, so that a change in the machine's load falls on all three.
  std::array watches{Stopwatch([&](std::int64_t calls) { trainer.update(calls); }),
                     Stopwatch([&](std::int64_t calls) { alone(learning, calls); }),
                     Stopwatch([&](std::int64_t calls) { alone(bootstrap, calls); })};
  for (double spent = 0; spent < seconds;) {
    for (Stopwatch& watch : watches) spent += watch.burst();
  }
  return {rooms.size(), watches[0].median(), watches[1].median(), watches[2].median()};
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
