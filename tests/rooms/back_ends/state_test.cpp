// State that was read can be set again, on any back end, and continues the same history.
#include "harness/back_end.hpp"
#include "harness/twins.hpp"
#include "vacate/policy.hpp"

namespace vacate::test {
namespace {

VACATE_ON_EVERY_BACK_END(SavedState, OnBackEnd);

TEST_P(SavedState, ContinuesTheHistoryInAnotherBatch) {
  Dice dice(5);
  for (const Shape shape : kSizeClasses) {
    for (const Features features : {Features::plain, Features::all}) {
      if (light() && features == Features::plain) continue;
      SCOPED_TRACE(shape.name());
      RoomsConfig config = here(random_config(shape, features, dice));
      config.rooms = shape.cells() < 2000 ? 11 : 1;
      config.max_steps = 4;
      Twins twins(config);
      RandomActions actions(6, config.neighbours);
      // The batch takes one step of its own, so that what it holds is stale when it is replaced.
      step_nearest(twins.rooms);
      for (int step = 0; step < 7; ++step) twins.oracle.step(actions.next(step, twins.oracle));

      twins.rooms.set_state(twins.oracle.state());
      ASSERT_TRUE(twins.look());
      for (int step = 0; step < (light() ? 1 : 3); ++step) {
        ASSERT_TRUE(twins.step(actions.next(step, twins.oracle)));
      }
    }
  }
}

TEST_P(SavedState, MayPlacePeopleByHand) {
  Rooms rooms(here({.plans = {drawn({"E..P."})}}));
  State state = rooms.state();
  state.people = {0b10110};
  rooms.set_state(state);
  step_from_host(rooms, Scores{std::vector<float>{3, 0, 1, 2, 0}});
  EXPECT_EQ(rooms.state().people[0], 0b01100U);
  EXPECT_EQ(rooms.state().person_steps[0], 3U);
}

TEST_P(SavedState, ARenumberedBatchIsANewOne) {
  for (const Shape shape : std::span(kSizeClasses).first(4)) {
    Dice dice(shape.rows);
    RoomsConfig config = here(random_config(shape, Features::all, dice));
    config.rooms = 3;
    config.max_steps = 1;
    Rooms used(config);
    const Policy nearest = nearest_policy();
    used.step(nearest(used));
    const std::uint64_t identity = used.identity();
    used.renumber(config.first_room = 77);
    EXPECT_EQ(used.state(), Rooms(config).state());
    EXPECT_NE(used.identity(), identity);
  }
}

}  // namespace
}  // namespace vacate::test
