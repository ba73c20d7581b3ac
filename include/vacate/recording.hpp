// One episode, kept as sketches. The memory that it takes does not grow with its length.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <vector>

#include "vacate/base/progress.hpp"
#include "vacate/draw.hpp"
#include "vacate/policy.hpp"

namespace vacate {

/// The first words of a file of trajectories.
inline constexpr std::string_view kTrajectoriesMark = "# vacate trajectories";

struct RecordOptions {
  int frames = 200;  ///< at most so many, evenly spaced, the first and the last among them
  Extent extent;
  bool waiting = true;  ///< whether to fill `waited` and `heat_map`
  /// If set, gets everyone's position at every step, as text that PedPy loads. A stream that fails
  /// ends the episode early.
  std::ostream* trajectories = nullptr;
};

struct Recording {
  std::vector<Sketch> frames;
  std::vector<std::int64_t> frame_steps;  ///< the steps taken before each frame
  std::vector<std::uint32_t>
      waited;  ///< [C] the steps in which someone who had set off stood still
  Sketch heat_map;
  std::int64_t people = 0;  ///< at the start
  bool cleared = false;     ///< everyone left alive
  bool emptied = false;     ///< otherwise it was cut at the step limit
  std::int64_t steps = 0;
  std::int64_t evacuated = 0;
  std::int64_t casualties = 0;
};

/// Runs the first episode of room number `config.first_room` to its end.
Recording record_episode(RoomsConfig config, const Policy& policy,
                         const RecordOptions& options = {}, const OnProgress& on_progress = {});

}  // namespace vacate
