#include <gtest/gtest.h>

#include "expect.hpp"
#include "vacate/plan_edits.hpp"

namespace vacate::test {
namespace {

std::string opened(std::string_view text, const std::vector<std::string>& places) {
  return plan_text(add_exits(parse_plan(text), places));
}

std::string closed(std::string_view text, const std::vector<std::string>& places) {
  return plan_text(close_exits(parse_plan(text), places));
}

constexpr std::string_view kWalled = "####\n#..#\n#.P#\n####\n";

TEST(Exits, OpenAtCellsAndAlongSegments) {
  EXPECT_EQ(opened(kWalled, {"1,0", " 3 , 2 "}), "####\nE..#\n#.P#\n##E#\n");
  EXPECT_EQ(opened(kWalled, {"0,2:0,1", "1,3:2,3"}), "#EE#\n#..E\n#.PE\n####\n");
}

TEST(Exits, TakeAnEdgesFloorAndSpareItsPeople) {
  EXPECT_EQ(opened("#.P\n...\n.##", {"border"}), "#EP\nE.E\nE##\n");
  EXPECT_EQ(opened("#.P\n...\n.##", {"Left"}), "#.P\nE..\nE##\n");
}

TEST(Exits, BreakThroughAnEdgeThatHasNoFloor) {
  EXPECT_EQ(opened(kWalled, {"bottom", "right"}), "####\n#..E\n#.PE\n#EE#\n");
}

TEST(Exits, RefuseAPlaceThatCannotBeOne) {
  const auto refused = [](const char* place, std::string_view cause) {
    return refuses([&] { opened(kWalled, {place}); }, {"--exit", place, cause});
  };
  EXPECT_TRUE(refused("4,0", "0,0 to 3,3"));
  EXPECT_TRUE(refused("0,0", "no floor is beside it"));
  EXPECT_TRUE(refused("2,2", "a person is drawn"));
  EXPECT_TRUE(refused("0,1:1,2", "share their row or their column"));
  for (const char* place : {"", "1", "1,2,3", "-1,0", "1,1:", "north", "1.5,2", "9999999999,0"}) {
    EXPECT_TRUE(refused(place, "write ROW,COL"));
  }
}

TEST(Exits, CloseWholeByACellAndInPartByARectangle) {
  constexpr std::string_view kDoors = "EEE#E\nE...E\n";
  EXPECT_EQ(closed(kDoors, {"0,2", "0,0"}), "####E\n#...E\n");
  EXPECT_EQ(closed(kDoors, {"0,2:0,4"}), "EE###\nE...E\n");
  EXPECT_TRUE(refuses([&] { closed(kDoors, {"1,1"}); }, {"--close-exit", "no exit is there"}));
}

TEST(Exits, AreJoinedByCornersToo) {
  constexpr std::string_view kSlanted = "###E#\n##E.#\n#E..E\n";
  EXPECT_EQ(find_exits(parse_plan(kSlanted)).size(), 2U);
  EXPECT_EQ(closed(kSlanted, {"1,2"}), "#####\n###.#\n##..E\n");
}

TEST(Outside, EndsAtWallsAndExits) {
  EXPECT_EQ(plan_text(wall_outside(parse_plan(".....\n..#..\n.E.#.\n..#.."))),
            "#####\n#####\n#E.##\n#####\n");
  EXPECT_TRUE(refuses([] { wall_outside(parse_plan(".....\n.E.#.\n..#..")); }, {"has a gap"}));
}

TEST(Zones, TakeAnyTwoOppositeCorners) {
  const Zone zone = parse_zone("7,2:3,9 = 12");
  EXPECT_EQ((std::array{zone.top, zone.left, zone.bottom, zone.right}), (std::array{3, 2, 7, 9}));
  EXPECT_EQ(zone.people, 12);
  for (const char* text : {"1,1:2,2", "1,1:2,2=-1", "1,1:2,2=many", "1,1,2,2=3"}) {
    EXPECT_TRUE(refuses([&] { parse_zone(text); }, {"--zone", "ROW,COL:ROW,COL=PEOPLE"})) << text;
  }
}

}  // namespace
}  // namespace vacate::test
