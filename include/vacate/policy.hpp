// A policy is any callable that answers a batch with its next action.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "vacate/rooms.hpp"

namespace vacate {

class BdiCrowd;

/// How often a fallback has overruled a policy, over all its calls.
struct FallbackCounts {
  std::int64_t choices = 0;  ///< steps of rooms with people inside
  std::int64_t overruled = 0;
};

/// The action's memory belongs to the policy and stays valid until its next call. Work goes on the
/// default stream. Successive calls may bring batches of different sizes.
struct Policy {
  Policy() = default;
  template <class Callable>
    requires(!std::same_as<Callable, Policy> && std::is_invocable_r_v<Action, Callable&, Rooms&>)
  Policy(Callable callable) : act(std::move(callable)) {}

  /// The same policy, by that name.
  [[nodiscard]] Policy called(std::string new_name) && {
    name = std::move(new_name);
    return std::move(*this);
  }
  Action operator()(Rooms& rooms) const { return act(rooms); }
  explicit operator bool() const { return act != nullptr; }

  std::function<Action(Rooms&)> act;
  std::string name = "function";  ///< in results
  /// Its people meet friction, so a step lasts `kStepSeconds`. A steered step has no duration.
  bool crowd = false;
  /// Optional: those in room 0 who had yet to set off at its latest action, as a packed plane.
  std::function<std::vector<std::uint64_t>()> not_started;
  std::shared_ptr<const FallbackCounts> fallback;  ///< if it has one; `evaluate` reports it
  std::shared_ptr<BdiCrowd> bdi;  ///< if it is that crowd; a recording shows novices and police
};

/// Selects every cell that is one move closer to an exit for some person.
Policy nearest_policy();
/// Selects p random cells.
Policy random_policy();

}  // namespace vacate
