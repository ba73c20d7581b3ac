#include "vacate/room_options.hpp"

#include <gtest/gtest.h>

#include <set>

#include "expect.hpp"
#include "vacate/generate.hpp"
#include "vacate/recording.hpp"

namespace vacate::test {
namespace {

RoomsConfig on_cpu(RoomOptions options) {
  options.device = "cpu";
  return make_config(options);
}

std::vector<std::string> texts(const RoomOptions& options) {
  std::vector<std::string> all;
  for (const Plan& plan : on_cpu(options).plans) all.push_back(plan_text(plan));
  return all;
}

TEST(RoomOptions, BuiltInRoomsBringTheirPeople) {
  EXPECT_EQ(on_cpu({}).people, 18);
  EXPECT_EQ(on_cpu({.room = "lopsided"}).people, 50);
  EXPECT_EQ(on_cpu({.people = 5}).people, 5);
  EXPECT_EQ(on_cpu({.density = 0.5}).people, std::nullopt);
  EXPECT_EQ(on_cpu({.zones = {"1,1:2,2=3"}}).people, std::nullopt);
}

TEST(RoomOptions, AFileStartsAsDrawnOrAtTheDefaultDensity) {
  const Folder folder;
  const RoomsConfig drawn = on_cpu({.room = folder.put("a, drawn.txt", "E.P")});
  EXPECT_FALSE(drawn.people || drawn.density);
  EXPECT_EQ(on_cpu({.room = folder.put("bare.txt", "E..")}).density, kDefaultDensity);
  EXPECT_TRUE(refuses([&] { on_cpu({.room = folder.path}); }, {"bare.txt has none", "--people"}));
}

TEST(RoomOptions, APoolIsAListOrAFolder) {
  const Folder folder;
  const std::string b = folder.put("b.txt", "E...");
  const std::string a = folder.put("a.csv", "E,.");
  folder.put(".hidden", "?");
  EXPECT_EQ(texts({.room = folder.path}), (std::vector<std::string>{"E.\n", "E...\n"}));
  EXPECT_EQ(texts({.room = b + ", " + a}), (std::vector<std::string>{"E...\n", "E.\n"}));
  EXPECT_EQ(texts({.room = "paper,hall:8,offices:9x12", .pool = 3}).size(), 7);
}

TEST(RoomOptions, GeneratedPlansFollowThePlanSeedOrElseTheSeed) {
  const auto plans = texts({.room = "offices:20x30", .pool = 3, .seed = 5});
  EXPECT_EQ(plans[2], plan_text(generate_plan(PlanStyle::offices, 20, 30, 5, 2)));
  EXPECT_EQ(texts({.room = "offices:20x30", .pool = 3, .plan_seed = 5, .seed = 6}), plans);
}

TEST(RoomOptions, ExitsAreAddedAndThenClosed) {
  const Folder folder;
  EXPECT_EQ(texts({.room = folder.put("a.txt", "___\n___"),
                   .legend = {"_=floor"},
                   .exits = {"top"},
                   .closed_exits = {"0,0:0,1"}})[0],
            "##E\n...\n");
}

TEST(RoomOptions, CarryEverySettingIntoTheConfig) {
  const RoomsConfig config = on_cpu({.neighbours = 8,
                                     .fire = {2, 0.25, 0.5},
                                     .reward_exit = 1,
                                     .reward_move = 2,
                                     .reward_nobody = 3,
                                     .reward_blocked = 4,
                                     .reward_casualty = 5,
                                     .max_steps = 6,
                                     .seed = 7,
                                     .threads = 9,
                                     .simd = "portable"});
  const Rewards& r = config.rewards;
  EXPECT_EQ((std::array{r.exit, r.move, r.nobody, r.blocked, *r.casualty}),
            (std::array<float, 5>{1, 2, 3, 4, 5}));
  EXPECT_EQ(config.neighbours, 8);
  EXPECT_EQ(config.fire.ignitions, 2);
  EXPECT_EQ(config.fire.spread, 0.25);
  EXPECT_EQ(config.fire.smoke_spread, 0.5);
  EXPECT_EQ(config.max_steps, 6);
  EXPECT_EQ(config.seed, 7);
  EXPECT_EQ(config.threads, 9);
  EXPECT_EQ(config.simd, Simd::portable);
}

TEST(RoomOptions, RefuseWhatNamesNoRoom) {
  const auto refused = [](const RoomOptions& options, std::string_view cause) {
    return refuses([&] { on_cpu(options); }, {cause});
  };
  EXPECT_TRUE(refused({.room = "papers"}, "'papers' is not a file"));
  EXPECT_TRUE(refused({.room = ""}, "not a file"));
  EXPECT_TRUE(refused({.room = "offices"}, "needs a size"));
  EXPECT_TRUE(refused({.room = "hall:8x"}, "needs a size"));
  EXPECT_TRUE(refused({.room = "hall:20000x8"}, "1 to 16384"));
  EXPECT_TRUE(refused({.room = "hall:16384", .pool = 1000000}, "lower --pool"));
  EXPECT_TRUE(refused({.room = "hall:8", .pool = 0}, "at least 1"));
  EXPECT_TRUE(refused({.pool = 2}, "generated plans"));
  EXPECT_TRUE(refused({.exits = {"9,9"}}, "paper: --exit"));
  EXPECT_TRUE(refused({.reward_move = 1e60}, "--reward-move"));
}

/// Other people's maps, which are not part of this repository.
TEST(PublicMaps, LoadAndEvacuate) {
  const std::filesystem::path maps = VACATE_PUBLIC_MAPS;
  if (!std::filesystem::exists(maps)) GTEST_SKIP() << maps << " is absent";
  int tried = 0;
  for (const auto& entry : std::filesystem::directory_iterator(maps)) {
    const std::filesystem::path& file = entry.path();
    if (!std::set<std::string>{".map", ".npy", ".txt"}.contains(file.extension())) continue;
    RoomOptions options{.room = file};
    if (file.extension() == ".map") {
      options.exits = {"border"};
    } else {
      EXPECT_TRUE(refuses([&] { on_cpu(options); }, {"--legend"})) << file;
      options.legend = {"_=floor,F=wall,D=floor,S=person,0=floor,2=wall,3=exit,4=person"};
    }
    const Recording episode = record_episode(on_cpu(options), nearest_policy(), {.frames = 1});
    EXPECT_TRUE(episode.cleared) << file;
    EXPECT_GT(episode.people, 0) << file;
    EXPECT_EQ(episode.evacuated, episode.people) << file;
    ++tried;
  }
  EXPECT_GT(tried, 0);
}

}  // namespace
}  // namespace vacate::test
