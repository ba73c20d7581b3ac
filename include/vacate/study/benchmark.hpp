// The step rates that the library is measured by. All include restarts.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "vacate/policy.hpp"
#include "vacate/train/options.hpp"

namespace vacate {

/// Every path writes the reward and both flags.
enum class BenchPath : std::uint8_t {
  /// `nearest` writes a packed mask; the step reads it and writes packed people.
  packed,
  /// The step reads float scores and selects the top p; it writes a float32 observation and the
  /// cell rewards.
  scores,
  mask,        ///< a byte per cell, all set
  cell,        ///< room i selects cell i, modulo the cells
  directions,  ///< the cells of the batch take the wishes in turn
  policy       ///< whatever the workload's policy answers
};

struct Workload {
  /// Implicit, for a path as it is.
  Workload(BenchPath bench_path) : path(bench_path) {}

  BenchPath path;
  std::optional<Format> observation =
      path == BenchPath::scores ? std::optional(Format::float32) : std::nullopt;
  Layout layout = Layout::nchw;
  Policy policy;
  bool graph = true;  ///< on a GPU, `step_rate` replays CUDA graphs, unless there is a policy
};

/// [N, C] scores under which rooms do empty, as under a trained network: nearer an exit is higher,
/// with noise that differs in every cell of every room.
std::vector<float> bench_scores(const RoomsConfig& config);

/// A batch and the buffers of one workload.
class BenchLoop {
 public:
  BenchLoop(const RoomsConfig& config, const Workload& work);
  /// Queues one step of every room.
  void step(Stream stream = nullptr);
  [[nodiscard]] Rooms& rooms() { return rooms_; }
  /// The bytes of actions and results that a step of the whole batch must read and write.
  [[nodiscard]] std::size_t bytes_per_step() const { return bytes_; }

 private:
  template <class T>
  std::span<T> add_buffer(std::int64_t per_room);
  template <class T>
  std::span<const T> add_action(const std::vector<T>& values);
  template <class T>
  std::span<const T> add_cycle(std::int64_t per_room, std::int64_t first, std::int64_t count);

  Rooms rooms_;
  Policy policy_;
  std::vector<std::shared_ptr<void>> buffers_;
  std::size_t bytes_ = 0;
  std::span<std::uint64_t> mask_;
  Action action_;
  StepOutputs outputs_;
};

struct StepRate {
  double room_steps_per_s = 0;
  double cell_steps_per_s = 0;
  double bytes_per_s = 0;  ///< of `BenchLoop::bytes_per_step`
  Footprint footprint;
};

/// Steps `config.rooms` rooms for about that long, after a warm-up.
StepRate step_rate(const RoomsConfig& config, const Workload& work, double seconds);

/// Bytes read plus bytes written per second by a large copy within the device's memory.
double copy_bandwidth(Device device);

// Link vacate::torch for the rest.

/// Transitions per second of the default trainer at `config.rooms` rooms, timed for about
/// `seconds` after it has warmed up.
double training_throughput(const RoomsConfig& config, double seconds);

/// Seconds for one batch of so many rooms.
struct UpdateCost {
  std::int64_t rooms = 0;
  double update = 0;            ///< all of it: act, step, loss, gradient and optimiser
  double forward_backward = 0;  ///< the online network's passes alone
  double bootstrap = 0;         ///< the passes without a gradient that the targets need, alone
};

/// Medians over about `seconds` in all, for MDQN with a built-in network.
UpdateCost update_cost(const RoomsConfig& config, const TrainOptions& options, double seconds);

}  // namespace vacate
