// Lays sketches out as panels, each with its caption and coordinates, above one key.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "draw/canvas.hpp"

namespace vacate::draw {

class Page {
 public:
  /// A page for `panels` at a time of `sketches`, so that every frame of a film has one layout.
  Page(std::span<const Sketch> sketches, int panels);

  [[nodiscard]] Canvas paint(std::span<const Sketch> sketches) const;

 private:
  void paint_coordinates(Canvas& canvas, Point grid, const Sketch& sketch) const;
  void paint_tiles(Canvas& canvas, Point grid, const Sketch& sketch) const;
  void enlarge_exits(Canvas& canvas, Point grid, const Sketch& sketch) const;
  /// Returns the x at which the key ends.
  int paint_key(Canvas& canvas, Point corner) const;

  std::vector<KeyEntry> key_;
  std::uint32_t hottest_ = 0;
  int across_ = 1;  ///< panels in a row
  int down_ = 1;
  // In pixels.
  int tile_ = 1;
  int row_labels_ = 0;
  int panel_width_ = 0;
  int panel_height_ = 0;
};

}  // namespace vacate::draw
