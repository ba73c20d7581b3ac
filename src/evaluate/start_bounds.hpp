// The lower bounds of an evaluation's starts, by the method that it can afford.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vacate/bound.hpp"
#include "vacate/evaluate.hpp"

namespace vacate {

class StartBounds {
 public:
  /// `rooms` is any batch of the evaluation; the method does not depend on its size or device.
  StartBounds(const Rooms& rooms, const EvalOptions& options);

  /// `matching`, `counting` or `none`.
  [[nodiscard]] const std::string& method() const { return method_; }
  /// Sets the `bound` of each episode from its room of `starts`, on several threads. Meanwhile it
  /// calls `waiting(0)` now and then, which may throw to end the work.
  void fill(const State& starts, std::span<Episode> episodes, const OnProgress& waiting);

 private:
  void work_out(const State& starts, std::span<Episode> episodes, const std::stop_token& stop);

  RoomsConfig config_;
  std::string method_;
  std::vector<std::optional<LowerBound>> by_plan_;  ///< made when a start first uses the plan
};

}  // namespace vacate
