// Charts place their points on logarithmic axes, and keep text as text.
#include "draw/chart.hpp"

#include <gtest/gtest.h>

namespace vacate {
namespace {

/// The value of an attribute, for each point drawn.
std::vector<double> of_points(const std::string& svg, const std::string& attribute) {
  std::vector<double> values;
  for (auto at = svg.find(attribute); at != std::string::npos; at = svg.find(attribute, at + 1)) {
    values.push_back(std::stod(svg.substr(at + attribute.size(), 8)));
  }
  return values;
}

TEST(Chart, SpacesEqualRatiosEquallyAndLeavesGaps) {
  const std::string svg = to_svg(
      {.x = {1, 2, 4, 8, 16}, .panels = {{"rate", {{"a", {10, std::nullopt, 100, 0, 1000}}}}}});
  const std::vector<double> x = of_points(svg, "cx='");
  const std::vector<double> y = of_points(svg, "cy='");
  ASSERT_EQ(x.size(), 3U);
  EXPECT_NEAR(x[1] - x[0], x[2] - x[1], 0.2);
  EXPECT_NEAR(y[1] - y[0], y[2] - y[1], 0.2);
  EXPECT_TRUE(x[0] < x[1] && y[0] > y[1]);
}

TEST(Chart, KeepsMarkupInTextAsText) {
  const std::string svg = to_svg({.title = "<b>&", .x = {1}, .panels = {{"<b>", {{"<b>", {1}}}}}});
  EXPECT_EQ(svg.find("<b>"), std::string::npos);
  EXPECT_NE(svg.find("&#60;b&#62;&#38;"), std::string::npos);
}

}  // namespace
}  // namespace vacate
