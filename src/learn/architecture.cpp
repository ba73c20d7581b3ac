#include "learn/architecture.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>

#include "rules/batch.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace learn {
namespace {

/// 1 GiB in float32, and five times that with the target network, gradient and optimiser.
constexpr std::int64_t kMostParameters = std::int64_t{1} << 28;
constexpr double kGiB = 1 << 30;

/// In the order of use. Each level has a residual block on the way down and one on the way up, and
/// those below the top have twice its width.
std::vector<Layer> unet_layers(std::int64_t planes, std::int64_t top, int levels) {
  const auto width = [&](int level) { return level == 0 ? top : 2 * top; };
  const auto block = [&](int level) { return Layer{width(level), width(level), 3, true, level}; };
  std::vector<Layer> layers{{planes, top, 3}};
  for (int level = 0; level < levels; ++level) {
    if (level == 1) layers.push_back({top, width(level), 1, false, level});
    layers.push_back(block(level));
  }
  for (int level = levels - 1; level > 0; --level) {
    layers.push_back(block(level));
    layers.push_back({width(level), width(level - 1), 1, false, level});
  }
  layers.insert(layers.end(), 2, block(0));
  return layers;
}

Architecture layers_of(const TrainOptions& options, std::int64_t planes, std::int64_t cells,
                       std::int64_t outputs) {
  if (options.network == "paper") {
    return {
        .convolutions = {{planes, 280, 5}, {280, 144, 3}, {144, 64, 3}, {64, 64, 3}, {64, 32, 3}},
        .dense = {{32 * cells, outputs * cells}}};
  }
  const std::int64_t width = *options.width;
  const auto hidden = [&](std::int64_t inputs, std::int64_t kernel) {
    std::vector<Layer> layers(*options.depth, {width, width, kernel, true});
    layers.front() = {inputs, width, kernel};
    return layers;
  };
  if (options.network == "unet") {
    return {unet_layers(planes, width, *options.depth), true, {{width, outputs}}};
  }
  if (options.network == "conv") {
    return {.convolutions = hidden(planes, 3), .per_cell = true, .dense = {{width, outputs}}};
  }
  Architecture mlp{.dense = hidden(planes * cells, 1)};
  mlp.dense.push_back({width, outputs * cells});
  return mlp;
}

/// Counted in doubles, since a refused network may not fit 64 bits.
struct Size {
  double parameters = 0;
  double activations = 0;  ///< per room, over all layers
  double widest = 0;       ///< per room, in the largest layer
};

Size size_of(const Architecture& architecture, std::int64_t cells) {
  Size size;
  const auto add = [&](const std::vector<Layer>& layers, std::int64_t places) {
    for (const Layer& layer : layers) {
      const auto outputs = static_cast<double>(layer.outputs);
      size.parameters +=
          outputs * static_cast<double>(layer.inputs * layer.kernel * layer.kernel + 1);
      const double values = outputs * std::ceil(std::ldexp(places, -2 * layer.level));
      size.activations += values;
      size.widest = std::max(size.widest, values);
    }
  };
  add(architecture.convolutions, cells);
  add(architecture.dense, architecture.per_cell ? cells : 1);
  return size;
}

/// Rooms per update that keep the device busy. On a CPU, more updates beat larger ones.
std::int64_t busy_batch(const TrainOptions& options, Device device, std::int64_t cells) {
  const std::int64_t light = options.network == "mlp" ? 8 : 1;
  if (options.network == "unet" && !device.is_cuda()) {
    return std::clamp<std::int64_t>((1 << 13) / cells, 1, 32);
  }
  const std::int64_t rooms =
      device.is_cuda() ? (light << 18) / cells : std::min(32 * light, (light << 14) / cells);
  return std::max<std::int64_t>(rooms, 1);
}

/// `with_defaults`, and those that depend on the rooms.
TrainOptions suited_to(const Rooms& room, TrainOptions options) {
  const TrainOptions usual = with_defaults(options, room.device());
  const bool fire = room.view().fire;
  const bool alone = room.config().plans.size() == 1;
  const bool tiny = alone && !fire && room.cells() < 100;
  if (usual.network == "unet" && !options.depth) {
    // Enough to see across the room.
    const auto side = static_cast<unsigned>(std::max(room.rows(), room.cols()));
    options.depth = tiny && side <= 8 ? 2 : std::clamp(std::bit_width(side - 1), 3, 5);
  }
  if (usual.credit == "person" && *usual.distances) {
    // A small chance of a large loss has to count.
    if (fire && !options.huber) options.huber = 10;
    // A toll leaves less reason to hurry, and only in a small room is the rest enough to learn
    // from.
    if (alone && room.cells() < 256 && !options.toll) options.toll = tiny ? 0.85 : 0.75;
    if (tiny && !options.cell_epsilon) {
      options.cell_epsilon = 0.4;
      options.final_cell_epsilon = options.final_cell_epsilon.value_or(0.2);
    }
  }
  return with_defaults(options, room.device());
}

}  // namespace

