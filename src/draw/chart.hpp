// Line charts, as SVG.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace vacate {

struct Series {
  std::string name;
  std::vector<std::optional<double>>
      values;               ///< one per x; a gap where the axis has no place for it
  std::vector<double> x;    ///< if empty, the chart's
  std::vector<double> low;  ///< a band around the values, or empty
  std::vector<double> high;
};

/// A dashed line across a panel.
struct Level {
  std::string name;
  double value = 0;
};

/// One quantity.
struct Panel {
  std::string title;
  std::vector<Series> series;
  bool log_y = true;
  std::vector<Level> levels;
  std::optional<double> ceiling;  ///< values above it do not stretch the axis
};

/// Panels that share their x axis.
struct Chart {
  std::string title;
  std::string caption;
  std::string x_label;
  /// Ascending, and positive if `log_x`. If it is empty, the axis is linear and starts at zero.
  std::vector<double> x;
  bool log_x = true;
  std::vector<Panel> panels;
};

/// Two panels to a row. A panel with no values is left out.
std::string to_svg(const Chart& chart);

/// The colour of a panel's series, for CSS.
std::string_view series_colour(std::size_t index);
/// Text that stays text inside SVG or HTML.
std::string escaped(std::string_view text);

}  // namespace vacate
