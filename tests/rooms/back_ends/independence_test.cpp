// A room's history depends on its number and the seed, and not on its batch or the threads.
#include "harness/back_end.hpp"
#include "harness/twins.hpp"

namespace vacate::test {
namespace {

/// The state after steps of `nearest` and of exploring scores, with restarts among them.
State history(RoomsConfig config) {
  config.autoreset = Autoreset::same_step;
  config.max_steps = light() ? 1 : 4;
  Rooms rooms(config);
  std::vector<float> scores(rooms.size() * rooms.cells());
  for (std::size_t i = 0; i < scores.size(); ++i) {
    scores[i] = static_cast<float>(i % rooms.cells() * 7919 % 101);
  }
  for (int round = 0; round < (light() ? 1 : 5); ++round) {
    step_nearest(rooms);
    step_from_host(rooms, Scores{scores, 0.3, 0.1});
  }
  return rooms.state();
}

/// The last `count` rooms of a state that has `rooms`.
State last_rooms(State state, std::int64_t rooms, std::int64_t count) {
  const auto keep = [&](auto&... members) {
    (members.erase(members.begin(), members.end() - std::ssize(members) / rooms * count), ...);
  };
  keep(state.people, state.fire, state.smoke, state.plan, state.episode, state.step,
       state.evacuated, state.casualties, state.person_steps, state.reward, state.finished);
  return state;
}

VACATE_ON_EVERY_BACK_END(Independence, OnBackEnd);

TEST_P(Independence, OfBatchSizeAndPlaceInTheBatch) {
  Dice dice(3);
  for (const Shape shape : kSizeClasses) {
    if (light() && shape.cells() > 2000) continue;
    for (const Features features : {Features::plain, Features::all}) {
      RoomsConfig whole = here(random_config(shape, features, dice));
      whole.rooms = shape.cells() > 20'000 || light() ? 4 : 77;
      const State expected = history(whole);
      for (const std::int64_t count : {std::int64_t{1}, whole.rooms / 2}) {
        RoomsConfig part = whole;
        part.rooms = count;
        part.first_room += whole.rooms - count;
        EXPECT_TRUE(same_state(history(part), last_rooms(expected, whole.rooms, count)))
            << shape.name() << ", " << count << " rooms";
      }
    }
  }
}

TEST_P(Independence, OfThreadCount) {
  if (device().is_cuda() || light()) GTEST_SKIP() << "threads are the CPU's";
  Dice dice(4);
  const std::array<std::pair<Shape, int>, 5> batches{
      {{{8, 8}, 5001}, {{19, 21}, 701}, {{67, 70}, 37}, {{400, 401}, 2}, {{701, 703}, 1}}};
  for (const auto& [shape, rooms] : batches) {
    for (const Features features : {Features::plain, Features::all}) {
      RoomsConfig config = here(random_config(shape, features, dice));
      config.rooms = rooms;
      config.threads = 1;
      const State expected = history(config);
      for (config.threads = 2; config.threads <= 3; ++config.threads) {
        EXPECT_TRUE(same_state(history(config), expected))
            << shape.name() << ", " << config.threads << " threads";
      }
    }
  }
}

}  // namespace
}  // namespace vacate::test
