#include <gtest/gtest.h>
#include <png.h>

#include <random>

#include "expect.hpp"
#include "fuzz/targets.hpp"

namespace vacate::test {
namespace {

using Rgb = std::array<std::uint8_t, 3>;
constexpr Rgb kWhite{255, 255, 255};
constexpr Rgb kBlack{0, 0, 0};
constexpr Rgb kGreen{0, 255, 0};

template <class Pixel>
std::string png(int width, const std::vector<Pixel>& pixels) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width;
  image.height = pixels.size() / width;
  image.format = sizeof(Pixel) == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  EXPECT_TRUE(png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels.data(), 0, nullptr));
  return bytes.substr(0, size);
}

TEST(Png, GreyIsWallBelowTheMiddle) {
  EXPECT_EQ(decoded(png<std::uint8_t>(2, {0, 127, 128, 255})), "##\n..\n");
}

TEST(Png, AnyClearGreenIsAnExitAndNoOtherColourIs) {
  const std::vector<Rgb> pixels{kGreen,          {0, 100, 0},   {146, 208, 80}, {46, 139, 87},
                                {144, 238, 144}, {255, 255, 0}, {0, 255, 255},  {0, 0, 255},
                                {240, 255, 240}, {10, 30, 10}};
  EXPECT_EQ(decoded(png(5, pixels)), "EEEEE\n..#.#\n");
}

TEST(Png, ResamplesToCellsOfFortyCentimetres) {
  std::vector<Rgb> row(12, kWhite);
  row[5] = row[8] = kBlack;
  row[11] = kGreen;
  EXPECT_EQ(decoded(png(12, row), {{}, 0.1}), ".#E\n");
  EXPECT_EQ(decoded(png<Rgb>(3, {kGreen, kWhite, kBlack}), {{}, 0.8}), "EE..##\nEE..##\n");
}

TEST(Png, AWallOfOnePixelHoldsAtEveryScaleAndSlope) {
  constexpr int kSide = 160;
  std::mt19937 random(3);
  for (int round = 0; round < 60; ++round) {
    const int top = 30 + static_cast<int>(random() % 100);
    const int bottom = 30 + static_cast<int>(random() % 100);
    std::vector<Rgb> pixels(std::size_t{kSide} * kSide, kWhite);
    for (int y = 0; y < kSide; ++y) pixels[y * kSide + top + (bottom - top) * y / kSide] = kBlack;
    pixels[0] = kGreen;
    const double metres = 0.03 + static_cast<double>(random() % 600) / 1000;
    const Plan plan = decode_plan(png(kSide, pixels), {{}, metres});
    EXPECT_NEAR(plan.cols(), kSide * metres / 0.4, 0.501);
    ASSERT_EQ(plan.cells().back(), Cell::floor);
    EXPECT_EQ(plan.distances(8).back(), kUnreachable) << metres;
    EXPECT_GT(plan.distances(8)[plan.cells().size() - plan.cols()], 0) << metres;
  }
}

TEST(Png, RefusesAbsurdSizesAndScales) {
  const std::string small = png<std::uint8_t>(2, {0, 255});
  const auto claiming = [&](std::string_view sides) {
    return with_checksums(std::string(small).replace(16, 8, sides));
  };
  EXPECT_TRUE(refuses_file(claiming({"\0\1\0\0\0\1\0\0", 8}), {"65536x65536", "crop"}));
  EXPECT_TRUE(refuses_file(claiming({"\0\0\x40\0\0\0\x40\0", 8}), {"too little data"}));
  EXPECT_TRUE(refuses_file(small, {"the most is 16384"}, {{}, 1e300}));
  EXPECT_TRUE(refuses_file(small, {"above 0"}, {{}, 0.0}));
  EXPECT_TRUE(refuses_file(small.substr(0, small.size() - 20), {"cut short"}));
}

}  // namespace
}  // namespace vacate::test
