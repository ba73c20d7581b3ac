// The MovingAI benchmarks' maps: `type`, `height` and `width`, then `map` and a character per cell.

#include <format>

#include "base/words.hpp"
#include "plan/readers.hpp"
#include "vacate/error.hpp"

namespace vacate::plan {
namespace {

constexpr std::string_view kMovingAiLegend = "G=floor,S=floor,@=wall,O=wall,T=wall";

/// The lines in which a header is looked for.
std::span<const Line> head(std::span<const Line> lines) {
  return lines.first(std::min<std::size_t>(lines.size(), 16));
}

/// What follows `key` and a blank at the start of the line.
std::optional<std::string_view> value_of(const Line& line, std::string_view key) {
  const std::string_view text = trim(line.text);
  if (text.size() > key.size() && same_word(text.substr(0, key.size()), key) &&
      is_blank(text[key.size()])) {
    return text.substr(key.size() + 1);
  }
  return std::nullopt;
}

int side(std::span<const Line> header, std::string_view key) {
  std::optional<int> found;
  for (const Line& line : header) {
    const std::optional<std::string_view> value = value_of(line, key);
    if (!value) continue;
    const std::optional<int> number = number_in<int>(*value);
    if (found || !number || *number < 1 || *number > kMaxSide) {
      throw InputError(std::format("line {}: {} {}: give it once, as a number from 1 to {}",
                                   line.number, key, quote(*value), kMaxSide));
    }
    found = number;
  }
  if (!found) throw InputError(std::format("the header has no {0}: add a line '{0} N'", key));
  return *found;
}

}  // namespace

bool has_moving_ai_header(std::span<const Line> lines) {
  return std::ranges::any_of(head(lines), [](const Line& line) {
    return number_in<double>(value_of(line, "height").value_or("")) ||
           number_in<double>(value_of(line, "width").value_or("")) ||
           same_word(value_of(line, "type").value_or(""), "octile");
  });
}

Draft read_moving_ai(std::span<const Line> lines, const ReadOptions& options) {
  const std::span<const Line> start = head(lines);
  const auto map = std::ranges::find_if(
      start, [](const Line& line) { return same_word(trim(line.text), "map"); });
  if (map == start.end()) {
    throw InputError("the MovingAI header does not end: put a line 'map' above the first row");
  }
  const std::span<const Line> header(start.begin(), map);
  const int height = side(header, "height");
  const int width = side(header, "width");

  const Legend legend(options.legend, kMovingAiLegend);
  RowReader reader(legend, kNoSeparator);
  for (const Line& line : lines.subspan(header.size() + 1)) {
    if (!trim(line.text).empty()) reader.read(line);
  }
  Draft draft = reader.take();
  if (draft.rows != height || draft.cols != width) {
    throw InputError(std::format(
        "the header says height {} and width {}, but {} rows of {} cells follow line {}. Correct "
        "the header, or fetch the file again if it was cut short",
        height, width, draft.rows, draft.cols, map->number));
  }
  return draft;
}

}  // namespace vacate::plan
