#include "plan/words.hpp"

#include <fmt/format.h>

namespace vacate::plan {

std::string quote(std::string_view text) {
  constexpr std::size_t kLongest = 40;
  return fmt::format("{:?}{}", text.substr(0, kLongest), text.size() > kLongest ? "..." : "");
}

}  // namespace vacate::plan
