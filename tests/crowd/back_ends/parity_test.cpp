// Both crowds give the same bits on every back end, in any batch and with any number of threads.
#include <algorithm>

#include "scenes.hpp"
#include "vacate/bdi.hpp"
#include "vacate/generate.hpp"

namespace vacate::test {
namespace {

VACATE_ON_EVERY_BACK_END(CrowdParity, OnBackEnd);

BdiCrowd restless_crowd(int learners) {
  return BdiCrowd(BdiModel({.police = 3,
                            .least_horizon = 2,
                            .most_horizon = 7,
                            .friction = 0.5,
                            .sight = 2,
                            .earshot = 1.5,
                            .medium_distance = 2,
                            .high_distance = 5}),
                  {action_odds(Choice::random), learners});
}

void expect_same_mind(const FloorField& /*a*/, const FloorField& /*b*/, std::int64_t /*room*/) {}

/// `b` has one room, which is `a`'s room of that number.
void expect_same_mind(const BdiCrowd& a, const BdiCrowd& b, std::int64_t room) {
  ASSERT_EQ(a.people(room), b.people(0));
  ASSERT_EQ(a.posts(room), b.posts(0));
  const std::vector<Lesson> all = a.lessons();
  const std::vector<Lesson> own = b.lessons();
  ASSERT_TRUE(std::equal(own.begin(), own.end(), all.begin() + room * std::ssize(own)));
}

/// Steps the batch beside its last room alone, which runs on one thread of the portable path.
template <class Crowd>
void expect_same_history(RoomsConfig config, Crowd crowd, Crowd reference, int steps) {
  Rooms rooms(config);
  const std::int64_t last = config.rooms - 1;
  config.first_room += last;
  config.rooms = 1;
  config.device = {};
  config.simd = Simd::portable;
  config.threads = 1;
  Rooms alone(config);
  const Buffer<std::uint8_t> moves(rooms.device(), rooms.size() * rooms.cells());
  for (int step = 0; step < steps; ++step) {
    SCOPED_TRACE(step);
    const std::vector<std::uint32_t> clocks = rooms.state().step;
    const Directions action = crowd.decide(rooms);
    const std::vector<std::uint8_t> wishes = on_host(rooms, action);
    const Directions expected = reference.decide(alone);
    ASSERT_TRUE(std::ranges::equal(std::span(wishes).last(rooms.cells()), expected.wishes));
    ASSERT_NO_FATAL_FAILURE(expect_same_mind(crowd, reference, last));
    if (step % 5 == 0) {
      ASSERT_EQ(on_host(rooms, crowd.decide(rooms)), wishes) << "asked twice";
    }
    rooms.step(action, {.moves = moves.span()});
    alone.step(expected);
    if (std::ranges::max(clocks) < rooms.max_steps()) {
      ASSERT_EQ(moves.to_host(), wishes) << "a wish was not granted";
    }
  }
}

TEST_P(CrowdParity, InAwkwardRooms) {
  for (unsigned scene = 0; scene < (light() ? 10U : 30U); ++scene) {
    SCOPED_TRACE(scene);
    const RoomsConfig config = here(awkward_scene(scene));
    const int steps = light() ? 12 : 50;
    expect_same_history(config, restless_crowd(scene % 3), restless_crowd(scene % 3), steps);
    if (!light()) expect_same_history(config, FloorField(), FloorField(), steps);
  }
}

TEST_P(CrowdParity, WhenThreadsShareRoomsOrABatch) {
  if (light()) GTEST_SKIP() << "too large for VACATE_TEST_LIGHT";
  for (const auto& [side, count] : {std::pair{301, 1}, {70, 33}}) {
    const RoomsConfig config = here({.plans = {generate_plan(PlanStyle::obstacles, side, side, 1)},
                                     .rooms = count,
                                     .density = 0.3,
                                     .neighbours = 8,
                                     .fire = {.ignitions = 9},
                                     .threads = 3});
    expect_same_history(config, FloorField(), FloorField(), 12);
    expect_same_history(config, restless_crowd(50), restless_crowd(50), 12);
  }
}

}  // namespace
}  // namespace vacate::test
