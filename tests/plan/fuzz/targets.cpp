#include "targets.hpp"

#include <zlib.h>

#include <algorithm>
#include <sstream>

#include "vacate/error.hpp"
#include "vacate/plan_edits.hpp"
#include "vacate/plan_file.hpp"

namespace vacate::test {
namespace {

template <class Make>
bool survives(Make make) {
  std::optional<Plan> plan;
  try {
    plan = make();
  } catch (const InputError&) {
    return false;
  }
  const Plan again = parse_plan(plan_text(*plan));
  if (again.cols() != plan->cols() || !std::ranges::equal(again.cells(), plan->cells())) {
    throw std::logic_error("the plan changed when it was saved as text");
  }
  return true;
}

}  // namespace

std::string with_checksums(std::string png) {
  auto* bytes = reinterpret_cast<unsigned char*>(png.data());
  for (std::size_t at = 8; at + 12 <= png.size();) {
    std::size_t length = 0;
    for (int i = 0; i < 4; ++i) length = length << 8U | bytes[at + i];
    if (length > png.size() - at - 12) break;
    const auto sum = crc32(0, bytes + at + 4, length + 4);
    at += length + 12;
    for (int i = 0; i < 4; ++i) bytes[at - 1 - i] = static_cast<unsigned char>(sum >> (8 * i));
  }
  return png;
}

bool try_file(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG")) {
    const double metres = 0.01 * (1 + static_cast<unsigned char>(bytes.back()) % 100);
    const std::string png = with_checksums(std::string(bytes));
    return survives([&] { return decode_plan(png, {{}, metres}); });
  }
  survives([&] { return decode_plan(bytes, {{"space=floor,empty=wall,█=wall,;=fire"}}); });
  return survives([&] { return decode_plan(bytes, {{kSampleLegend}}); });
}

bool try_options(std::string_view bytes) {
  std::istringstream stream{std::string(bytes)};
  std::array<std::string, 4> words;
  for (std::string& word : words) std::getline(stream, word);
  return survives([&] {
    const Plan plan = decode_plan("####\nE.P#\n#.##\n##..\n", {{words[0]}});
    parse_zone(words[3]);
    return wall_outside(close_exits(add_exits(plan, {&words[1], 1}), {&words[2], 1}, true));
  });
}

}  // namespace vacate::test
