// Plans as users bring them: text, spreadsheets' exports, MovingAI maps, NumPy arrays and PNGs.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "vacate/plan.hpp"

namespace vacate {

/// The side of a cell.
inline constexpr double kCellMetres = 0.4;

struct ReadOptions {
  /// Lists such as `_=floor,F=wall,2=exit`. They add to a format's own symbols, or override them.
  /// A PNG's symbols are colours, such as `#ff0000` or `red`.
  std::vector<std::string> legend;
  /// The scale of a PNG, which is then resampled to cells. Without it a pixel is a cell.
  std::optional<double> metres_per_pixel;
  bool pooled = false;  ///< the legend serves other files too, so a PNG need not use all of it
};

/// The content decides the format, not the file's name. The plan is named after the path.
Plan read_plan(const std::filesystem::path& file, const ReadOptions& options = {});
/// The same, for a file that is already in memory.
Plan decode_plan(std::string_view bytes, const ReadOptions& options = {}, std::string name = {});

/// Text that reads back as the same plan: a line per row, with `separator` between its cells.
std::string plan_text(const Plan& plan, std::string_view separator = {});

/// Where plans were read from, if they were: their names.
std::vector<std::filesystem::path> files_of(std::span<const Plan> plans);

}  // namespace vacate
