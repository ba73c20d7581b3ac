// `vacate.Policy`: one of the library's policies, before it has met its rooms.
#pragma once

#include "module.hpp"
#include "vacate/policy.hpp"
#include "vacate/room_options.hpp"

namespace vacate::python {

struct PolicyMaker {
  std::function<Policy(const RoomsConfig&)> make;
  /// A crowd has defaults of its own for the room options, and may add to the config.
  std::function<void(RoomOptions&)> take_defaults = [](RoomOptions& /*room*/) {};
  std::function<RoomsConfig(RoomsConfig)> prepare = std::identity{};
};

/// From a name, a `vacate.Policy` or a run's folder.
PolicyMaker find_policy(nb::handle policy);

}  // namespace vacate::python
