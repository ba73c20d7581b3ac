// What in a text is not the grid: titles, notes and size lines, or all of it.
#pragma once

#include <span>

#include "plan/lines.hpp"

namespace vacate::plan {

/// Three different letters in a row, of any alphabet, or two different ideographs.
bool has_word(std::string_view text);

/// The lines between the titles above and the notes below. A text that is no grid at all, and a
/// size line that the grid contradicts, are InputErrors.
std::span<const Line> without_prose(std::span<const Line> lines, RowReader& reader,
                                    const Legend& legend);

}  // namespace vacate::plan
