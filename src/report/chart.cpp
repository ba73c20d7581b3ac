#include "vacate/chart.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace vacate {
namespace {

// In pixels.
constexpr double kPanelWidth = 460;
constexpr double kPanelHeight = 320;
constexpr double kHeader = 64;
constexpr double kLeft = 64;
constexpr double kRight = kPanelWidth - 28;
constexpr double kTop = 52;
constexpr double kBottom = kPanelHeight - 52;

/// Distinct to colour-blind readers too.
constexpr std::array kColours{"#0072b2", "#d55e00", "#009e73", "#cc79a7"};

std::string escaped(std::string_view text) {
  std::string safe;
  for (const unsigned char c : text) {
    if (c == '<' || c == '>' || c == '&') {
      safe += fmt::format("&#{};", int{c});
    } else {
      safe += c < ' ' ? ' ' : static_cast<char>(c);
    }
  }
  return safe;
}

std::string label(double x, double y, std::string_view text, std::string_view attributes = {}) {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' {}>{}</text>\n", x, y, attributes, escaped(text));
}

std::string line(double x1, double y1, double x2, double y2, std::string_view colour, int width) {
  return fmt::format(
      "<line x1='{:.1f}' y1='{:.1f}' x2='{:.1f}' y2='{:.1f}' stroke='{}' stroke-width='{}'/>\n", x1,
      y1, x2, y2, colour, width);
}

/// 2000000 is "2 M".
std::string with_prefix(double value) {
  constexpr std::array kPrefixes{"", " k", " M", " G", " T"};
  std::size_t prefix = 0;
  for (; value > 999.5 && prefix + 1 < kPrefixes.size(); ++prefix) value /= 1000;
  return fmt::format("{:g}{}", value, kPrefixes[prefix]);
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

bool is_drawn(const std::optional<double>& value) {
  return value && std::isfinite(*value) && *value > 0;
}

/// Round values that enclose the panel's; none if it has no values.
std::vector<double> y_ticks(const Panel& panel) {
  double low = std::numeric_limits<double>::max();
  double high = 0;
  for (const Series& series : panel.series) {
    for (const std::optional<double>& value : series.values) {
      if (!is_drawn(value)) continue;
      low = std::min(low, *value);
      high = std::max(high, *value);
    }
  }
  std::vector<double> ticks;
  if (high == 0) return ticks;
  const std::vector<double> steps =
      high / low > 200 ? std::vector{1.0} : std::vector{1.0, 2.0, 5.0};
  for (double decade = std::pow(10, std::floor(std::log10(low)));; decade *= 10) {
    for (const double step : steps) {
      if (decade * step <= low) ticks.clear();
      ticks.push_back(decade * step);
      if (ticks.back() >= high && ticks.size() > 1) return ticks;
    }
  }
}

std::string draw_series(const Series& series, const std::vector<double>& x, const Axis& across,
                        const Axis& up, std::string_view colour) {
  std::string svg;
  for (std::size_t i = 0; i < std::min(x.size(), series.values.size()); ++i) {
    if (!is_drawn(series.values[i])) continue;
    const double y = up(*series.values[i]);
    if (i > 0 && is_drawn(series.values[i - 1])) {
      svg += line(across(x[i - 1]), up(*series.values[i - 1]), across(x[i]), y, colour, 2);
    }
    svg +=
        fmt::format("<circle cx='{:.1f}' cy='{:.1f}' r='3' fill='{}'/>\n", across(x[i]), y, colour);
  }
  return svg;
}

std::string draw_panel(const Chart& chart, const Panel& panel, const std::vector<double>& ticks) {
  const Axis across{chart.x.front(), chart.x.back(), chart.log_x, kLeft, kRight};
  const Axis up{ticks.front(), ticks.back(), true, kBottom, kTop};
  std::string svg = label(kLeft, 18, panel.title, "font-size='14' font-weight='bold'");
  for (const double tick : ticks) {
    svg += line(kLeft, up(tick), kRight, up(tick), "#dddddd", 1);
    svg += label(kLeft - 8, up(tick) + 4, with_prefix(tick), "text-anchor='end'");
  }
  double last_label = 0;
  for (const double x : chart.x) {
    svg += line(across(x), kBottom, across(x), kBottom + 4, "#888888", 1);
    if (across(x) - last_label < 32) continue;
    last_label = across(x);
    svg += label(last_label, kBottom + 18, fmt::format("{}", x), "text-anchor='middle'");
  }
  svg += label((kLeft + kRight) / 2, kBottom + 36, chart.x_label, "text-anchor='middle'");

  double key = kLeft;
  for (std::size_t i = 0; i < panel.series.size(); ++i) {
    const Series& series = panel.series[i];
    const std::string_view colour = kColours[i % kColours.size()];
    svg += draw_series(series, chart.x, across, up, colour);
    svg += line(key, 34, key + 16, 34, colour, 3) + label(key + 21, 38, series.name);
    key += 40 + 7 * static_cast<double>(series.name.size());
  }
  return svg;
}

}  // namespace

std::string to_svg(const Chart& chart) {
  std::string body = label(24, 28, chart.title, "font-size='18' font-weight='bold'") +
                     label(24, 48, chart.caption, "fill='#555555'");
  int drawn = 0;
  for (const Panel& panel : chart.panels) {
    const std::vector<double> ticks = y_ticks(panel);
    if (ticks.empty() || chart.x.empty()) continue;
    const int row = drawn / 2;
    body += fmt::format("<g transform='translate({},{})'>\n{}</g>\n", drawn % 2 * kPanelWidth,
                        kHeader + row * kPanelHeight, draw_panel(chart, panel, ticks));
    ++drawn;
  }
  const int rows = (drawn + 1) / 2;
  return fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' "
      "font-family='sans-serif' font-size='12'>\n<rect width='{0}' height='{1}' fill='white'/>\n"
      "{2}</svg>\n",
      2 * kPanelWidth, kHeader + rows * kPanelHeight, body);
}

}  // namespace vacate
