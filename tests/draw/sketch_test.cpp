#include <gtest/gtest.h>

#include "expect.hpp"
#include "random_plan.hpp"
#include "vacate/draw.hpp"

namespace vacate::test {
namespace {

using Plane = std::vector<std::uint64_t>;

TEST(Sketch, ShowsAPlanWithCoordinatesAndFloorWithNoWayOut) {
  EXPECT_EQ(to_text(Sketcher(parse_plan("EP.#.\n.*.#.")).plan()),
            "  0 1 2 3 4\n"
            "0 E P . # x\n"
            "1 . * . # x\n"
            "# wall   E exit   P person   * fire   x no way out\n");
}

TEST(Sketch, PutsFireOverPeopleAndPeopleOverSmoke) {
  Sketch sketch =
      Sketcher(parse_plan("E....")).scene({Plane{0b00110}, Plane{0b10000}, Plane{0b11100}});
  sketch.caption = "now";
  EXPECT_EQ(to_text(sketch),
            "now\n"
            "  0 1 2 3 4\n"
            "0 E P P ~ *\n"
            "E exit   P person   * fire   ~ smoke\n");
}

TEST(Sketch, ShrinksALargeRoomWithoutLosingWhatIsRare) {
  const Plan plan = parse_plan(
      "E........###....\n"
      "....P..#.###.*..\n"
      ".........###....\n"
      "PPPPPP..........\n");
  EXPECT_EQ(to_text(Sketcher(plan, {4, 6}).plan()),
            "  0   6   12\n"
            "0 E p + # * .\n"
            "3 P P . . . .\n"
            "# wall   E exit   P person   * fire\n"
            "a tile is 3x3 cells: + some wall, p some people\n");
}

TEST(Sketch, FitsItsExtentAndFindsEachCellsTile) {
  std::mt19937 random(6);
  for (int round = 0; round < 300; ++round) {
    const Plan plan = random_plan(random, 150);
    const Extent extent{1 + round % 40, 1 + round % 23};
    const Sketcher sketcher(plan, extent);
    const std::size_t cell = random() % plan.cells().size();
    Plane fire((plan.cells().size() + 63) / 64);
    fire[cell / 64] = 1ULL << (cell % 64);
    const Sketch cold = sketcher.scene({});
    Sketch burning = sketcher.scene({{}, fire, {}});
    ASSERT_TRUE(cold.rows <= extent.rows && cold.cols <= extent.cols);

    const std::size_t tile =
        cell / plan.cols() / cold.block * cold.cols + cell % plan.cols() / cold.block;
    const Sketch known = Sketcher(parse_plan("E*")).plan();
    ASSERT_EQ(burning.inks[tile], known.inks[cold.inks[tile] == known.inks[0] ? 0 : 1]);
    burning.inks[tile] = cold.inks[tile];
    ASSERT_TRUE(burning == cold);
  }
}

TEST(Sketch, ScalesAHeatMapToItsLargestCount) {
  const std::vector<std::uint32_t> counts{0, 4'000'000'000, 2'000'000'000, 1, 0};
  EXPECT_EQ(to_text(Sketcher(parse_plan("E....")).heat_map(counts)),
            "  0 1 2 3 4\n"
            "0 E 9 5 1 .\n"
            "E exit   1 least to 9 most (4000000000)\n");
}

TEST(Sketch, UsesEscapeCodesOnlyForColourAndEndsThemOnEachLine) {
  const Sketch sketch = Sketcher(paper_plan()).plan();
  EXPECT_EQ(to_text(sketch).find('\x1b'), std::string::npos);
  std::istringstream lines(to_text(sketch, true));
  int coloured = 0;
  for (std::string line; std::getline(lines, line);) {
    if (line.find('\x1b') == std::string::npos) continue;
    EXPECT_EQ(line.substr(line.rfind('\x1b'), 4), "\x1b[0m");
    ++coloured;
  }
  EXPECT_EQ(coloured, 8 + 1);
}

TEST(Sketch, RefusesPlanesOfAnotherRoom) {
  const Sketcher sketcher(paper_plan());
  EXPECT_TRUE(refuses([&] { return sketcher.scene({Plane(2), {}, {}}); }, {"2 words"}));
  EXPECT_TRUE(refuses([&] { return sketcher.heat_map({}); }, {"64 cells"}));
  EXPECT_TRUE(refuses([] { return Sketcher(paper_plan(), {0, 5}); }, {"1x1"}));
}

}  // namespace
}  // namespace vacate::test
