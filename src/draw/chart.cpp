#include "draw/chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <limits>

#include "base/words.hpp"

namespace vacate {
namespace {

// In pixels.
constexpr double kPanelWidth = 460;
constexpr double kPanelHeight = 320;
constexpr double kHeader = 64;
constexpr double kLeft = 64;
constexpr double kRight = kPanelWidth - 28;
constexpr double kBottom = kPanelHeight - 52;
constexpr double kKeyLine = 16;

/// A series with more points than this is a line alone.
constexpr std::size_t kMostDots = 24;

std::string label(double x, double y, std::string_view text, std::string_view attributes = {}) {
  return std::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, escaped(text));
}

std::string line(double x1, double y1, double x2, double y2, std::string_view colour, double width,
                 std::string_view dashes = "none") {
  return std::format(
      "<line x1='{:.1f}' y1='{:.1f}' x2='{:.1f}' y2='{:.1f}' stroke='{}' stroke-width='{}' "
      "stroke-dasharray='{}'/>\n",
      x1, y1, x2, y2, colour, width, dashes);
}

/// 2000000 is "2 M".
std::string with_prefix(double value) {
  constexpr std::array kPrefixes{"", " k", " M", " G", " T"};
  std::size_t prefix = 0;
  for (; std::abs(value) > 999.5 && prefix + 1 < kPrefixes.size(); ++prefix) value /= 1000;
  return std::format("{:g}{}", value + 0.0, kPrefixes[prefix]);
}

/// Maps values to pixels.
struct Axis {
  double low;
  double high;
  bool log;
  double from;
  double to;

  double operator()(double value) const {
    if (high <= low) return (from + to) / 2;
    const double share =
        log ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
    return from + share * (to - from);
  }
};

bool is_drawn(const std::optional<double>& value, bool log) {
  constexpr double kLargest = 1e100;
  return value && std::abs(*value) < kLargest && (!log || *value > 1 / kLargest);
}

/// Round values that enclose `low` and `high`.
std::vector<double> log_ticks(double low, double high) {
  const std::vector<double> steps =
      high / low > 200 ? std::vector{1.0} : std::vector{1.0, 2.0, 5.0};
  std::vector<double> ticks;
  for (double decade = std::pow(10, std::floor(std::log10(low)));; decade *= 10) {
    for (const double step : steps) {
      if (decade * step <= low) ticks.clear();
      ticks.push_back(decade * step);
      if (ticks.back() >= high && ticks.size() > 1) return ticks;
    }
  }
}

std::vector<double> linear_ticks(double low, double high) {
  const double span =
      high - low > 1e-6 * std::abs(high) ? high - low : std::max(std::abs(high), 1.0);
  const double step = log_ticks(span / 6, span / 6).back();
  std::vector<double> ticks;
  for (double count = std::floor(low / step); ticks.size() < 2 || ticks.back() < high; ++count) {
    ticks.push_back(count * step);
  }
  return ticks;
}

/// None if the panel has no values.
std::vector<double> y_ticks(const Panel& panel) {
  double low = std::numeric_limits<double>::max();
  double high = -low;
  const auto include = [&](const std::optional<double>& value) {
    if (!is_drawn(value, panel.log_y)) return;
    low = std::min(low, *value);
    high = std::max(high, std::min(*value, panel.ceiling.value_or(*value)));
  };
  for (const Series& series : panel.series) {
    std::ranges::for_each(series.values, include);
    std::ranges::for_each(series.low, include);
    std::ranges::for_each(series.high, include);
  }
  if (low == std::numeric_limits<double>::max()) return {};
  for (const Level& level : panel.levels) include(level.value);
  high = std::max(high, low);
  return panel.log_y ? log_ticks(low, high) : linear_ticks(low, high);
}

std::string draw_series(const Series& series, const std::vector<double>& x, const Axis& across,
                        const Axis& up, std::string_view colour) {
  const auto point = [&](std::size_t i, double value) {
    return std::format("{:.1f},{:.1f} ", across(x[i]), up(value));
  };
  std::string path;
  std::string band;
  std::string dots;
  for (std::size_t i = 0; i < std::min(x.size(), series.values.size()); ++i) {
    if (!is_drawn(series.values[i], up.log)) continue;
    path += i > 0 && is_drawn(series.values[i - 1], up.log) ? 'L' : 'M';
    path += point(i, *series.values[i]);
    if (i < series.low.size() && is_drawn(series.low[i], up.log)) {
      band = point(i, series.low[i]).append(band).append(point(i, series.high.at(i)));
    }
    if (x.size() > kMostDots) continue;
    dots += std::format("<circle cx='{:.1f}' cy='{:.1f}' r='3' fill='{}'/>\n", across(x[i]),
                        up(*series.values[i]), colour);
  }
  return std::format(
      "<polygon points='{0}' fill='{1}' opacity='0.18'/>\n<path d='{2}' fill='none' stroke='{1}' "
      "stroke-width='2' stroke-linejoin='round'/>\n{3}",
      band, colour, path, dots);
}

std::string_view dashes_of(std::size_t level) { return level % 2 == 0 ? "6 4" : "2 3"; }

/// `y` is the middle of its first line, and becomes that of its last.
std::string draw_key(const Panel& panel, double& y) {
  std::string svg;
  double x = kLeft;
  const auto entry = [&](const std::string& name, std::string_view colour, double width,
                         std::string_view dashes) {
    const double length = 21 + 7 * static_cast<double>(name.size());
    if (x > kLeft && x + length > kPanelWidth) {
      x = kLeft;
      y += kKeyLine;
    }
    svg += line(x, y, x + 16, y, colour, width, dashes) + label(x + 21, y + 4, name);
    x += length + 16;
  };
  for (std::size_t i = 0; i < panel.series.size(); ++i) {
    if (!panel.series[i].name.empty()) entry(panel.series[i].name, series_colour(i), 3, "none");
  }
  for (std::size_t i = 0; i < panel.levels.size(); ++i) {
    entry(panel.levels[i].name, "#444444", 1.5, dashes_of(i));
  }
  return svg;
}

std::vector<double> x_ticks(const Chart& chart) {
  if (!chart.x.empty()) return chart.x;
  double last = 0;
  for (const Panel& panel : chart.panels) {
    for (const Series& series : panel.series) {
      if (!series.x.empty() && is_drawn(series.x.back(), false)) {
        last = std::max(last, series.x.back());
      }
    }
  }
  return linear_ticks(0, last);
}

std::string draw_panel(const Chart& chart, const Panel& panel, const std::vector<double>& ticks) {
  double key = 34;
  std::string svg = label(kLeft, 18, panel.title, "font-size='14' font-weight='bold'");
  svg += draw_key(panel, key);
  const double top = std::min(key + 18, kBottom - 80);
  const std::vector<double> marks = x_ticks(chart);
  const Axis across{marks.front(), marks.back(), chart.log_x && !chart.x.empty(), kLeft, kRight};
  const Axis up{ticks.front(), ticks.back(), panel.log_y, kBottom, top};
  for (const double tick : ticks) {
    svg += line(kLeft, up(tick), kRight, up(tick), "#dddddd", 1);
    svg += label(kLeft - 8, up(tick) + 4, with_prefix(tick), "text-anchor='end'");
  }
  double last_label = 0;
  for (const double x : marks) {
    svg += line(across(x), kBottom, across(x), kBottom + 4, "#888888", 1);
    if (across(x) - last_label < 32) continue;
    last_label = across(x);
    svg += label(last_label, kBottom + 18, chart.x.empty() ? with_prefix(x) : decimal(x),
                 "text-anchor='middle'");
  }
  svg += label((kLeft + kRight) / 2, kBottom + 36, chart.x_label, "text-anchor='middle'");

  // An inner picture cuts off what is above the ceiling.
  svg += std::format("<svg y='{0}' width='{1}' height='{2}' viewBox='0 {0} {1} {2}'>\n", top - 4,
                     kPanelWidth, kPanelHeight - top);
  for (std::size_t i = 0; i < panel.levels.size(); ++i) {
    const double value = panel.levels[i].value;
    if (!is_drawn(value, up.log)) continue;
    svg += line(kLeft, up(value), kRight, up(value), "#444444", 1.5, dashes_of(i));
  }
  for (std::size_t i = 0; i < panel.series.size(); ++i) {
    const Series& series = panel.series[i];
    svg += draw_series(series, series.x.empty() ? chart.x : series.x, across, up, series_colour(i));
  }
  return svg + "</svg>\n";
}

}  // namespace

