// Sketches as arrays of pixels.
#include <algorithm>
#include <cstring>

#include "draw/page.hpp"
#include "rooms/limits.hpp"

namespace vacate {
namespace {

/// One layout for whatever these rooms may show, so that all their frames have one size.
draw::Page page_for(const Sketch& like, bool fire) {
  std::vector<draw::Ink> inks{draw::kWall, draw::kExit, draw::kPerson};
  if (fire) inks.insert(inks.end(), {draw::kFire, draw::kSmoke});
  std::vector<Sketch> kinds(inks.size(), like);
  for (std::size_t kind = 0; kind < inks.size(); ++kind) {
    kinds[kind].inks[0] = inks[kind];
    std::ranges::replace(kinds[kind].inks, draw::kNoWayOut, draw::kWall);
    kinds[kind].caption = "step 2147483647";
  }
  return {kinds, 1};
}

/// Most rows of a picture repeat the one above.
void colour_in(draw::Canvas& canvas, draw::Colour* to) {
  const std::array<draw::Colour, 256>& palette = draw::palette();
  const std::size_t width = canvas.width();
  const draw::Ink* from = canvas.pixels().data();
  for (int row = 0; row < canvas.height(); ++row, from += width, to += width) {
    if (row > 0 && std::memcmp(from, from - width, width) == 0) {
      std::copy_n(to - width, width, to);
    } else {
      std::transform(from, from + width, to, [&](draw::Ink ink) { return palette[ink]; });
    }
  }
}

}  // namespace

Pictures to_rgb(std::span<const Sketch> sketches, bool fire) {
  Pictures pictures{.pixels = std::make_unique<std::uint8_t[]>(0)};
  if (sketches.empty()) return pictures;
  const draw::Page page = page_for(sketches.front(), fire);
  for (std::size_t i = 0; i < sketches.size(); ++i) {
    draw::Canvas canvas = page.paint(sketches.subspan(i, 1));
    const std::size_t size = canvas.pixels().size();
    if (i == 0) {
      const std::size_t bytes = sketches.size() * size * sizeof(draw::Colour);
      require_memory({}, static_cast<double>(bytes));
      pictures = {static_cast<std::size_t>(canvas.height()),
                  static_cast<std::size_t>(canvas.width()),
                  std::make_unique_for_overwrite<std::uint8_t[]>(bytes)};
    }
    colour_in(canvas, reinterpret_cast<draw::Colour*>(pictures.pixels.get()) + i * size);
  }
  return pictures;
}

}  // namespace vacate
