// A policy is any callable that answers a batch with its next action.
#pragma once

#include <functional>

#include "vacate/rooms.hpp"

namespace vacate {

/// The action's memory belongs to the policy and stays valid until its next call. Work goes on the
/// default stream. Successive calls may bring batches of different sizes.
using Policy = std::function<Action(Rooms&)>;

/// Selects every cell that is one move closer to an exit for some person.
Policy nearest_policy();
/// Selects p random cells.
Policy random_policy();

}  // namespace vacate
