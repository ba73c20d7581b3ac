// How many people leave through each exit.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "vacate/rooms.hpp"

namespace vacate {

/// Counts on the batch's device, under any kind of action. Every room must hold `plan`.
class ExitCounter {
 public:
  ExitCounter(const Rooms& rooms, const Plan& plan);

  /// [N, C] to be given to each step as `StepOutputs::moves`.
  [[nodiscard]] std::span<std::uint8_t> moves() const { return moves_.span(); }
  /// Call it once after each such step. It neither allocates nor waits.
  void add(const Rooms& rooms, Stream stream = nullptr);

  [[nodiscard]] const std::vector<Exit>& exits() const { return exits_; }
  /// [N, exits] the people who have left. Waits for the stream.
  [[nodiscard]] std::vector<std::int64_t> counts(Stream stream = nullptr) const;

 private:
  std::uint64_t batch_;
  std::int64_t rooms_;
  std::vector<Exit> exits_;
  std::vector<std::uint32_t> exit_of_;  ///< per doorway: a move from floor onto an exit
  Buffer<std::uint32_t> doorways_;
  Buffer<std::uint8_t> moves_;
  Buffer<std::uint32_t> counts_;
};

}  // namespace vacate
