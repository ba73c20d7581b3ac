// A picture of a plan: dark is wall, light is floor and green is exit.
#include <png.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <mdspan>
#include <memory>

#include "plan/readers.hpp"
#include "vacate/error.hpp"

namespace vacate::plan {
namespace {

constexpr std::int64_t kMostPixels = std::int64_t{kMaxSide} * kMaxSide;
/// Deflate packs at most 1,032 bytes into one, and a byte holds at most 8 pixels.
constexpr std::int64_t kMostPixelsPerByte = std::int64_t{1032} * 8;

struct Pixel {
  std::uint8_t red;
  std::uint8_t green;
  std::uint8_t blue;
  std::uint8_t alpha;
};

/// A cell takes the highest of its pixels, which keeps thin walls and thin exits.
static_assert(Cell::floor < Cell::wall && Cell::wall < Cell::exit);

Cell classify(Pixel pixel) {
  constexpr int kGreenLead = 40;
  const auto on_white = [&](int level) { return 255 - (255 - level) * pixel.alpha / 255; };
  const int red = on_white(pixel.red);
  const int green = on_white(pixel.green);
  const int blue = on_white(pixel.blue);
  if (green - std::max(red, blue) >= kGreenLead) return Cell::exit;
  const int luma = (299 * red + 587 * green + 114 * blue) / 1000;
  return luma < 128 ? Cell::wall : Cell::floor;
}

struct Stretch {
  std::int64_t begin;
  std::int64_t end;
};

/// Along one side, the pixels of each cell. Every pixel is in a cell and every cell has a pixel.
std::vector<Stretch> stretches(std::int64_t pixels, double cells_per_pixel) {
  const double cells = std::max(1.0, std::round(static_cast<double>(pixels) * cells_per_pixel));
  if (cells > kMaxSide) {
    throw InputError(std::format(
        "a side of {} pixels makes {:.6g} cells, and the most is {}: crop the picture, or give a "
        "smaller --metres-per-pixel",
        pixels, cells, kMaxSide));
  }
  const auto pixel_at = [&](double cell) {
    const double exact = cells_per_pixel > 1 ? std::floor((cell + 0.5) / cells_per_pixel)
                                             : std::round(cell / cells_per_pixel);
    return static_cast<std::int64_t>(std::min(exact, static_cast<double>(pixels - 1)));
  };
  std::vector<Stretch> all;
  for (int cell = 0; cell < static_cast<int>(cells); ++cell) {
    all.push_back({pixel_at(cell), std::max(pixel_at(cell) + 1, pixel_at(cell + 1))});
  }
  all.back().end = pixels;
  return all;
}

[[noreturn]] void refuse_damaged(std::string_view cause) {
  throw InputError(std::format("the PNG is damaged or cut short ({}): export it again", cause));
}

}  // namespace

Draft read_png(std::string_view bytes, const ReadOptions& options) {
  const double metres = options.metres_per_pixel.value_or(kCellMetres);
  if (!std::isfinite(metres) || metres <= 0) {
    throw InputError(std::format("--metres-per-pixel is {}: it must be above 0", metres));
  }
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  const std::unique_ptr<png_image, decltype(&png_image_free)> release(&image, png_image_free);
  if (png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()) == 0) {
    refuse_damaged(image.message);
  }
  const std::int64_t height = image.height;
  const std::int64_t width = image.width;
  if (height * width > kMostPixels) {
    throw InputError(std::format("a picture of {}x{} pixels: crop or shrink it to at most {}",
                                 height, width, kMostPixels));
  }
  if (height * width > kMostPixelsPerByte * std::ssize(bytes)) refuse_damaged("too little data");
  const std::vector<Stretch> rows = stretches(height, metres / kCellMetres);
  const std::vector<Stretch> cols = stretches(width, metres / kCellMetres);

  image.format = PNG_FORMAT_RGBA;
  image.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  // Unlike a vector, this touches no memory that a damaged file never fills.
  const auto pixels = std::make_unique_for_overwrite<Pixel[]>(height * width);
  if (png_image_finish_read(&image, nullptr, pixels.get(), 0, nullptr) == 0) {
    refuse_damaged(image.message);
  }

  const std::mdspan picture(pixels.get(), height, width);
  Draft draft = Draft::filled(std::ssize(rows), std::ssize(cols), Cell::floor);
  for (int row = 0; row < draft.rows; ++row) {
    for (std::int64_t y = rows[row].begin; y < rows[row].end; ++y) {
      for (int col = 0; col < draft.cols; ++col) {
        Cell& cell = draft.at(row, col);
        for (std::int64_t x = cols[col].begin; x < cols[col].end; ++x) {
          cell = std::max(cell, classify(picture[y, x]));
        }
      }
    }
  }
  return draft;
}

}  // namespace vacate::plan
