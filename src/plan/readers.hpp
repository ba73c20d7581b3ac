// One reader per format. Each takes a whole file and throws InputError for anything wrong in it.
#pragma once

#include <span>
#include <string_view>

#include "plan/draft.hpp"
#include "plan/lines.hpp"
#include "vacate/plan_file.hpp"

namespace vacate::plan {

Draft read_text(std::span<const Line> lines, const ReadOptions& options);

bool has_moving_ai_header(std::span<const Line> lines);
Draft read_moving_ai(std::span<const Line> lines, const ReadOptions& options);

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";
Draft read_npy(std::string_view bytes, const ReadOptions& options);

inline constexpr std::string_view kPngMagic = "\x89PNG";
Draft read_png(std::string_view bytes, const ReadOptions& options);

}  // namespace vacate::plan
