// A batch and its oracle, which get the same calls and must give the same bytes.
#pragma once

#include <gtest/gtest.h>

#include "harness/scenario.hpp"
#include "oracle/oracle.hpp"

namespace vacate::test {

/// Steps `rooms` with an action in host memory, which it copies to the device. With `unaligned`
/// the copy is aligned for its element type and no more.
void step_from_host(Rooms& rooms, const Action& action, const StepOutputs& outputs = {},
                    bool unaligned = false);
void step_nearest(Rooms& rooms, const StepOutputs& outputs = {});

/// Names the first member, and the place in it, where two states differ.
testing::AssertionResult same_state(const State& actual, const State& expected);

/// Which outputs a step is asked for, and in what form.
struct Request {
  enum Output : std::uint16_t {
    observation = 1,
    final_observation = 2,
    people = 4,
    reward = 8,
    terminated = 16,
    truncated = 32,
    cell_rewards = 64,
    selected = 128,
    moves = 256,
    everything = 511,
  };
  unsigned outputs = everything;
  Observation form;  ///< its `bytes` stay empty
  Observation final_form;
  bool unaligned = false;

  /// Everything, one of the sets that benchmarks and trainers use, or any subset.
  static Request random(Dice& dice);
};

/// Every output starts as a pattern and has guard bytes around it, so that a byte left unwritten
/// or written out of place is a difference too.
struct Twins {
  explicit Twins(const RoomsConfig& config) : rooms(config), oracle(config) {}

  /// Compares the outputs and then the state.
  testing::AssertionResult step(const Action& action, const Request& request = {});
  /// Compares `observe`, `nearest`, `random`, `state` and `statistics`.
  testing::AssertionResult look(const Request& request = {});
  void reset(const std::vector<std::uint8_t>& which);

  Rooms rooms;
  oracle::Oracle oracle;
};

}  // namespace vacate::test
