// Where the bomb and the police are.
#pragma once

#include <vector>

#include "crowd/ground.hpp"
#include "vacate/bdi.hpp"

namespace vacate::crowd {

/// The cells of the posts that the options name or, if they name none, all that may be one.
std::vector<u32> post_sites(const Plan& plan, const BdiOptions& options);

}  // namespace vacate::crowd
