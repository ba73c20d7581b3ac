#include <gtest/gtest.h>

#include "expect.hpp"
#include "random_plan.hpp"

namespace vacate::test {
namespace {

constexpr std::string_view kRoom = "####\nE.P#\n#*.#\n####\n";

TEST(Text, ReadsBackWhatItWritesWithEverySeparator) {
  std::mt19937 random(2);
  for (int round = 0; round < 300; ++round) {
    const Plan plan = random_plan(random, 12);
    for (const std::string_view separator : {"", " ", "  ", ",", ", ", ";", "\t"}) {
      ASSERT_EQ(decoded(plan_text(plan, separator)), plan_text(plan));
    }
  }
}

TEST(Text, GivesOnePlanHoweverItWasSaved) {
  for (const std::string_view text : {
           "####\nE.P#\n#*.#\n####",
           "####\r\nE.P#\r\n#*.#\r\n####\r\n",
           "####\rE.P#\r#*.#\r####\r",
           "\xEF\xBB\xBF####\nE.P#\n#*.#\n####\n",
           "wwww\ne.pW\nW*.w\nWWWW\n",
           "\n\n  ####  \n\tE.P#\t\n \n  #*.#\t\n  ####\n\n",
           "Room one\n\n####\nE.P#\n#*.#\n####\nDrawn by Ann, 2024\n",
           "```text\n####\nE.P#\n#*.#\n####\n```\n",
           "Hall\n####\nE.P#\n#*.#\n####\n",
           "# Ground floor\n# # # #\nE . P #\n# * . #\n# # # #\n",
           "sep=;\n#;#;#;#\nE;;P;#\n#;*;;#\n#;#;#;#\n",
           "#,#,#,#,\nE,.,P,#,\n,,,,\n#,*,.,#,\n#,#,#,#,\n",
           "\"Hall, east\",,,,\n,,,,\n,#,#,#,#\n,E,,P,#\n,#,*,,#\n,#,#,#,#\n,,,,\n",
           "\"#\",\"#\",\"#\",\"#\"\n\"E\",\"\",\"P\",\"#\"\n#,*, ,#\n#,#,#,#\n",
           "wall,wall,Wall,WALL\nexit,floor,person,wall\nwall,fire,,wall\nwall,wall,wall,wall\n",
       }) {
    EXPECT_EQ(decoded(text), kRoom) << text;
  }
}

TEST(Text, AnEmptyCellIsFloorEvenOnTheEdge) {
  EXPECT_EQ(decoded(",,\nE,,\n,,P\n"), "...\nE..\n..P\n");
  EXPECT_EQ(decoded("\t\t\nE\t\t\n\t\t\n"), "...\nE..\n...\n");
  EXPECT_EQ(decoded("#;#;#\n;;\n#;E;#\n"), "###\n...\n#E#\n");
}

TEST(Text, DoesNotGuessWhetherAnEmptyLaneIsFloor) {
  EXPECT_TRUE(refuses_file("E,.,\n.,.,\n", {"column 3", "only empty cells", "empty=floor"}));
  EXPECT_TRUE(refuses_file("Ground floor,,\n,,\nE,,\n,,P\n", {"line 2", "only empty cells"}));
  EXPECT_TRUE(refuses_file("E,,\n,,P\n,,\nDrawn in May,,\n", {"line 3", "only empty cells"}));
  constexpr std::string_view kSplit = "#,#,#\nE,,#\n,,\n#,,#\n#,#,#\n";
  EXPECT_TRUE(refuses_file(kSplit, {"line 3", "only empty cells"}));
  EXPECT_EQ(decoded(kSplit, {{"empty=floor"}}), "###\nE.#\n...\n#.#\n###\n");
}

TEST(Text, NamesEveryUnknownSymbolWithItsPlace) {
  EXPECT_TRUE(refuses_file("####\n\nE__#\n#F1#\n",
                           {"\"_\" at line 3, column 2", "\"F\" at line 4, column 2",
                            "\"1\" at line 4, column 3", "--legend '_=KIND,F=KIND,1=KIND'"}));
  EXPECT_TRUE(refuses_file("E,.,door\n.,.,.", {"\"door\" at line 1, column 3"}));
  EXPECT_TRUE(refuses_file("E.\x1b", {"\"\\u{1b}\" at line 1, column 3"}));
}

TEST(Text, DoesNotTakeAMistypedRowForATitle) {
  EXPECT_TRUE(refuses_file("##EXIT##\n#......#\n########", {"\"X\" at line 1, column 4"}));
  EXPECT_TRUE(refuses_file("XXXX\nE..#\n####", {"\"X\" at line 1, column 1"}));
  EXPECT_TRUE(refuses_file("#,door,#\nE,.,#\n#,#,#", {"\"door\" at line 1, column 2"}));
}

TEST(Text, SkipsSizeLinesAndTitlesInAnyAlphabet) {
  for (const std::string line :
       {"4 4", "4x4", "4", "Учебный корпус", "Этаж", "一楼平面", "B1", "Κάτοψη"}) {
    EXPECT_EQ(decoded(line + "\n" + std::string(kRoom)), kRoom) << line;
  }
  EXPECT_EQ(decoded("4,4,,\nЭтаж,,,\n#,#,#,#\nE,,P,#\n#,*,,#\n#,#,#,#\n"), kRoom);
  EXPECT_EQ(decoded("2 3\n1 0 1\n0 0 2\n", {{"0=floor,1=wall,2=exit"}}), "#.#\n..E\n");
  EXPECT_TRUE(refuses_file("9 4\n" + std::string(kRoom), {"line 1", "9 by 4", "4 rows"}));
  EXPECT_TRUE(refuses_file("┌──┐\nE..#\n####", {"line 1, column 1", "--legend"}));
}

TEST(Text, NamesAKeyBesideOrBelowThePlan) {
  const auto sheet = [](const char* name) {
    return contents(std::string(VACATE_SAMPLES "/../cases/") + name);
  };
  EXPECT_TRUE(refuses_file(sheet("key_beside.csv"), {"key", "lines 1 to 3, columns 10 to 10"}));
  EXPECT_TRUE(refuses_file(sheet("key_below.csv"), {"key", "lines 7 to 9, columns 2 to 2"}));
  EXPECT_TRUE(refuses_file("#;#;#;;Wall\nE;;#;;Exit\n#;#;#;;\n", {"key", "columns 5 to 5"}));
  EXPECT_TRUE(refuses_file("#,#,#,,E,door\nE,,#,,,\n#,#,#,,,\n", {"\"door\"", "key"}));
  EXPECT_EQ(decoded("#,#,#\nexit,,#\n#,#,#\n"), "###\nE.#\n###\n");
  EXPECT_EQ(decoded(sheet("size_line.txt")), decoded(sheet("title.txt")));
}

TEST(Text, ReadsDecimalCommasAndAdvisesALegendThatWorks) {
  for (const char* text : {"1,0;2,0\n0,5;1,0\n", "1,0\t2,0\n0,5\t1,0\n", "1,0 2,0\n0,5 1,0\n",
                           "\"1,0\",\"2,0\"\n\"0,5\",\"1,0\"\n"}) {
    EXPECT_TRUE(refuses_file(text, {"--legend '1=KIND,2=KIND,0.5=KIND'"})) << text;
    EXPECT_EQ(decoded(text, {{"1=wall,2=exit,0.5=floor"}}), "#E\n.#\n") << text;
  }
}

TEST(Text, SaysWhenAFileIsNoGridAtAll) {
  for (const char* text :
       {"POLYGON ((0 0, 16 0, 16 8, 0 8, 0 0))\n", "{\n \"people\": 18,\n \"room\": \"hall\"\n}\n",
        "Dear all,\nthe drill is on Monday at nine.\nPlease use the stairs.\n"}) {
    EXPECT_TRUE(refuses_file(text, {"not a grid"})) << text;
  }
}

TEST(Text, AsksWhatASpaceMeans) {
  constexpr std::string_view kDrawing = "#####\nE   #\n#####\n";
  EXPECT_TRUE(refuses_file(kDrawing, {"line 1", "--legend space=floor"}));
  EXPECT_TRUE(refuses_file("E  #\n####\n####", {"line 1, column 2", "space=KIND"}));
  EXPECT_EQ(decoded(kDrawing, {{"space=floor"}}), "#####\nE...#\n#####\n");
}

TEST(Text, RefusesWhatIsNoGrid) {
  EXPECT_TRUE(refuses_file("####\nE..#\n##", {"line 3, column 3", "2 cells", "line 1 has 4"}));
  EXPECT_TRUE(refuses_file("", {"no cells"}));
  EXPECT_TRUE(refuses_file(" \n\r\n", {"no cells"}));
  EXPECT_TRUE(refuses_file({"\xFF\xFE#\0E\0", 6}, {"UTF-16", "UTF-8"}));
  EXPECT_TRUE(refuses_file(kRoom, {"--metres-per-pixel"}, {{}, 0.1}));
}

TEST(Text, TakesTheLargestSideAndNoMore) {
  const std::string row(kMaxSide, '.');
  EXPECT_EQ(parse_plan(row).cols(), kMaxSide);
  EXPECT_TRUE(refuses_file(row + '.', {"line 1", "16384"}));
  std::string column;
  for (int i = 0; i < kMaxSide; ++i) column += ".\n";
  EXPECT_EQ(parse_plan(column).rows(), kMaxSide);
  EXPECT_TRUE(refuses_file(column + '.', {"line 16385", "16384"}));
}

TEST(Legend, AddsAndOverridesSymbols) {
  EXPECT_EQ(decoded("W_fE", {{"W=floor, _ = . ,F=Wall"}}), "..#E\n");
  EXPECT_EQ(decoded("aA", {{"a=wall", "A=exit"}}), "#E\n");
  EXPECT_EQ(decoded("█·=,", {{"█=wall,·=floor,==exit,,=fire"}}), "#.E*\n");
  EXPECT_EQ(decoded("1.0e+00,-1,0,10", {{"1=wall,-1.0=exit,0=floor,10=P"}}), "#E.P\n");
  EXPECT_EQ(decoded("101", {{"1.0=wall,0=floor"}}), "#.#\n");
}

TEST(Legend, RefusesWhatItCannotRead) {
  for (const char* list : {"F", "F=", "F=table", "F:wall", "F,G=wall", "F=wall;G=wall"}) {
    EXPECT_TRUE(refuses_file(kRoom, {"--legend", "SYMBOL=KIND"}, {{list}})) << list;
  }
}

TEST(MovingAi, ReadsTheHeaderInAnyOrderAndCase) {
  EXPECT_EQ(decoded("type octile\nheight 2\nwidth 4\nmap\n.GS.\n@OTW\n"), "....\n####\n");
  EXPECT_EQ(decoded("A maze\r\n\r\nWIDTH\t2 \r\nHeight  1\r\nMAP\r\n.t\r\n\r\n"), ".#\n");
  EXPECT_EQ(decoded("height 1\nwidth 2\nmap\nWS", {{"W=floor,S=exit"}}), ".E\n");
}

TEST(MovingAi, RefusesAHeaderThatContradictsTheRows) {
  EXPECT_TRUE(refuses_file("height 3\nwidth 2\nmap\n..\n..\n", {"height 3", "2 rows"}));
  EXPECT_TRUE(refuses_file("height 1\nwidth 3\nmap\n..\n", {"width 3", "of 2 cells"}));
  EXPECT_TRUE(refuses_file("height 2\nwidth 2\nmap\n..\n.", {"line 5, column 2"}));
  EXPECT_TRUE(refuses_file("height 99999999999\nwidth 2\nmap\n..", {"line 1", "1 to 16384"}));
  EXPECT_TRUE(refuses_file("height 1\nheight 1\nwidth 2\nmap\n..", {"line 2", "once"}));
  EXPECT_TRUE(refuses_file("height 1\nmap\n..", {"no width"}));
  EXPECT_TRUE(refuses_file("type octile\nhei", {"'map'"}));
  EXPECT_TRUE(refuses_file("height 1\nwidth 2\nmap\n.?", {"\"?\" at line 4, column 2"}));
}

}  // namespace
}  // namespace vacate::test
