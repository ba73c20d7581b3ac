// A lower bound on the steps in which any policy can clear a start, without fire.
//
// People leave through *doors*, of two kinds. An exit takes one person a step. A feeder, which is a
// floor cell beside an exit, must be empty for a step between two people. So by a deadline T an
// exit offers the slots T, T-1, ... and a feeder T, T-2, ..., and a person can take those that they
// have time to walk to. The bound is the least T at which each kind has a slot for everyone. It
// ignores inner bottlenecks, so it may be below the optimum.
#pragma once

#include <cstdint>
#include <span>
#include <stop_token>
#include <vector>

#include "vacate/plan.hpp"

namespace vacate {

enum class BoundMethod : std::uint8_t {
  counting,  ///< takes every door to be as near as a person's nearest; one pass over the people
  matching,  ///< uses each person's distance to each door; never lower than `counting`
};

/// After a request on its `stop` a call soon returns, and its result means nothing.
class LowerBound {
 public:
  /// `matching` keeps `doors(plan, neighbours)` 32-bit distances per cell.
  LowerBound(Plan plan, int neighbours, BoundMethod method, const std::stop_token& stop = {});

  /// `people` is a packed plane, on floor that reaches an exit. Threads may call it at once.
  [[nodiscard]] std::int64_t steps(std::span<const std::uint64_t> people,
                                   const std::stop_token& stop = {}) const;

  /// The plan's feeders, and the exits beside them.
  static std::int64_t doors(const Plan& plan, int neighbours);

 private:
  struct Doors {
    std::int64_t count = 0;
    int spacing = 0;                     ///< steps between two people at one door
    std::vector<std::int32_t> earliest;  ///< [cell, door] the first slot in reach; `matching` only
  };

  Plan plan_;
  int neighbours_;
  Doors feeders_;
  Doors exits_;
};

}  // namespace vacate
