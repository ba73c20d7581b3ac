// A config that cannot work is refused at once, with its cause.
#include <cmath>

#include "harness/back_end.hpp"
#include "harness/refusal.hpp"

namespace vacate::test {
namespace {

class WithConfigs : public OnBackEnd {
 protected:
  /// Without plans of its own, `config` gets one with five floor cells, three of them reachable.
  testing::AssertionResult refuses(RoomsConfig config, std::string_view cause) {
    if (config.plans.empty()) config.plans = {drawn({"E.P.#.."})};
    return refused([&] { const Rooms rooms(here(config)); }, cause);
  }
};

VACATE_ON_EVERY_BACK_END(BadConfig, WithConfigs);

TEST_P(BadConfig, NoPlan) {
  EXPECT_TRUE(refused([&] { const Rooms rooms(here({})); }, "plan"));
}

TEST_P(BadConfig, NoExit) {
  EXPECT_TRUE(refuses({.plans = {drawn({"#.P."})}}, "exit"));
  EXPECT_TRUE(refuses({.plans = {drawn({"E.P."}), drawn({"...."})}, .people = 1}, "exit"));
}

TEST_P(BadConfig, APersonWithNoWayOut) {
  EXPECT_TRUE(refuses({.plans = {drawn({"E.#.", "P.#P"})}}, "1,3"));
}

TEST_P(BadConfig, NobodyInTheRoom) {
  EXPECT_TRUE(refuses({.plans = {drawn({"E.."})}}, "people"));
  EXPECT_TRUE(refuses({.people = -1}, "people"));
}

TEST_P(BadConfig, MorePeopleOrFiresThanReachableFloor) {
  EXPECT_EQ(Rooms(here({.plans = {drawn({"E.P.#.."})}, .people = 3})).most_people(), 3);
  EXPECT_TRUE(refuses({.people = 4}, "people"));
  EXPECT_TRUE(refuses({.zones = {{0, 0, 0, 2, 3}}}, "zone"));
  EXPECT_TRUE(refuses({.people = 2, .fire = {.ignitions = 2}}, "ignition"));
}

TEST_P(BadConfig, ZonesThatOverlapOrAreInsideOut) {
  EXPECT_TRUE(refuses({.zones = {{0, 1, 0, 2, 1}, {0, 2, 0, 3, 1}}}, "overlap"));
  EXPECT_TRUE(refuses({.zones = {{0, 3, 0, 1, 1}}}, "zone"));
}

TEST_P(BadConfig, NumbersOutOfRange) {
  EXPECT_TRUE(refuses({.rooms = 0}, "room"));
  EXPECT_TRUE(refuses({.density = 1.5}, "density"));
  EXPECT_TRUE(refuses({.density = std::nan("")}, "density"));
  EXPECT_TRUE(refuses({.people = 1, .density = 0.5}, "density"));
  EXPECT_TRUE(refuses({.neighbours = 6}, "neighbours"));
  EXPECT_TRUE(refuses({.fire = {1, 1.5}}, "spread"));
  EXPECT_TRUE(refuses({.max_steps = 0}, "step"));
  EXPECT_TRUE(refuses({.rooms = 2, .first_room = ~0U}, "room"));
  EXPECT_TRUE(refuses({.threads = -1}, "threads"));
}

TEST_P(BadConfig, ABatchTooLargeForMemory) {
  EXPECT_TRUE(
      refuses({.plans = {open_hall(300, 300)}, .rooms = 2'000'000'000, .people = 1}, "memory"));
  EXPECT_TRUE(refuses({.rooms = 1LL << 62}, "room"));
}

TEST(BadDevice, IsRefusedByName) {
  EXPECT_TRUE(refused([] { Device::parse("tpu"); }, "tpu"));
  EXPECT_TRUE(refused([] { Device::parse("cuda:4096"); }));
  EXPECT_TRUE(refused([] { Device::parse("cuda:x"); }));
}

}  // namespace
}  // namespace vacate::test
