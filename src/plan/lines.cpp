#include "plan/lines.hpp"

#include <format>

#include "base/words.hpp"
#include "vacate/error.hpp"

namespace vacate::plan {
namespace {

std::string_view cut_word(std::string_view& text) {
  const std::string_view word(text.begin(), std::ranges::find_if(text, is_blank));
  text = trim(text.substr(word.size()));
  return word;
}

/// A separator between quotes is part of the cell.
std::string_view cut_field(std::string_view& text, char separator) {
  const std::size_t closing = text.starts_with('"') ? text.find('"', 1) : std::string_view::npos;
  if (closing == std::string_view::npos) return trim(cut(text, separator));
  const std::string_view field = text.substr(0, text.find(separator, closing));
  text.remove_prefix(std::min(text.size(), field.size() + 1));
  return trim(field);
}

std::string_view unquote(std::string_view symbol) {
  const bool quoted = symbol.size() >= 2 && symbol.front() == '"' && symbol.back() == '"';
  return quoted ? trim(symbol.substr(1, symbol.size() - 2)) : symbol;
}

}  // namespace

std::string_view cut_character(std::string_view& text) {
  std::size_t size = 1;
  while (size < text.size() && (static_cast<unsigned char>(text[size]) & 0xC0U) == 0x80U &&
         static_cast<unsigned char>(text[0]) >= 0xC0U) {
    ++size;
  }
  const std::string_view character = text.substr(0, size);
  text.remove_prefix(size);
  return character;
}

std::vector<Line> split_lines(std::string_view text) {
  // Leaves room for a title, and for a line of blanks after every row.
  constexpr std::size_t kMostLines = std::size_t{3} * kMaxSide;
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  std::vector<Line> lines;
  std::int64_t number = 0;
  while (!text.empty()) {
    std::string_view piece = cut(text, '\n');
    do {
      const Line line{cut(piece, '\r'), ++number};
      if (!line.text.empty()) lines.push_back(line);
      if (lines.size() > kMostLines) {
        throw InputError(std::format("over {} lines, and a plan has at most {} rows: crop it",
                                     kMostLines, kMaxSide));
      }
    } while (!piece.empty());
  }
  return lines;
}

std::string_view RowReader::content(const Line& line) const {
  const bool blanks_count = separator_ == '\t' || legend_.find(" ");
  return blanks_count ? line.text : trim(line.text);
}

const std::vector<std::string_view>& RowReader::symbols(const Line& line) {
  symbols_.clear();
  const std::string_view whole = content(line);
  std::string_view text = whole;
  while (!text.empty() && symbols_.size() <= kMaxSide) {
    if (separator_ == kNoSeparator) {
      symbols_.push_back(cut_character(text));
    } else {
      symbols_.push_back(unquote(separator_ == ' ' ? cut_word(text) : cut_field(text, separator_)));
    }
  }
  if (separator_ != kNoSeparator && whole.ends_with(separator_)) symbols_.emplace_back();
  if (symbols_.size() > kMaxSide) {
    throw InputError(std::format("line {} has over {} cells, the most that a row may have: crop it",
                                 line.number, kMaxSide));
  }
  return symbols_;
}

/// The fast way for the usual row. It appends nothing unless every byte is a known symbol.
bool RowReader::read_characters(std::string_view text) {
  if (separator_ != kNoSeparator || text.size() > kMaxSide) return false;
  const std::size_t start = draft_.cells.size();
  draft_.cells.resize(start + text.size());
  Cell* cell = draft_.cells.data() + start;
  for (const char& character : text) {
    const std::optional<Cell> known = legend_.find({&character, 1});
    if (!known) {
      draft_.cells.resize(start);
      return false;
    }
    *cell++ = *known;
  }
  return true;
}

void RowReader::read_symbols(const Line& line) {
  const std::vector<std::string_view>& row = symbols(line);
  empty_in_col.resize(std::max(empty_in_col.size(), row.size()));
  for (std::size_t col = 0; col < row.size(); ++col) {
    const std::optional<Cell> known = legend_.find(row[col]);
    draft_.cells.push_back(known.value_or(Cell::floor));
    if (known && row[col].size() > 3 && kind_named(row[col])) {
      const auto beside = [&](std::size_t other) {
        return other < row.size() && !kind_named(row[other]) && legend_.find(row[other]) == known;
      };
      names.note(line.number, col + 1, beside(col - 1) || beside(col + 1));
    }
    if (known) continue;
    if (row[col].empty()) {
      ++empty_in_row.back();
      ++empty_in_col[col];
    } else if (!unknown_.has(row[col])) {
      note_unknown(row[col], line, col);
    }
  }
}

void RowReader::note_unknown(std::string_view symbol, const Line& line, std::size_t col) {
  const auto known = [&](const char& character) { return legend_.find({&character, 1}); };
  if (separator_ == ' ' && !number_written(symbol) &&
      std::ranges::all_of(symbol, [&](char c) { return known(c).has_value(); })) {
    throw InputError(std::format(
        "line {} has no spaces within {}, while other cells have spaces between them. If a space "
        "is floor, add --legend space=floor; if not, space all cells or none",
        line.number, quote(symbol)));
  }
  unknown_.add(symbol, std::format("line {}, column {}", line.number, col + 1));
}

void RowReader::read(const Line& line) {
  if (draft_.rows == kMaxSide) {
    throw InputError(
        std::format("line {}: a plan has at most {} rows: crop it", line.number, kMaxSide));
  }
  const std::size_t start = draft_.cells.size();
  empty_in_row.push_back(0);
  if (!read_characters(content(line))) read_symbols(line);
  const int cols = static_cast<int>(draft_.cells.size() - start);
  if (draft_.rows++ == 0) {
    draft_.cols = cols;
    first_line_ = line.number;
  }
  if (cols != draft_.cols) {
    unknown_.throw_if_any();
    throw InputError(std::format(
        "line {}, column {}: the row has {} cells, and line {} has {}. Make all rows equally long",
        line.number, std::min(cols, draft_.cols) + 1, cols, first_line_, draft_.cols));
  }
}

Draft RowReader::take() {
  unknown_.throw_if_any();
  if (draft_.cells.empty()) {
    throw InputError("there are no cells: write a line per row, with # wall, E exit and . floor");
  }
  return std::move(draft_);
}

}  // namespace vacate::plan
