// Text with a character per cell, or with separators between the cells as spreadsheets save it.

#include <format>
#include <numeric>

#include "base/words.hpp"
#include "plan/prose.hpp"
#include "plan/readers.hpp"
#include "vacate/error.hpp"

namespace vacate::plan {
namespace {

bool is_made_of(const Line& line, std::string_view characters) {
  return line.text.find_first_not_of(characters) == std::string_view::npos;
}

/// As in `1,0 0,0`.
bool has_decimal_commas(std::string_view text, char separator) {
  if (!text.contains(separator)) return false;
  while (!text.empty()) {
    const std::string_view cell = trim(cut(text, separator));
    if (!cell.empty() && !number_written(cell)) return false;
  }
  return true;
}

/// The middle line decides, since titles and notes are at the ends.
char find_separator(std::span<const Line> lines, const Legend& legend) {
  std::vector<std::string_view> filled;
  for (const Line& line : lines) {
    if (!is_made_of(line, " \t,;\"")) filled.push_back(line.text);
  }
  if (filled.empty()) return kNoSeparator;
  const std::string_view sample = filled[filled.size() / 2];
  const std::string_view inner = trim(sample);
  for (const char blank : {'\t', ' '}) {
    if (inner.contains(',') && has_decimal_commas(inner, blank)) return blank;
  }
  for (const char& separator : std::string_view(";,\t ")) {
    if (inner.find(separator) != std::string_view::npos && !legend.find({&separator, 1})) {
      return separator;
    }
  }
  const bool one_cell = legend.find(inner) || inner.starts_with('"');
  return one_cell && sample.find('\t') != std::string_view::npos ? '\t' : kNoSeparator;
}

/// The rows, or the columns, that hold anything but empty cells.
std::vector<int> filled_lanes(const std::vector<int>& empty, int lanes, int length) {
  std::vector<int> filled;
  for (int lane = 0; lane < lanes; ++lane) {
    if (empty[lane] < length) filled.push_back(lane);
  }
  return filled;
}

/// The first lane from `from` on that `filled` skips.
int first_gap(const std::vector<int>& filled, int from) {
  for (const int lane : filled) from += static_cast<int>(lane == from);
  return from;
}

/// Has floor, and none of it on the edge.
bool is_enclosed(const Draft& draft) {
  for (int row = 0; row < draft.rows; ++row) {
    const int step = row == 0 || row == draft.rows - 1 ? 1 : std::max(1, draft.cols - 1);
    for (int col = 0; col < draft.cols; col += step) {
      if (is_floor(draft.at(row, col))) return false;
    }
  }
  return std::ranges::any_of(draft.cells, is_floor);
}

[[noreturn]] void refuse_empty(std::string_view lane, std::int64_t number) {
  throw InputError(
      std::format("{} {} has only empty cells, which could be floor or just spacing. Delete it, or "
                  "keep it with "
                  "--legend empty=floor",
                  lane, number));
}

/// An empty cell is floor, but a wholly empty row or column may be only the sheet around the plan.
/// It is that if the rest is a closed building, and floor if the rest is open and has empty floor,
/// unless it is next to a title or a note: `lines` are those of `written` that are neither.
Draft without_margins(Draft draft, const RowReader& reader, std::span<const Line> lines,
                      std::span<const Line> written) {
  const std::int64_t empty = std::reduce(reader.empty_in_row.begin(), reader.empty_in_row.end());
  if (empty == 0) return draft;
  const std::vector<int> rows = filled_lanes(reader.empty_in_row, draft.rows, draft.cols);
  const std::vector<int> cols = filled_lanes(reader.empty_in_col, draft.cols, draft.rows);
  const std::int64_t margin = std::ssize(draft.cells) - std::ssize(rows) * std::ssize(cols);
  if (margin == 0 || rows.empty()) return draft;

  Draft rest{static_cast<int>(rows.size()), static_cast<int>(cols.size()), {}};
  for (const int row : rows) {
    for (const int col : cols) rest.cells.push_back(draft.at(row, col));
  }
  const bool enclosed = is_enclosed(rest);
  const bool floor_is_written = empty == margin && std::ranges::contains(rest.cells, Cell::floor);
  if (enclosed && floor_is_written) return rest;
  if (!enclosed && !floor_is_written) {
    if (rows.front() > 0 && &lines.front() != &written.front())
      refuse_empty("line", lines.front().number);
    if (rows.back() + 1 < draft.rows && &lines.back() != &written.back())
      refuse_empty("line", lines.back().number);
    return draft;
  }

  const int row = first_gap(rows, enclosed ? rows.front() : 0);
  const int col = first_gap(cols, enclosed ? cols.front() : 0);
  if (enclosed && row > rows.back() && col > cols.back()) return rest;
  if (row < (enclosed ? rows.back() : draft.rows)) refuse_empty("line", lines[row].number);
  refuse_empty("column", col + 1);
}

/// A few names in a sheet of symbols are its key if they stand beside those, or apart from the
/// rest.
void refuse_key(const RowReader& reader, std::int64_t rows, std::int64_t cols) {
  const NamedCells& names = reader.names;
  const std::int64_t empty = std::reduce(reader.empty_in_row.begin(), reader.empty_in_row.end());
  if (names.count == 0 || 2 * names.count >= rows * cols - empty) return;
  const auto has_gap = [](const std::vector<int>& empty_in, std::int64_t lanes,
                          std::int64_t length) {
    const std::vector<int> filled =
        filled_lanes(empty_in, static_cast<int>(lanes), static_cast<int>(length));
    return filled.back() - filled.front() >= std::ssize(filled);
  };
  const bool apart =
      has_gap(reader.empty_in_row, rows, cols) || has_gap(reader.empty_in_col, cols, rows);
  if (!names.explains && !apart) return;
  throw InputError(
      std::format("the words in lines {} to {}, columns {} to {}, look like a key to the symbols. "
                  "Delete the key "
                  "with its symbols; if they are part of the plan, write them as symbols too",
                  names.first_line, names.last_line, names.first_column, names.last_column));
}

}  // namespace

Draft read_text(std::span<const Line> lines, const ReadOptions& options) {
  const Legend legend(options.legend);
  const char separator = find_separator(lines, legend);
  const std::string_view blanks = separator == '\t' ? " " : legend.find(" ") ? "\t" : " \t";
  std::vector<Line> written;
  for (const Line& line : lines) {
    if (!is_made_of(line, blanks)) written.push_back(line);
  }
  RowReader reader(legend, separator);
  const std::span<const Line> rows = without_prose(written, reader, legend);
  for (const Line& line : rows) reader.read(line);
  Draft draft = reader.take();
  refuse_key(reader, draft.rows, draft.cols);
  return without_margins(std::move(draft), reader, rows, written);
}

}  // namespace vacate::plan
