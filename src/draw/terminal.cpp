// A sketch as text. A tile is two characters wide, which makes it about square.
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <format>

#include "base/words.hpp"
#include "draw/ink.hpp"
#include "vacate/draw.hpp"

namespace vacate {
namespace {

constexpr std::string_view kPlain = "\x1b[0m";

std::string background(draw::Ink ink) {
  const draw::Colour colour = draw::palette()[ink];
  return std::format("\x1b[30;48;2;{};{};{}m", colour.red, colour.green, colour.blue);
}

std::string tiles(std::span<const draw::Ink> inks, bool colour) {
  std::string text;
  for (std::size_t i = 0; i < inks.size(); ++i) {
    if (colour && (i == 0 || inks[i] != inks[i - 1])) text += background(inks[i]);
    const bool colour_says_all = colour && draw::is_mix(inks[i]);
    text += colour_says_all ? ' ' : draw::symbol(inks[i]);
    if (colour || i + 1 < inks.size()) text += ' ';
  }
  return colour ? text.append(kPlain) : text;
}

std::string key_line(const Sketch& sketch, bool colour) {
  std::vector<std::string> entries;
  for (const draw::KeyEntry& entry : draw::key_of({&sketch, 1})) {
    entries.push_back(std::format("{} {}", tiles({&entry.ink, 1}, colour), entry.name));
  }
  if (sketch.hottest > 0) {
    constexpr std::array<draw::Ink, 2> kEnds{draw::kCoolest,
                                             draw::kCoolest + draw::kHeatLevels - 1};
    entries.push_back(std::format("{} least to {} most ({})", tiles({&kEnds[0], 1}, colour),
                                  tiles({&kEnds[1], 1}, colour), sketch.hottest));
  }
  std::string text = joined(entries, "   ") + '\n';
  if (sketch.block > 1) {
    text += std::format("a tile is {0}x{0} cells{1}\n", sketch.block,
                        colour ? "" : ": + some wall, p some people");
  }
  return text;
}

}  // namespace

Terminal Terminal::standard_output() {
  Terminal terminal;
  terminal.live = isatty(STDOUT_FILENO) != 0;
  terminal.colour = terminal.live && std::getenv("NO_COLOR") == nullptr;
  winsize size{};
  if (terminal.live && ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0) {
    terminal.lines = size.ws_row;
    terminal.columns = size.ws_col;
  }
  return terminal;
}

Extent Terminal::extent() const { return {std::max(lines - 5, 8), std::max((columns - 8) / 2, 8)}; }

std::string to_text(const Sketch& sketch, bool colour) {
  const auto digits = [&](int tiles) {
    return static_cast<int>(std::formatted_size("{}", (tiles - 1) * sketch.block));
  };
  const int margin = digits(sketch.rows);
  std::string text = sketch.caption.empty() ? "" : sketch.caption + '\n';

  std::string labels;
  const int pitch = draw::label_pitch(digits(sketch.cols) / 2 + 1);
  for (int col = 0; col < sketch.cols; col += pitch) {
    labels.resize(margin + 1 + 2 * col, ' ');
    labels += std::to_string(col * sketch.block);
  }
  text += labels + '\n';
  std::span<const draw::Ink> inks = sketch.inks;
  for (int row = 0; row < sketch.rows; ++row, inks = inks.subspan(sketch.cols)) {
    text += std::format("{:>{}} {}\n", row * sketch.block, margin,
                        tiles(inks.first(sketch.cols), colour));
  }
  return text + key_line(sketch, colour);
}

}  // namespace vacate
