#include "draw/page.hpp"

#include <algorithm>
#include <cmath>

#include "vacate/error.hpp"

namespace vacate::draw {
namespace {

// In pixels.
constexpr int kMargin = 16;
constexpr int kGap = 6;
constexpr int kTick = 3;
constexpr int kLine = Canvas::kLetterHeight + kGap;
constexpr int kAboveGrid = 2 * kLine + kGap;
constexpr int kLargestTile = 40;
constexpr int kSmallestRuledTile = 8;
constexpr int kSmallestExit = 3;

int width_of_last_label(int tiles, int block) {
  return Canvas::width_of(std::to_string(tiles * block - 1));
}

}  // namespace

Page::Page(std::span<const Sketch> sketches, int panels) : key_(key_of(sketches)) {
  if (sketches.empty()) throw InputError("a picture needs at least one sketch");
  const Sketch& first = sketches[0];
  int captions = 0;
  for (const Sketch& sketch : sketches) {
    if (sketch.rows != first.rows || sketch.cols != first.cols || sketch.inks.empty() ||
        std::ssize(sketch.inks) != std::int64_t{first.rows} * first.cols) {
      throw InputError("the sketches of a picture differ in size: make them with one Sketcher");
    }
    captions = std::max(captions, Canvas::width_of(sketch.caption));
    hottest_ = std::max(hottest_, sketch.hottest);
  }
  // The page comes out a little wider than tall, whatever the room's shape.
  const double square = std::sqrt(1.5 * panels * first.rows / first.cols);
  across_ = std::clamp(static_cast<int>(std::lround(square)), 1, panels);
  down_ = (panels + across_ - 1) / across_;
  const int side = panels == 1 ? 800 : 520;
  tile_ = std::clamp(side / std::max(first.rows, first.cols), 1, kLargestTile);
  row_labels_ = width_of_last_label(first.rows, first.block) + kGap;
  const int grid = first.cols * tile_ + width_of_last_label(first.cols, first.block) / 2;
  panel_width_ = std::max(row_labels_ + grid, captions) + kMargin;
  panel_height_ = kAboveGrid + first.rows * tile_ + kMargin;
}

Canvas Page::paint(std::span<const Sketch> sketches) const {
  Canvas nowhere(0, 0);
  const int key_end = paint_key(nowhere, {kMargin, 0});
  const int key_top = kMargin + down_ * panel_height_;
  Canvas canvas(std::max(kMargin + across_ * panel_width_, key_end), key_top + kLine + kGap);
  for (int panel = 0; panel < std::ssize(sketches); ++panel) {
    const Point corner{kMargin + panel % across_ * panel_width_,
                       kMargin + panel / across_ * panel_height_};
    const Point grid{corner.x + row_labels_, corner.y + kAboveGrid};
    canvas.write(corner, sketches[panel].caption);
    paint_coordinates(canvas, grid, sketches[panel]);
    paint_tiles(canvas, grid, sketches[panel]);
    if (tile_ < kSmallestExit) enlarge_exits(canvas, grid, sketches[panel]);
  }
  paint_key(canvas, {kMargin, key_top});
  return canvas;
}

void Page::paint_coordinates(Canvas& canvas, Point grid, const Sketch& sketch) const {
  const auto pitch_for = [&](int pixels) {
    return label_pitch((pixels * sketch.block + tile_ - 1) / tile_);
  };
  const auto centre = [&](int cell) { return cell / sketch.block * tile_ + tile_ / 2; };
  const int col_pitch = pitch_for(width_of_last_label(sketch.cols, sketch.block) + 2 * kGap);
  for (int col = 0; col < sketch.cols * sketch.block; col += col_pitch) {
    const std::string label = std::to_string(col);
    const int x = grid.x + centre(col);
    canvas.write({x - Canvas::width_of(label) / 2 + 1, grid.y - kLine}, label);
    canvas.fill({x, grid.y - kTick}, 1, kTick, kLettering);
  }
  const int row_pitch = std::max(pitch_for(kLine + kGap), col_pitch);
  for (int row = 0; row < sketch.rows * sketch.block; row += row_pitch) {
    const std::string label = std::to_string(row);
    const int y = grid.y + centre(row);
    canvas.write({grid.x - kGap - Canvas::width_of(label), y - Canvas::kLetterHeight / 2}, label);
    canvas.fill({grid.x - kTick, y}, kTick, 1, kLettering);
  }
}

void Page::paint_tiles(Canvas& canvas, Point grid, const Sketch& sketch) const {
  const bool ruled = tile_ >= kSmallestRuledTile && sketch.block == 1;
  const int inside = ruled ? tile_ - 1 : tile_;
  const int inset = tile_ / 8;
  canvas.fill({grid.x - 1, grid.y - 1}, sketch.cols * tile_ + 2, sketch.rows * tile_ + 2, kRuling);
  auto next = sketch.inks.begin();
  for (int y = grid.y; y < grid.y + sketch.rows * tile_; y += tile_) {
    for (int x = grid.x; x < grid.x + sketch.cols * tile_; x += tile_) {
      const Ink ink = *next++;
      if (ruled && is_mix(ink) && Mix::of(ink).people > 0) {
        canvas.fill({x, y}, inside, inside, Mix::of(ink).smoke ? kSmoke : kFloor);
        canvas.disc({x + inset, y + inset}, inside - 2 * inset, kPerson);
      } else {
        const int size = ink == kWall ? tile_ : inside;
        canvas.fill({x, y}, size, size, ink);
      }
    }
  }
}

void Page::enlarge_exits(Canvas& canvas, Point grid, const Sketch& sketch) const {
  for (int i = 0; i < std::ssize(sketch.inks); ++i) {
    if (sketch.inks[i] != kExit) continue;
    const Point corner{grid.x + i % sketch.cols * tile_ - 1, grid.y + i / sketch.cols * tile_ - 1};
    canvas.fill(corner, tile_ + 2, tile_ + 2, kExit);
  }
}

int Page::paint_key(Canvas& canvas, Point corner) const {
  constexpr int kSwatch = Canvas::kLetterHeight;
  const auto label = [&](std::string_view text, int gap) {
    canvas.write(corner, text);
    corner.x += Canvas::width_of(text) + gap;
  };
  for (const KeyEntry& entry : key_) {
    canvas.fill(corner, kSwatch, kSwatch, entry.ink);
    corner.x += kSwatch + kGap;
    label(entry.name, kMargin);
  }
  if (hottest_ > 0) {
    constexpr int kStripe = 4;
    label("0", kGap);
    for (int level = 0; level < kHeatLevels; ++level, corner.x += kStripe) {
      canvas.fill(corner, kStripe, kSwatch, static_cast<Ink>(kCoolest + level));
    }
    corner.x += kGap;
    label(std::to_string(hottest_), kMargin);
  }
  return corner.x;
}

}  // namespace vacate::draw
