// Seeded plans of any size. All their floor is connected, and their exits grow with the perimeter.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "vacate/plan.hpp"

namespace vacate {

enum class PlanStyle : std::uint8_t {
  hall,       ///< open floor, with doors in the outer wall
  obstacles,  ///< a hall with blocks strewn over it
  offices,    ///< rows of small rooms along corridors, with exits at the corridors' ends
};

/// In the order of `PlanStyle`.
inline constexpr std::array<std::string_view, 3> kPlanStyles{"hall", "obstacles", "offices"};

/// Plan number `index` of the seed's series: the same on every platform. It needs two cells.
Plan generate_plan(PlanStyle style, int rows, int cols, std::uint64_t seed,
                   std::uint32_t index = 0);

}  // namespace vacate
