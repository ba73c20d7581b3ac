// One point of the scaling study, and the table, CSV and chart of many.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vacate/base/record.hpp"

namespace vacate::scaling {

/// What a series of points varies.
enum class Sweep : std::uint8_t { size, density, batch };

const char* name_of(Sweep sweep);

/// A figure that was not measured is empty.
struct Point {
  using Figure = std::optional<double>;

  Sweep sweep = Sweep::size;
  Figure side;
  Figure density;
  Figure rooms;
  Figure people;
  Figure packed_cell_steps_per_s;
  Figure scores_cell_steps_per_s;
  Figure state_bytes;
  Figure total_bytes;
  Figure train_rooms;
  Figure transitions_per_s;
  Figure episodes;
  Figure cleared;
  Figure steps;
  Figure steps_low;
  Figure steps_high;
  Figure bound;
  std::string bound_method;
  std::vector<std::string> refusals;  ///< why a figure that was asked for is empty

  /// As in "64x64, density 0.3, batch of 256".
  [[nodiscard]] std::string name() const;
};

Record to_record(const Point& point);
std::string to_csv(std::span<const Point> points);
std::string to_table(std::span<const Point> points);
/// The chart of those points that belong to `sweep`.
std::string to_svg(std::span<const Point> points, Sweep sweep, const std::string& caption);

}  // namespace vacate::scaling
