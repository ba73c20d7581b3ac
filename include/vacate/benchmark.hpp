// The two step rates that the library is measured by. Both include restarts.
#pragma once

#include <cstdint>
#include <vector>

#include "vacate/rooms.hpp"

namespace vacate {

enum class BenchPath : std::uint8_t {
  /// `nearest` writes a packed mask; the step reads it and writes packed people, the reward and
  /// both flags.
  packed,
  /// The step reads float scores and selects the top p; it writes a float32 observation, the cell
  /// rewards, the reward and both flags.
  scores
};

/// [N, C] scores under which rooms do empty, as under a trained network: nearer an exit is higher,
/// with noise that differs in every cell of every room.
std::vector<float> bench_scores(const RoomsConfig& config);

/// A batch and the buffers of one path.
class BenchLoop {
 public:
  BenchLoop(const RoomsConfig& config, BenchPath path);
  /// Queues one step of every room.
  void step(Stream stream = nullptr);
  [[nodiscard]] Rooms& rooms() { return rooms_; }
  /// The bytes of actions and results that a step of the whole batch must read and write.
  [[nodiscard]] std::size_t bytes_per_step() const { return bytes_; }

 private:
  template <class T>
  std::span<T> add_buffer(std::int64_t per_room);

  Rooms rooms_;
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
StepRate step_rate(const RoomsConfig& config, BenchPath path, double seconds);

/// Bytes read plus bytes written per second by a large copy within the device's memory.
double copy_bandwidth(Device device);

}  // namespace vacate
