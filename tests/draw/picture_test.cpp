#include <gif_lib.h>
#include <gtest/gtest.h>
#include <png.h>

#include <algorithm>
#include <memory>

#include "expect.hpp"
#include "vacate/base/output_file.hpp"
#include "vacate/draw.hpp"
#include "vacate/generate.hpp"

namespace vacate::test {
namespace {

using Rgb = std::array<std::uint8_t, 3>;

struct Picture {
  int width = 0;
  std::vector<Rgb> pixels;

  bool operator==(const Picture&) const = default;
};

Picture from_png(const std::string& bytes) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  EXPECT_TRUE(png_image_begin_read_from_memory(&image, bytes.data(), bytes.size()));
  image.format = PNG_FORMAT_RGB;
  Picture picture{static_cast<int>(image.width),
                  std::vector<Rgb>(std::size_t{image.width} * image.height)};
  EXPECT_TRUE(png_image_finish_read(&image, nullptr, picture.pixels.data(), 0, nullptr));
  return picture;
}

Sketch sketch(std::string_view text) { return Sketcher(parse_plan(text)).plan(); }

Picture picture_of(const Sketch& one) { return from_png(to_png({&one, 1})); }

/// The top left of the pixels that differ.
std::array<int, 2> first_difference(const Picture& a, const Picture& b) {
  const auto at =
      static_cast<int>(std::ranges::mismatch(a.pixels, b.pixels).in1 - a.pixels.begin());
  return {at / a.width, at % a.width};
}

TEST(Picture, DrawsEachCellAtItsPlace) {
  const Picture base = picture_of(sketch("E..*\n....\n...."));
  const auto corner = first_difference(base, picture_of(sketch("E*.*\n....\n....")));
  const auto other = first_difference(base, picture_of(sketch("E..*\n....\n..*.")));
  const int tile = other[1] - corner[1];
  EXPECT_GT(tile, 8);
  EXPECT_EQ(other[0] - corner[0], 2 * tile);
  const Rgb exit = base.pixels[(corner[0] + tile / 2) * base.width + corner[1] - tile / 2];
  EXPECT_GT(exit[1], std::max(exit[0], exit[2]) + 40);
}

TEST(Picture, StaysSmallForRoomsOfAnyShape) {
  for (const auto& [rows, cols] : {std::pair{1, 2}, {1, kMaxSide}, {kMaxSide, 3}, {900, 1700}}) {
    const Sketch one = Sketcher(generate_plan(PlanStyle::offices, rows, cols, 0)).plan();
    const Picture sheet = from_png(to_png(std::vector<Sketch>(5, one)));
    EXPECT_LT(sheet.pixels.size(), 3'000'000);
    EXPECT_GT(std::ranges::count(sheet.pixels, Rgb{0, 178, 105}), 5 * 4) << "no exits to be seen";
  }
}

TEST(Picture, AGifHasTheFramesThatPngsWould) {
  const std::vector<Sketch> frames{sketch("E.P*"), sketch("EP.*"), sketch("EPP*")};
  const Folder folder;
  const std::unique_ptr<GifFileType, void (*)(GifFileType*)> gif(
      DGifOpenFileName(folder.put("film.gif", to_gif(frames, 4)).c_str(), nullptr),
      [](GifFileType* file) { DGifCloseFile(file, nullptr); });
  ASSERT_TRUE(gif && DGifSlurp(gif.get()) == GIF_OK);
  ASSERT_EQ(gif->ImageCount, 3);
  for (int frame = 0; frame < 3; ++frame) {
    Picture picture{gif->SWidth, {}};
    for (int i = 0; i < gif->SWidth * gif->SHeight; ++i) {
      const GifColorType colour = gif->SColorMap->Colors[gif->SavedImages[frame].RasterBits[i]];
      picture.pixels.push_back({colour.Red, colour.Green, colour.Blue});
    }
    EXPECT_TRUE(picture == picture_of(frames[frame])) << frame;
    GraphicsControlBlock control{};
    DGifSavedExtensionToGCB(gif.get(), frame, &control);
    EXPECT_EQ(control.DelayTime, frame < 2 ? 25 : 175);
  }
}

TEST(Picture, RefusesSketchesThatDoNotMakeOne) {
  EXPECT_TRUE(refuses([] { to_png({}); }, {"at least one"}));
  EXPECT_TRUE(refuses([] { to_png(std::vector{sketch("E."), sketch("E..")}); }, {"differ"}));
  EXPECT_TRUE(refuses([] { to_gif(std::vector{sketch("E.")}, 0); }, {"above 0"}));
}

TEST(OutputFile, ReplacesAFileWholeAndLeavesNothingElse) {
  const Folder folder;
  const std::string path = folder.put("map.PNG", "an older and longer one");
  const OutputFile file(path, {".gif", ".png"}, {});
  EXPECT_EQ(file.extension(), ".png");
  file.write("new");
  EXPECT_EQ(contents(path), "new");

  std::filesystem::create_directory(folder.path / "taken.png");
  EXPECT_TRUE(refuses([&] { OutputFile(folder.path / "taken.png", {".png"}, {}).write("new"); },
                      {"cannot write", "taken.png"}));
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path), {}), 2);
}

TEST(OutputFile, RefusesItsInputUnderAnyName) {
  const Folder folder;
  const auto inputs = files_of(std::array{read_plan(folder.put("plan.txt", "E."))});
  std::filesystem::create_symlink("plan.txt", folder.path / "link.txt");
  const auto refused = [&](const char* name, std::string_view cause) {
    return refuses([&] { return OutputFile(folder.path / name, {".txt"}, inputs); }, {cause});
  };
  EXPECT_TRUE(refused("./plan.txt", "being read"));
  EXPECT_TRUE(refused("link.txt", "being read"));
  EXPECT_TRUE(refused("plan.jpg", "end its name with .txt"));
  EXPECT_TRUE(refused("absent/plan.txt", "no folder"));
}

}  // namespace
}  // namespace vacate::test
