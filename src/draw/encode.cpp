// Pages as PNG and GIF bytes.
#include <gif_lib.h>
#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <format>
#include <memory>

#include "draw/page.hpp"
#include "vacate/draw.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

int append(GifFileType* gif, const GifByteType* bytes, int count) {
  static_cast<std::string*>(gif->UserData)->append(reinterpret_cast<const char*>(bytes), count);
  return count;
}

void check(int status) {
  if (status != GIF_OK) throw std::runtime_error("giflib could not encode the picture");
}

/// libpng's simple interface writes no text.
std::string software_chunk(std::string_view name) {
  std::string chunk = std::format("....tEXtSoftware{}{}....", '\0', name);
  auto* bytes = reinterpret_cast<png_bytep>(chunk.data());
  png_save_uint_32(bytes, chunk.size() - 12);
  png_save_uint_32(bytes + chunk.size() - 4, crc32(0, bytes + 4, chunk.size() - 8));
  return chunk;
}

void begin_film(GifFileType* gif, const draw::Canvas& canvas) {
  std::array<GifColorType, 256> colours{};
  std::ranges::transform(draw::palette(), colours.begin(), [](draw::Colour colour) {
    return GifColorType{colour.red, colour.green, colour.blue};
  });
  const ColorMapObject map{static_cast<int>(colours.size()), 8, false, colours.data()};
  EGifSetGifVersion(gif, true);
  check(EGifPutScreenDesc(gif, canvas.width(), canvas.height(), 8, draw::kPaper, &map));

  constexpr std::string_view kLooping = "NETSCAPE2.0";
  constexpr std::array<GifByteType, 3> kForever{1, 0, 0};
  check(EGifPutExtensionLeader(gif, APPLICATION_EXT_FUNC_CODE));
  check(EGifPutExtensionBlock(gif, kLooping.size(), kLooping.data()));
  check(EGifPutExtensionBlock(gif, kForever.size(), kForever.data()));
  check(EGifPutExtensionTrailer(gif));
  check(EGifPutComment(gif, std::string(kFramesMark).c_str()));
}

void add_frame(GifFileType* gif, draw::Canvas& canvas, int centiseconds) {
  const GraphicsControlBlock control{DISPOSE_DO_NOT, false, centiseconds, NO_TRANSPARENT_COLOR};
  std::array<GifByteType, 4> extension{};
  EGifGCBToExtension(&control, extension.data());
  check(EGifPutExtension(gif, GRAPHICS_EXT_FUNC_CODE, extension.size(), extension.data()));
  check(EGifPutImageDesc(gif, 0, 0, canvas.width(), canvas.height(), false, nullptr));
  check(EGifPutLine(gif, canvas.pixels().data(), static_cast<int>(canvas.pixels().size())));
}

}  // namespace

std::string to_png(std::span<const Sketch> sketches, std::string_view mark) {
  draw::Canvas canvas = draw::Page(sketches, static_cast<int>(sketches.size())).paint(sketches);
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = canvas.width();
  image.height = canvas.height();
  image.format = PNG_FORMAT_RGB_COLORMAP;
  image.colormap_entries = draw::palette().size();
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, canvas.pixels().data(), 0,
                                draw::palette().data()) == 0) {
    throw std::runtime_error(std::format("libpng could not encode the picture: {}", image.message));
  }
  bytes.resize(size);
  constexpr std::size_t kAfterHeader = 33;
  return bytes.insert(kAfterHeader, software_chunk(mark));
}

std::string to_gif(std::span<const Sketch> sketches, double frames_per_second) {
  if (!(frames_per_second > 0)) throw InputError("the frames per second must be above 0");
  // Viewers slow down a delay of under 2, and the field has 16 bits.
  const int delay = static_cast<int>(std::clamp(std::round(100 / frames_per_second), 2.0, 6e4));
  constexpr int kRest = 150;
  const draw::Page page(sketches, 1);

  std::string bytes;
  const auto close = [](GifFileType* file) { EGifCloseFile(file, nullptr); };
  std::unique_ptr<GifFileType, decltype(close)> gif(EGifOpen(&bytes, append, nullptr));
  check(gif ? GIF_OK : GIF_ERROR);
  for (std::size_t frame = 0; frame < sketches.size(); ++frame) {
    draw::Canvas canvas = page.paint(sketches.subspan(frame, 1));
    if (frame == 0) begin_film(gif.get(), canvas);
    add_frame(gif.get(), canvas, frame + 1 < sketches.size() ? delay : delay + kRest);
  }
  gif.reset();
  return bytes;
}

}  // namespace vacate
