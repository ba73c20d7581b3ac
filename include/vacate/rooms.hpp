// A batch of rooms that step together.
//
// Every span here points into the batch's device and belongs to the caller. Shapes use N rooms,
// C = rows * cols cells and K = ceil(C / 64) words. A packed plane holds cell i of a room in bit
// i % 64 of its word i / 64; the bits past C are zero on the way out and ignored on the way in.
//
// On CUDA, `step`, `reset`, `observe`, `nearest`, `random` and `take_statistics` only queue work on
// the stream: they neither allocate nor wait, and a CUDA graph can capture them. A batch serves one
// thread and one stream at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <variant>
#include <vector>

#include "vacate/config.hpp"

namespace vacate {

/// Selects the p highest cells, p being the people in the room. Ties go to the lower index, NaN
/// ranks last and -0 equals 0.
struct Scores {
  std::span<const float> values;  ///< [N, C]
  double epsilon = 0;             ///< chance that a room selects p random cells instead
  double cell_epsilon = 0;        ///< chance that a cell's selection is replaced by a coin toss
  /// If given, it takes the place of `cell_epsilon`. It is on the device and is read as the step
  /// runs, so it can change between the replays of a graph.
  const double* live_cell_epsilon = nullptr;
};
struct Mask {
  std::span<const std::uint8_t> selected;  ///< [N, C]; not zero is selected
};
struct PackedMask {
  std::span<const std::uint64_t> selected;  ///< [N, K]
};
struct OneCell {
  std::span<const std::int64_t> index;  ///< [N]
};
/// Each person's own wish: 0 stay, or 1 + an index into `kDirections`.
struct Directions {
  std::span<const std::uint8_t> wishes;  ///< [N, C], each at most the number of neighbours
};

/// A cell index or a direction out of range is an InputError at once on the CPU. On CUDA it selects
/// nothing, and the next `check`, `statistics` or `state` throws.
using Action = std::variant<Scores, Mask, PackedMask, OneCell, Directions>;

/// The planes of an observation with distances. All lie between -1 and 1 in a room of any size.
namespace distance_plane {
enum Index : std::uint8_t {
  walls,
  exits,
  people,
  fire,       ///< 0 when fire is off
  open,       ///< an exit, or floor that has a way out and neither a person nor fire
  enterable,  ///< open, and one move from someone
  tier,       ///< where enterable, 1 if entering lowers someone's D, and otherwise -1
  near,       ///< 4 / (4 + D); 0 where there is no way out
  far,        ///< 24 / (24 + D); the same
  downhill,   ///< and on, one for each neighbour in `kDirections`: a move that way lowers D
};
}  // namespace distance_plane

/// Planes of 0 and 1: walls, exits, people and, when fire is on, fire and smoke. With P planes it
/// is [N, P, C], [N, C, P] for channels-last, or [N, P, K] words when packed.
struct Observation {
  std::span<std::byte> bytes;  ///< aligned for its element type
  Format format = Format::float32;
  Layout layout = Layout::nchw;
  /// The planes of `distance_plane` instead, in float32 or bfloat16. See `Rooms::keep_distances`.
  bool distances = false;
};

/// What a step writes. Leave empty what you do not need: it then costs nothing.
struct StepOutputs {
  Observation observation;             ///< after any restart
  Observation final_observation;       ///< every room after its moves, before any restart
  std::span<std::uint64_t> people;     ///< [N, K] packed, after any restart
  std::span<float> reward;             ///< [N]
  std::span<std::uint8_t> terminated;  ///< [N] the room is empty
  std::span<std::uint8_t> truncated;   ///< [N] at the step limit and not empty
  /// [N, C] each selected cell's reward (with `Directions` each person's, at the cell they stood
  /// on), plus `casualty` where a person died; 0 elsewhere.
  std::span<float> cell_rewards;
  /// [N, C] the selected cells (with `Directions`, the people at the step's start).
  std::span<std::uint8_t> selected;
  /// [N, C] at the cell a person left, the code of their direction; 0 elsewhere.
  std::span<std::uint8_t> moves;
};

/// The whole of a batch's state, on the host. With the same config it continues the same history.
struct State {
  std::vector<std::uint64_t> people;  ///< [N, K]
  std::vector<std::uint64_t> fire;    ///< [N, K], or empty when fire is off
  std::vector<std::uint64_t> smoke;   ///< the same
  // [N] each, about the episode under way.
  std::vector<std::uint32_t> plan;
  std::vector<std::uint32_t> episode;  ///< 0 at first; each restart adds one
  std::vector<std::uint32_t> step;
  std::vector<std::uint32_t> evacuated;
  std::vector<std::uint32_t> casualties;
  std::vector<std::uint64_t> person_steps;
  std::vector<double> reward;
  std::vector<Statistics> finished;  ///< [N] each room's finished episodes