std::string_view series_colour(std::size_t index) {
  // Distinct to colour-blind readers too.
  constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                "#e69f00", "#56b4e9", "#000000"};
  return kColours[index % kColours.size()];
}

std::string escaped(std::string_view text) {
  std::string safe;
  for (const unsigned char c : text) {
    if (c == '<' || c == '>' || c == '&' || c == '"' || c == '\'') {
      safe += std::format("&#{};", int{c});
    } else {
      safe += c < ' ' ? ' ' : static_cast<char>(c);
    }
  }
  return safe;
}

std::string to_svg(const Chart& chart) {
  const double header = chart.title.empty() ? 0 : kHeader;
  std::string body;
  if (header > 0) {
    body = label(24, 28, chart.title, "font-size='18' font-weight='bold'") +
           label(24, 48, chart.caption, "fill='#555555'");
  }
  int drawn = 0;
  for (const Panel& panel : chart.panels) {
    const std::vector<double> ticks = y_ticks(panel);
    if (ticks.empty()) continue;
    const int row = drawn / 2;
    body += std::format("<g transform='translate({},{})'>\n{}</g>\n", drawn % 2 * kPanelWidth,
                        header + row * kPanelHeight, draw_panel(chart, panel, ticks));
    ++drawn;
  }
  const int rows = (drawn + 1) / 2;
  return std::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12'>\n<rect width='{0}' height='{1}' fill='white'/>\n"
      "{2}</svg>\n",
      (chart.panels.size() == 1 ? 1 : 2) * kPanelWidth, header + rows * kPanelHeight, body);
}

}  // namespace vacate
