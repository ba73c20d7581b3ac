// The built-in networks as lists of layers, so that their size is known before they are allocated.
#pragma once

#include <cstdint>
#include <vector>

#include "evaluate/routes/routes.hpp"
#include "learn/kernels/person_credit.hpp"
#include "vacate/rooms.hpp"
#include "vacate/train/options.hpp"

namespace vacate::learn {

struct Layer {
  std::int64_t inputs = 0;
  std::int64_t outputs = 0;
  std::int64_t kernel = 1;  ///< the side of a convolution's window
  bool residual = false;    ///< its input is added before the ReLU
  int level = 0;            ///< how often a U-Net has halved the grid by then
};

/// Convolutions, then dense layers. A ReLU follows every layer but the last, and but a U-Net's
/// convolutions of one cell, which carry one level to the next.
struct Architecture {
  std::vector<Layer> convolutions;
  bool per_cell = false;  ///< the dense layers see one cell's channels; otherwise the whole room
  std::vector<Layer> dense;
};

/// Its few weights serve every cell, in a room of any size.
inline bool is_convolutional(const TrainOptions& options) {
  return options.network == "unet" || options.network == "conv";
}

/// Outputs per cell: value, stay and gain, or the paper's Q.
inline std::int64_t outputs_of(const TrainOptions& options) {
  return options.credit == "person" ? person_output::count : 1;
}

/// Planes of the network's inputs. `options` has its defaults.
inline std::int64_t planes_of(const Rooms& rooms, const TrainOptions& options) {
  return options.routes ? route_plane::count : rooms.planes(*options.distances);
}

/// `options` has its defaults. A network that is too large for the room, or that the device could
/// not run on one room, is an InputError.
Architecture architecture_for(const Rooms& rooms, const TrainOptions& options,
                              std::int64_t outputs);

}  // namespace vacate::learn
