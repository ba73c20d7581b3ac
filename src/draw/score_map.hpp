// A picture of what a policy makes of one room.
#pragma once

#include <string>

#include "vacate/policy.hpp"

namespace vacate {

/// An SVG of the scores that a policy gives the cells at the first start of `config`, and of what
/// they select. Empty for a policy that does not act by scores.
std::string score_map(RoomsConfig config, const Policy& policy);

}  // namespace vacate
