// Whether people leave by the exit that was nearest to where they started.
#pragma once

#include <cstdint>

#include "vacate/policy.hpp"

namespace vacate {

struct ExitChoices {
  std::int64_t left = 0;
  std::int64_t by_nearest = 0;  ///< through an exit cell that no other was nearer than
};

/// Follows each person through the first episode of every room of `config`.
ExitChoices exit_choices(RoomsConfig config, const Policy& policy);

}  // namespace vacate
