// Line charts, as SVG.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace vacate {

struct Series {
  std::string name;
  std::vector<std::optional<double>> values;  ///< one per `Chart::x`; a gap where not positive
};

/// One quantity, on a logarithmic axis.
struct Panel {
  std::string title;
  std::vector<Series> series;
};

/// Panels that share their x axis.
struct Chart {
  std::string title;
  std::string caption;
  std::string x_label;
  std::vector<double> x;  ///< ascending, and positive if `log_x`
  bool log_x = true;
  std::vector<Panel> panels;
};

/// Two panels to a row. A panel with no values is left out.
std::string to_svg(const Chart& chart);

}  // namespace vacate
