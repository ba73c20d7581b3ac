// A picture of a plan.
#include <png.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <mdspan>
#include <memory>

#include "plan/colours.hpp"
#include "plan/readers.hpp"
#include "vacate/error.hpp"

namespace vacate::plan {
namespace {

constexpr std::int64_t kMostPixels = std::int64_t{kMaxSide} * kMaxSide;
/// Deflate packs at most 1,032 bytes into one, and a byte holds at most 8 pixels.
constexpr std::int64_t kMostPixelsPerByte = std::int64_t{1032} * 8;

/// A cell takes the first of these that one of its pixels has, which keeps thin walls and exits.
constexpr std::array kPrecedence{Cell::exit, Cell::wall, Cell::fire, Cell::person, Cell::floor};

Cell stronger(Cell one, Cell other) {
  if (one == other) return one;
  return std::ranges::find(kPrecedence, one) < std::ranges::find(kPrecedence, other) ? one : other;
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

/// libpng's full interface, since its simple one misreads interlaced 16-bit pictures.
class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : unread_(bytes) {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, this, [](png_structp png, png_bytep to, std::size_t size) {
      std::string_view& unread = static_cast<Decoder*>(png_get_io_ptr(png))->unread_;
      if (size > unread.size()) png_error(png, "read beyond end of data");
      unread.remove_prefix(unread.copy(reinterpret_cast<char*>(to), size));
    });
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { png_destroy_read_struct(&png_, &info_, nullptr); }

  /// Height and width.
  std::pair<std::int64_t, std::int64_t> read_size() {
    guarded([&] { png_read_info(png_, info_); });
    return {png_get_image_height(png_, info_), png_get_image_width(png_, info_)};
  }

  void read_pixels(Pixel* pixels) {
    guarded([&] {
      png_set_alpha_mode(png_, PNG_ALPHA_PNG, PNG_DEFAULT_sRGB);
      png_set_expand(png_);
      png_set_scale_16(png_);
      png_set_gray_to_rgb(png_);
      png_set_add_alpha(png_, 0xFF, PNG_FILLER_AFTER);
      const int passes = png_set_interlace_handling(png_);
      png_read_update_info(png_, info_);
      const std::size_t width = png_get_image_width(png_, info_);
      for (int pass = 0; pass < passes; ++pass) {
        for (std::size_t row = 0; row < png_get_image_height(png_, info_); ++row) {
          png_read_row(png_, reinterpret_cast<png_bytep>(pixels + row * width), nullptr);
        }
      }
    });
  }

 private:
  /// `work` may be left by a jump, so it must own nothing.
  void guarded(const auto& work) {
    if (setjmp(png_jmpbuf(png_)) != 0) refuse_damaged(cause_);  // NOLINT(*-setjmp-longjmp)
    work();
  }
  static void fail(png_structp png, const char* message) {
    static_cast<Decoder*>(png_get_error_ptr(png))->cause_ = message;
    png_longjmp(png, 1);
  }

  std::string_view unread_;
  std::string cause_;
  png_structp png_ =
      png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, const char*) {});
  png_infop info_ = png_create_info_struct(png_);
};

}  // namespace

Draft read_png(std::string_view bytes, const ReadOptions& options) {
  const double metres = options.metres_per_pixel.value_or(kCellMetres);
  if (!std::isfinite(metres) || metres <= 0) {
    throw InputError(std::format("--metres-per-pixel is {}: it must be above 0", metres));
  }
  Colours colours(options);
  Decoder decoder(bytes);
  const auto [height, width] = decoder.read_size();
  if (height * width > kMostPixels) {
    throw InputError(std::format("a picture of {}x{} pixels: crop or shrink it to at most {}",
                                 height, width, kMostPixels));
  }
  if (height * width > kMostPixelsPerByte * std::ssize(bytes)) refuse_damaged("too little data");
  const std::vector<Stretch> rows = stretches(height, metres / kCellMetres);
  const std::vector<Stretch> cols = stretches(width, metres / kCellMetres);

  // Unlike a vector, this touches no memory that a damaged file never fills.
  const auto pixels = std::make_unique_for_overwrite<Pixel[]>(height * width);
  decoder.read_pixels(pixels.get());

  const std::mdspan picture(pixels.get(), height, width);
  Draft draft = Draft::filled(std::ssize(rows), std::ssize(cols), Cell::floor);
  for (int row = 0; row < draft.rows; ++row) {
    for (std::int64_t y = rows[row].begin; y < rows[row].end; ++y) {
      for (int col = 0; col < draft.cols; ++col) {
        Cell& cell = draft.at(row, col);
        for (std::int64_t x = cols[col].begin; x < cols[col].end; ++x) {
          cell = stronger(cell, colours.classify(picture[y, x]));
        }
      }
    }
  }
  colours.check_all_seen();
  return draft;
}

}  // namespace vacate::plan
