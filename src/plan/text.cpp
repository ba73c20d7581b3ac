#include <fmt/format.h>

#include <utility>

#include "vacate/error.hpp"
#include "vacate/plan.hpp"

namespace vacate {

Plan parse_plan(std::string_view text) {
  constexpr std::string_view kSymbols = ".#EP*";
  std::vector<Cell> cells;
  int rows = 0;
  std::size_t cols = 0;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (line.empty()) continue;
    if (rows++ == 0) cols = line.size();
    if (line.size() != cols) {
      throw InputError(fmt::format("row {} has {} cells, not {}", rows, line.size(), cols));
    }
    for (const char symbol : line) {
      const std::size_t kind = kSymbols.find(symbol == 'W' ? '#' : symbol);
      if (kind == std::string_view::npos) {
        throw InputError(fmt::format("row {}: '{}' is none of {}", rows, symbol, kSymbols));
      }
      cells.push_back(static_cast<Cell>(kind));
    }
  }
  return {rows, static_cast<int>(cols), std::move(cells)};
}

}  // namespace vacate
