// Steps as time.
#pragma once

namespace vacate {

/// A step's duration. With cells of 0.4 m, a free walker makes 1.33 m/s.
inline constexpr double kStepSeconds = 0.3;

/// Without the rounding error of 0.3, which would show in print.
constexpr double to_seconds(double steps) { return steps * (kStepSeconds * 10) / 10; }

}  // namespace vacate
