// Text as lines, and lines as rows of cells: what plain, separated and MovingAI text share.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "plan/draft.hpp"
#include "plan/legend.hpp"

namespace vacate::plan {

struct Line {
  std::string_view text;
  std::int64_t number = 0;  ///< from 1, as an editor counts
};

/// Removes one UTF-8 character from the front of `text`.
std::string_view cut_character(std::string_view& text);

/// The lines that are not empty, without their ends.
std::vector<Line> split_lines(std::string_view text);

/// As a separator: every character is a cell.
inline constexpr char kNoSeparator = '\0';

/// The cells of a sheet that hold a kind's name, such as `wall`, and the box around them.
struct NamedCells {
  void note(std::int64_t line, std::size_t column, bool beside_its_symbol) {
    if (count++ == 0) first_line = line;
    last_line = line;
    first_column = std::min(first_column, column);
    last_column = std::max(last_column, column);
    explains |= beside_its_symbol;
  }

  std::int64_t count = 0;
  std::int64_t first_line = 0;
  std::int64_t last_line = 0;
  std::size_t first_column = SIZE_MAX;
  std::size_t last_column = 0;
  bool explains = false;  ///< one stands beside a symbol of the same kind
};

/// Turns lines into rows. In messages a column is a cell's number in its line, from 1.
class RowReader {
 public:
  RowReader(const Legend& legend, char separator) : legend_(legend), separator_(separator) {}

  /// The line's symbols, without blanks and quotes around them. They last until the next call.
  const std::vector<std::string_view>& symbols(const Line& line);
  /// Appends the line as a row, which must be as long as the first.
  void read(const Line& line);
  /// Hands over the rows, unless they held unknown symbols.
  Draft take();

  /// How many cells were empty, and so floor, in each row and in each column.
  std::vector<int> empty_in_row;
  std::vector<int> empty_in_col;
  NamedCells names;

 private:
  [[nodiscard]] std::string_view content(const Line& line) const;
  bool read_characters(std::string_view text);
  void read_symbols(const Line& line);
  void note_unknown(std::string_view symbol, const Line& line, std::size_t col);

  const Legend& legend_;
  char separator_;
  std::vector<std::string_view> symbols_;
  UnknownSymbols unknown_;
  Draft draft_;
  std::int64_t first_line_ = 0;
};

}  // namespace vacate::plan
