// The breadth-first search behind `Plan::distances`.
#pragma once

#include <cstdint>
#include <vector>

#include "vacate/plan.hpp"

namespace vacate::plan {

/// [rows * cols] moves to the nearest exit, or `kUnreachable`.
std::vector<std::int32_t> search_from_exits(const Plan& plan, int neighbours);

}  // namespace vacate::plan
