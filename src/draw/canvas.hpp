// Pixels in the palette's inks, with the few shapes and letters that a picture needs.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "draw/ink.hpp"

namespace vacate::draw {

struct Point {
  int x;
  int y;
};

/// A shape is placed by its top left corner, and clipped at the canvas's edge.
class Canvas {
 public:
  static constexpr int kLetterWidth = 12;
  static constexpr int kLetterHeight = 14;

  Canvas(int width, int height);

  void fill(Point corner, int width, int height, Ink ink);
  void disc(Point corner, int diameter, Ink ink);
  /// In capitals. A character that is no letter, digit or one of `,:.-` leaves a gap.
  void write(Point corner, std::string_view text);
  static int width_of(std::string_view text) {
    return static_cast<int>(text.size()) * kLetterWidth;
  }

  [[nodiscard]] int width() const { return width_; }
  [[nodiscard]] int height() const { return height_; }
  [[nodiscard]] std::span<Ink> pixels() { return pixels_; }

 private:
  int width_;
  int height_;
  std::vector<Ink> pixels_;
};

}  // namespace vacate::draw
