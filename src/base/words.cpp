#include "base/words.hpp"

#include <array>
#include <cmath>
#include <format>

namespace vacate {

std::string decimal(double number) {
  const double size = std::abs(number);
  if (!(size >= 1e-4 && size < 1e16)) return std::format("{}", number);
  std::array<char, 32> digits{};
  const auto written =
      std::to_chars(digits.begin(), digits.end(), number, std::chars_format::fixed);
  return {digits.begin(), written.ptr};
}

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  return std::format("{:?}{}", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

}  // namespace vacate
