// Turns plans into the bit planes that the rules read, and checks that episodes can start in them.
#pragma once

#include <vector>

#include "rules/backend.hpp"

namespace vacate {

/// The numbering and strides of a batch's plan planes; the pointers are left null.
rules::Plans lay_out_plans(const RoomsConfig& config, const rules::Batch& sizes,
                           const rules::Needs& needs);
/// Words to allocate for them. SIMD look-ups read a little past the last.
std::size_t plan_words(const rules::Plans& layout);

struct PlanPlanes {
  std::vector<rules::u64> words;
  std::vector<rules::u32> people;  ///< [plans, groups]
  std::int64_t most_people = 0;
  std::int64_t farthest = 0;  ///< the largest D
};

PlanPlanes make_plan_planes(const RoomsConfig& config, const rules::Batch& sizes);

}  // namespace vacate
