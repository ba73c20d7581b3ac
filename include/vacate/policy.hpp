// A policy is any callable that answers a batch with its next action.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "vacate/rooms.hpp"

namespace vacate {

/// The action's memory belongs to the policy and stays valid until its next call. Work goes on the
/// default stream. Successive calls may bring batches of different sizes.
using Policy = std::function<Action(Rooms&)>;

/// A policy that a fallback may overrule. `evaluate` reports how often it did.
struct PolicyWithFallback {
  struct Counts {
    std::int64_t choices = 0;  ///< steps of rooms with people inside
    std::int64_t overruled = 0;
  };
  Policy policy;
  std::shared_ptr<const Counts> counts;  ///< over all its calls so far

  Action operator()(Rooms& rooms) const { return policy(rooms); }
};

/// Selects every cell that is one move closer to an exit for some person.
Policy nearest_policy();
/// Selects p random cells.
Policy random_policy();

}  // namespace vacate
