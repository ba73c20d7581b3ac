// Follows the people of one room, and writes their ways in the text format that PedPy reads.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <span>
#include <string>
#include <vector>

#include "vacate/rooms.hpp"

namespace vacate::draw {

/// A line is a person, a frame and the middle of their cell, in metres from the bottom left corner.
/// People are numbered from 1 in the order of their first cells.
class Trajectories {
 public:
  /// Writes the header and frame 0. The batch has one room, and `start` is its state. Only a
  /// `crowd` has a frame rate.
  Trajectories(std::ostream& out, const Rooms& room, const State& start, bool crowd);

  /// To be given to each step as `StepOutputs::moves`.
  [[nodiscard]] std::span<std::uint8_t> moves() const { return moves_.span(); }
  /// Writes the frame after a step, and says whether the stream took it. `people` is the
  /// room's packed plane, on the host. Someone who has just left or died is still in this frame.
  bool follow(std::span<const std::uint64_t> people);

 private:
  struct Person {
    std::uint32_t id;
    std::uint32_t cell;
  };

  void write_frame();

  std::ostream& out_;
  Plan plan_;
  std::vector<std::string> x_;  ///< per column
  std::vector<std::string> y_;  ///< per row
  Buffer<std::uint8_t> moves_;
  std::vector<Person> inside_;
  std::int64_t frame_ = 0;
};

}  // namespace vacate::draw
