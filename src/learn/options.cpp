// The trainer's defaults and the range of each option.

#include <format>

#include "base/check_range.hpp"
#include "vacate/base/options.hpp"
#include "vacate/error.hpp"
#include "vacate/train/options.hpp"

namespace vacate {
namespace {

template <class T, class U>
void fill(std::optional<T>& member, const U& fallback) {
  if (!member) member = fallback;
}

/// Settles what the network sees.
void choose_inputs(TrainOptions& options) {
  const bool suited = options.credit == "person" && options.network != "paper";
  if (options.routes && !suited) {
    throw InputError("--routes needs person credit, and a network other than the paper's");
  }
  // The routes' planes have distances of their own.
  options.distances = !options.routes && options.distances.value_or(suited);
}

void fill_defaults(TrainOptions& options, Device device) {
  choose_inputs(options);
  const bool gpu = device.is_cuda();
  const bool person = options.credit == "person";
  const bool routes = options.routes;
  const bool distances = person && *options.distances;
  fill(options.network, distances ? "unet" : person ? "conv" : "mlp");
  const bool unet = options.network == "unet";
  if (options.network != "paper") {
    const bool mlp = options.network == "mlp";
    fill(options.width, (mlp ? 128 : 16) * (gpu ? 2 : 1));
    fill(options.depth, mlp ? 2 : unet || routes ? 3 : 8);
  }
  if (!options.minutes) {
    fill(options.updates, (routes || distances ? 4'000 : person ? 8'000 : 24'000) / (gpu ? 2 : 1));
  }

  if (distances) {
    fill(options.toll, 0.5);
    fill(options.gamma, 0.985);
    fill(options.final_cell_epsilon, options.cell_epsilon.value_or(0.02));
    fill(options.cell_epsilon, 0.1);
  }
  fill(options.huber, 1);
  fill(options.gamma, routes ? 0.9 : person ? 0.98 : 0.9);
  fill(options.final_cell_epsilon, options.cell_epsilon.value_or(person ? 0.1 : 0.2));
  fill(options.cell_epsilon, person ? 0.1 : 0.8);
  fill(options.target_every, person ? 5 : 20);

  fill(options.optimizer, unet ? "muon" : "adam");
  const bool adagrad = options.optimizer == "adagrad";
  fill(options.rate, adagrad ? 0.01 : options.network == "paper" ? 5e-4 : 3e-3);
  fill(options.final_rate, adagrad ? *options.rate : *options.rate / 50);
  fill(options.precision, device.has_bfloat16_cores() ? "bf16" : "fp32");
  if (gpu && options.precision == "bf16" && !device.has_bfloat16_cores()) {
    throw InputError(
        std::format("the {} has no bfloat16; use --precision fp32", device.hardware()));
  }
}

void check_ranges(const TrainOptions& options) {
  constexpr double kLongest = 1e12;
  check_range("--width", options.width, 1, 65'536);
  check_range("--depth", options.depth, 1, 1'000);
  check_range("--rooms", options.rooms, 1, kFirstEvaluationRoom);
  check_range("--updates", options.updates, 1, kLongest);
  check_range("--minutes", options.minutes, 1e-6, kLongest);
  check_range("--progress", options.progress, 0, 1e6);
  check_range("--toll", options.toll, 0, 0.95);
  check_range("--gamma", options.gamma, 0, 1);
  check_range("--epsilon", options.epsilon, 0, 1);
  check_range("--cell-epsilon", options.cell_epsilon, 0, 1);
  check_range("--final-cell-epsilon", options.final_cell_epsilon, 0, 1);
  check_range("--anneal", options.anneal, 1e-6, 1);
  check_range("--target-every", options.target_every, 1, kLongest);
  check_range("--huber", options.huber, 1e-6, 1e30);
  check_range("--rate", options.rate, 0, 1e30);
  check_range("--final-rate", options.final_rate, 0, 1e30);
  check_range("--ramp", options.ramp, 0, kLongest);
  check_range("--beta1", options.beta1, 0, 0.999'999);
  check_range("--beta2", options.beta2, 0, 0.999'999);
  if (options.network == "paper" && (options.width || options.depth)) {
    throw InputError("the paper's network has a fixed size; leave out --width and --depth");
  }
}

/// A C++ caller's strings have not been through the command line's check.
void check_choices(TrainOptions& options) {
  for (const Option& option : options_of(options)) {
    const Value value = option.value();
    if (const auto* word = std::get_if<std::string>(&value.held())) option.assign({word, 1});
  }
}

}  // namespace

TrainOptions with_defaults(TrainOptions options, Device device) {
  check_choices(options);
  check_ranges(options);
  fill_defaults(options, device);
  return options;
}

void refuse_unused(const TrainOptions& options, const RoomsConfig& config) {
  const auto refuse = [](bool unused, std::string_view name, std::string_view needs) {
    if (unused) throw InputError(std::format("--{} has no effect without {}", name, needs));
  };
  const bool person = options.credit == "person";
  refuse(person && config.rewards.blocked != Rewards{}.blocked, "reward-blocked",
         "--credit shared, since person credit rewards people and not selections");
  refuse(!person && options.huber != 1, "huber", "--credit person");
  refuse(options.toll && !(person && options.distances == true), "toll",
         "person credit and --distances");
  refuse(!options.routes && options.progress != TrainOptions{}.progress, "progress", "--routes");
}

}  // namespace vacate