  bool operator==(const State&) const = default;
};

/// Bytes that a batch holds on its device.
struct Footprint {
  std::size_t state = 0;    ///< what lasts from step to step
  std::size_t scratch = 0;  ///< working space within a step
  std::size_t plans = 0;    ///< the plans' bit planes
  [[nodiscard]] std::size_t total() const { return state + scratch + plans; }
};

namespace rules {
struct Batch;
}

class Rooms {
 public:
  /// Checks the config, allocates everything and starts episode 0 in every room.
  explicit Rooms(RoomsConfig config);
  Rooms(Rooms&& other) noexcept;
  Rooms& operator=(Rooms&& other) noexcept;
  Rooms(const Rooms&) = delete;
  Rooms& operator=(const Rooms&) = delete;
  ~Rooms();

  void step(const Action& action, const StepOutputs& outputs = {}, Stream stream = nullptr);
  /// Starts the next episode in the rooms whose flag ([N]) is not zero; with no flags, in all.
  /// An episode cut short this way is not counted in the statistics.
  void reset(std::span<const std::uint8_t> which = {}, Stream stream = nullptr);
  void observe(const Observation& observation, Stream stream = nullptr);

  /// Makes this the batch that the config gives with that `first_room`, with a new `identity`, in a
  /// time that does not grow with the plans. It waits.
  void renumber(std::uint32_t first_room);

  /// Puts the plans' distances on the device, at two bytes a cell, and waits. The first observation
  /// with distances does so if need be; call this if a CUDA graph is to capture that one.
  void keep_distances();

  /// The `nearest` policy, [N, K]: every cell that is one move closer to an exit for some person.
  void nearest(std::span<std::uint64_t> selected, Stream stream = nullptr);
  /// The `random` policy, [N, K]: p random cells.
  void random(std::span<std::uint64_t> selected, Stream stream = nullptr);

  /// Sums the finished episodes into `sum`, which is on the device, and clears them.
  void take_statistics(Statistics* sum, Stream stream = nullptr);

  // These five wait for the stream.
  /// Throws InputError, once, if a step was given an action out of range.
  void check(Stream stream = nullptr);
  /// All rooms' finished episodes, summed on the device.
  [[nodiscard]] Statistics statistics(Stream stream = nullptr);
  void clear_statistics(Stream stream = nullptr);
  [[nodiscard]] State state(Stream stream = nullptr);
  /// People must stand on floor that reaches an exit and is not burning.
  void set_state(const State& state, Stream stream = nullptr);

  /// As given, but with the plans padded to one size and `threads` and `simd` resolved.
  [[nodiscard]] const RoomsConfig& config() const;
  [[nodiscard]] Device device() const;
  [[nodiscard]] std::int64_t size() const;  ///< N
  [[nodiscard]] int rows() const;
  [[nodiscard]] int cols() const;
  [[nodiscard]] std::int64_t cells() const;  ///< C
  [[nodiscard]] std::int64_t words() const;  ///< K
  /// P: 3, or 5 with fire. With distances, 9 and one for each neighbour.
  [[nodiscard]] int planes(bool distances = false) const;
  [[nodiscard]] std::size_t observation_bytes(Format format, bool distances = false) const;
  /// The most people that an episode starts with.
  [[nodiscard]] std::int64_t most_people() const;
  /// The step limit. By default 8 p + 4 max(D) + 32, which is four times what single file through
  /// one door takes. `OneCell` actions move one person a step, and get 2 p max(D) on top.
  [[nodiscard]] std::int64_t max_steps(bool one_cell = false) const;
  /// The config's `casualty`, or its default.
  [[nodiscard]] float casualty_reward(bool one_cell = false) const;
  [[nodiscard]] Footprint footprint() const;
  /// No other batch of this process has the same, so a policy can tell when it meets a new one.
  [[nodiscard]] std::uint64_t identity() const;
  /// The batch's memory, for the library's own kernels.
  [[nodiscard]] const rules::Batch& view() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace vacate
