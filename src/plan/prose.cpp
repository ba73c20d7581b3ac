#include "plan/prose.hpp"

#include <format>
#include <set>

#include "base/words.hpp"
#include "vacate/error.hpp"

namespace vacate::plan {
namespace {

/// What a character weighs towards a word. UTF-8 sorts as its code points do, and those from U+2000
/// to U+303F and from U+1F000 on are punctuation, boxes and pictures.
int letter_weight(std::string_view character) {
  if (character.size() == 1) return is_letter(character[0]) ? 2 : 0;
  if (character >= "\u00C0" && character < "\u2000") return 2;
  return character >= "\u3040" && character < "\U0001F000" ? 3 : 0;
}

/// A line's cells, without the empty ones.
struct Tally {
  Tally(const Line& line, RowReader& reader, const Legend& legend) {
    const std::vector<std::string_view>& symbols = reader.symbols(line);
    width = std::ssize(symbols);
    for (const std::string_view symbol : symbols) {
      if (!trim(symbol).empty()) ++(legend.find(symbol) ? known : unknown);
    }
  }

  std::int64_t width = 0;
  std::int64_t known = 0;
  std::int64_t unknown = 0;
};

/// Whatever stands between them, most of its characters mean nothing.
bool has_few_symbols(std::string_view text, const Legend& legend) {
  int lead = 0;
  while (!text.empty()) {
    const std::string_view character = cut_character(text);
    if (!std::string_view(" \t,;\"").contains(character)) lead += legend.find(character) ? -1 : 1;
  }
  return lead > 0;
}

/// The two numbers of a line such as `5 7`, `5x7` or `5;7;;;`, if that is all it has.
std::optional<std::pair<int, int>> sizes_in(std::string_view text) {
  constexpr std::string_view kBetween = " \t,;xX\"";
  std::vector<int> numbers;
  for (std::size_t at = 0; (at = text.find_first_not_of(kBetween, at)) != std::string_view::npos;) {
    const std::size_t end = text.find_first_of(kBetween, at);
    const std::optional<int> number = number_in<int>(text.substr(at, end - at));
    if (!number || numbers.size() == 2) return std::nullopt;
    numbers.push_back(*number);
    at = end;
  }
  if (numbers.size() != 2) return std::nullopt;
  return std::pair(numbers[0], numbers[1]);
}

/// A plan in strange symbols still has few of them, in rows of one length.
void refuse_unless_grid(std::span<const Line> lines, RowReader& reader, const Legend& legend) {
  constexpr std::size_t kMostSymbols = 20;
  lines = lines.first(std::min<std::size_t>(lines.size(), 50));
  const std::int64_t width = Tally(lines[lines.size() / 2], reader, legend).width;
  std::set<std::string_view> strange;
  std::int64_t lead = 0;  // of unknown cells over known ones
  std::size_t ragged = 0;
  bool words = false;
  for (const Line& line : lines) {
    const Tally tally(line, reader, legend);
    lead += tally.unknown - tally.known;
    ragged += tally.width != width ? 1 : 0;
    if (tally.unknown == 0) continue;
    words = words || has_word(line.text);
    for (const std::string_view symbol : reader.symbols(line)) {
      if (strange.size() <= kMostSymbols && !legend.find(symbol)) strange.insert(symbol);
    }
  }
  const bool uneven = lines.size() == 1 ? strange.size() > 4 : 2 * ragged >= lines.size();
  if (lead <= 0 || !(strange.size() > kMostSymbols || (words && uneven))) return;
  throw InputError(std::format(
      "this is not a grid of cells: it starts {}. A plan has a line per row, with # wall, E exit "
      "and . floor, or is a PNG or a .npy array",
      quote(lines.front().text)));
}

void check_size_line(const Line& line, std::pair<int, int> sizes, std::int64_t rows,
                     std::int64_t cols) {
  const auto [one, other] = sizes;
  const bool meant = one == cols || other == cols || one == rows || other == rows;
  if (!meant || (one == rows && other == cols) || (one == cols && other == rows)) return;
  throw InputError(std::format(
      "line {} gives the size {} by {}, and {} rows of {} cells follow: correct it, or delete it",
      line.number, one, other, rows, cols));
}

}  // namespace

bool has_word(std::string_view text) {
  std::array<std::string_view, 3> last;
  while (!text.empty()) {
    last = {last[1], last[2], cut_character(text)};
    const auto [a, b, c] = last;
    if (b == c || letter_weight(b) == 0 || letter_weight(c) == 0) continue;
    const int third = a != b && a != c ? letter_weight(a) : 0;
    if (letter_weight(b) + letter_weight(c) + third >= 6) return true;
  }
  return false;
}

std::span<const Line> without_prose(std::span<const Line> lines, RowReader& reader,
                                    const Legend& legend) {
  if (lines.empty()) return lines;
  const Tally middle(lines[lines.size() / 2], reader, legend);
  enum class Kind : std::uint8_t { empty, prose, row };
  const auto kind_of = [&](const Line& line) {
    Tally tally(line, reader, legend);
    if (tally.known + tally.unknown == 0) return Kind::empty;
    const bool fits = tally.width == middle.width;
    // A comment's mark is no wall, unless the line is as long as a row.
    if (trim(line.text).starts_with("# ") && !fits) --tally.known;
    const bool words = tally.unknown >= tally.known && has_word(line.text);
    // Beside rows that are understood, a line need not have words to be none of them.
    const bool stranger = middle.unknown == 0 && !fits && tally.unknown > tally.known &&
                          has_few_symbols(line.text, legend);
    const auto sizes = sizes_in(line.text);
    const bool size = sizes && (!fits || (middle.unknown == 0 && tally.unknown > 0)) &&
                      (sizes->first == middle.width || sizes->second == middle.width);
    return words || stranger || size || line.text.starts_with("```") ? Kind::prose : Kind::row;
  };
  // If no row is left, the words are symbols after all.
  const auto length_of_prose = [&](const auto& first, const auto& last) {
    std::size_t length = 0;
    for (auto line = first; line != last; ++line) {
      const Kind kind = kind_of(*line);
      if (kind == Kind::row) return length;
      if (kind == Kind::prose) length = line - first + 1;
    }
    return std::size_t{0};
  };
  const std::span<const Line> above = lines.first(length_of_prose(lines.begin(), lines.end()));
  std::span<const Line> rows = lines.subspan(above.size());
  rows = rows.first(rows.size() - length_of_prose(rows.rbegin(), rows.rend()));
  // A few known symbols among pages of other text are no plan either.
  refuse_unless_grid(middle.unknown > middle.known ? lines : rows, reader, legend);
  if (const auto sizes = above.empty() ? std::nullopt : sizes_in(above.back().text)) {
    const auto filled = [&](const Line& line) { return kind_of(line) != Kind::empty; };
    if (std::ranges::all_of(rows, filled)) {
      check_size_line(above.back(), *sizes, std::ssize(rows), middle.width);
    }
  }
  return rows;
}

}  // namespace vacate::plan
