#include "draw/canvas.hpp"

#include <algorithm>

#include "base/words.hpp"

namespace vacate::draw {
namespace {

constexpr int kDot = 2;  // pixels to a dot of a letter
constexpr int kDotsAcross = Canvas::kLetterWidth / kDot;
constexpr int kDotsDown = Canvas::kLetterHeight / kDot;

struct Typeface {
  std::string_view letters;
  std::array<std::string_view, kDotsDown> dots;
};

constexpr std::array<Typeface, 3> kTypefaces{{
    {"0123456789,:.-",
     {" ###    #    ###  ####     #  #####  ###  #####  ###   ###                          ",
      "#   #  ##   #   #     #   ##  #     #         # #   # #   #         #               ",
      "#  ##   #       #     #  # #  ####  #        #  #   # #   #         #               ",
      "# # #   #      #   ###  #  #      # ####    #    ###   ####                    ###  ",
      "##  #   #     #       # #####     # #   #   #   #   #     #   #     #               ",
      "#   #   #    #        #    #  #   # #   #   #   #   #     #   #     #               ",
      " ###   ###  ##### ####     #   ###   ###    #    ###   ###   #            #         "}},
    {"abcdefghijklm",
     {" ###  ####   ###  ####  ##### #####  ###  #   #  ###      # #   # #     #   # ",
      "#   # #   # #   # #   # #     #     #   # #   #   #       # #  #  #     ## ## ",
      "#   # #   # #     #   # #     #     #     #   #   #       # # #   #     # # # ",
      "##### ####  #     #   # ####  ####  #  ## #####   #       # ##    #     # # # ",
      "#   # #   # #     #   # #     #     #   # #   #   #       # # #   #     #   # ",
      "#   # #   # #   # #   # #     #     #   # #   #   #   #   # #  #  #     #   # ",
      "#   # ####   ###  ####  ##### #      ###  #   #  ###   ###  #   # ##### #   # "}},
    {"nopqrstuvwxyz",
     {"#   #  ###  ####   ###  ####   #### ##### #   # #   # #   # #   # #   # ##### ",
      "##  # #   # #   # #   # #   # #       #   #   # #   # #   # #   # #   #     # ",
      "# # # #   # #   # #   # #   # #       #   #   # #   # #   #  # #   # #     #  ",
      "#  ## #   # ####  #   # ####   ###    #   #   # #   # # # #   #     #     #   ",
      "#   # #   # #     # # # # #       #   #   #   # #   # # # #  # #    #    #    ",
      "#   # #   # #     #  #  #  #      #   #   #   #  # #  ## ## #   #   #   #     ",
      "#   #  ###  #      ## # #   # ####    #    ###    #   #   # #   #   #   ##### "}},
}};

}  // namespace

Canvas::Canvas(int width, int height)
    : width_(width), height_(height), pixels_(static_cast<std::size_t>(width) * height, kPaper) {}

void Canvas::fill(Point corner, int width, int height, Ink ink) {
  const int left = std::clamp(corner.x, 0, width_);
  const int right = std::clamp(corner.x + width, left, width_);
  for (int y = std::max(corner.y, 0); y < std::min(corner.y + height, height_); ++y) {
    std::fill_n(pixels_.begin() + std::ptrdiff_t{y} * width_ + left, right - left, ink);
  }
}

void Canvas::disc(Point corner, int diameter, Ink ink) {
  for (int y = 0; y < diameter; ++y) {
    // In half pixels from the centre.
    const int down = 2 * y + 1 - diameter;
    const auto outside = [&](int across) {
      return across * across + down * down > diameter * diameter;
    };
    int inset = 0;
    while (2 * inset < diameter && outside(2 * inset + 1 - diameter)) ++inset;
    fill({corner.x + inset, corner.y + y}, diameter - 2 * inset, 1, ink);
  }
}

void Canvas::write(Point corner, std::string_view text) {
  for (const char letter : text) {
    for (const Typeface& typeface : kTypefaces) {
      const std::size_t index = typeface.letters.find(lower(letter));
      if (index == std::string_view::npos) continue;
      for (int y = 0; y < kDotsDown; ++y) {
        for (int x = 0; x < kDotsAcross; ++x) {
          if (typeface.dots[y][index * kDotsAcross + x] == ' ') continue;
          fill({corner.x + x * kDot, corner.y + y * kDot}, kDot, kDot, kLettering);
        }
      }
    }
    corner.x += kLetterWidth;
  }
}

}  // namespace vacate::draw