Architecture architecture_for(const Rooms& rooms, const TrainOptions& options,
                              std::int64_t outputs) {
  Architecture architecture = layers_of(options, planes_of(rooms, options), rooms.cells(), outputs);
  const Size size = size_of(architecture, rooms.cells());
  if (size.parameters > kMostParameters) {
    throw InputError(std::format(
        "--network {} would have {:.0f} million parameters in a {}x{} room, and the limit is {} "
        "million; use {}",
        *options.network, size.parameters / 1e6, rooms.rows(), rooms.cols(),
        kMostParameters / 1000000,
        architecture.per_cell ? "a smaller --width or --depth"
                              : "--network unet, whose size does not grow with the room"));
  }
  // A layer's input, its output and a workspace, in float32.
  const double bytes = 4 * (size.parameters + 3 * size.widest);
  const auto free = static_cast<double>(rooms.device().free_memory());
  if (bytes > free) {
    throw InputError(std::format(
        "--network {} needs about {:.1f} GiB for one {}x{} room, and {} has {:.1f} GiB free; use a "
        "smaller room or a narrower network",
        *options.network, bytes / kGiB, rooms.rows(), rooms.cols(), rooms.device().name(),
        free / kGiB));
  }
  return architecture;
}

}  // namespace learn

TrainOptions sized_for(const TrainOptions& options, const RoomsConfig& config) {
  using learn::kGiB;
  RoomsConfig one = config;
  one.rooms = 1;
  const Rooms room(one);
  TrainOptions sized = learn::suited_to(room, options);
  const learn::Size size =
      learn::size_of(learn::architecture_for(room, sized, learn::outputs_of(sized)), room.cells());

  // Every layer's output is kept for the gradient, beside the passes without one; the transition
  // and the loss take a few dozen values per cell.
  const double element = sized.precision == "bf16" ? 2 : 4;
  const double per_room =
      element * (size.activations + 6 * size.widest) + 256.0 * static_cast<double>(room.cells());
  const double fixed = 24 * size.parameters;
  const auto free = static_cast<double>(config.device.free_memory());
  const auto fit = static_cast<std::int64_t>(std::floor((free - fixed) / per_room));

  if (!sized.rooms) {
    sized.rooms =
        std::clamp<std::int64_t>(fit / 2, 1, learn::busy_batch(sized, config.device, room.cells()));
  }
  if (*sized.rooms > fit) {
    throw InputError(std::format(
        "training --network {} on {} of these {}x{} rooms needs about {:.1f} GiB, and {} has "
        "{:.1f} "
        "GiB free; {}",
        *sized.network, *sized.rooms, room.rows(), room.cols(),
        (fixed + per_room * static_cast<double>(*sized.rooms)) / kGiB, config.device.name(),
        free / kGiB,
        fit > 0 ? std::format("use --rooms {} or fewer", fit)
                : "train --network unet on a smaller room, and evaluate it on this one"));
  }
  return sized;
}

}  // namespace vacate
