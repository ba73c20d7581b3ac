// The floor field against its plain statement, and what follows from its options.
#include "back_ends/plain_floor_field.hpp"
#include "harness/refusal.hpp"
#include "scenes.hpp"
#include "vacate/evaluate.hpp"

namespace vacate::test {
namespace {

VACATE_ON_EVERY_BACK_END(FloorFieldRule, OnBackEnd);

const std::array<FloorFieldOptions, 4> kOptions{
    {{},
     {.k_s = 1, .k_d = 3, .diffusion = 0.6, .decay = 0.1, .friction = 0.3},
     {.k_s = 0, .k_d = -2, .diffusion = 0, .decay = 0.5, .friction = 0, .delay = 0.9},
     {.k_s = 30, .diffusion = 1, .friction = 1, .delay = 0.3, .delay_spread = 2}}};

TEST_P(FloorFieldRule, MatchesThePlainRule) {
  int moves = 0;
  int close_calls = 0;
  for (unsigned scene = 0; scene < (light() ? 10U : 40U); ++scene) {
    const FloorFieldOptions& options = kOptions[scene / 2 % kOptions.size()];
    Rooms rooms(here(awkward_scene(scene)));
    const RoomsConfig& config = rooms.config();
    FloorField crowd(options);
    std::vector<std::optional<PlainFloorField>> plain(rooms.size());
    for (int step = 0; step < (light() ? 14 : 45); ++step) {
      const State state = rooms.state();
      const Directions action = crowd.decide(rooms);
      const std::vector<std::uint8_t> wishes = on_host(rooms, action);
      for (std::uint32_t room = 0; room < rooms.size(); ++room) {
        if (state.step[room] == 0) {
          plain[room].emplace(config.plans[state.plan[room]], config.neighbours, options);
        }
        if (!plain[room] || state.step[room] == rooms.max_steps()) continue;
        std::vector<bool> people;
        std::vector<bool> fire;
        for (int cell = 0; cell < rooms.cells(); ++cell) {
          people.push_back(is_set(rooms, state.people, room, cell));
          fire.push_back(is_set(rooms, state.fire, room, cell));
        }
        const std::vector<std::uint8_t> expected = plain[room]->decide(
            {config.seed, config.first_room + room, state.episode[room], state.step[room]}, people,
            fire);
        const bool excused = std::exchange(plain[room]->close_call, false);
        moves += static_cast<int>(rooms.cells() - std::ranges::count(expected, 0));
        if (std::equal(expected.begin(), expected.end(), &wishes[room * rooms.cells()])) continue;
        ASSERT_TRUE(excused) << "scene " << scene << ", step " << step << ", room " << room;
        plain[room].reset();
        ++close_calls;
      }
      rooms.step(action);
    }
  }
  EXPECT_GT(moves, 2000);
  EXPECT_LE(close_calls, 3);
}

TEST_P(FloorFieldRule, DelaysAreUniformOverTheirRange) {
  // Whoever starts is out in that step, as the pull is so strong.
  const Evaluation result =
      evaluate(here({.plans = {drawn({"PE"})}}),
               floor_field_policy({.k_s = 100, .delay = 3, .delay_spread = 0.9}),
               {.episodes = 400, .bound = "none"});
  for (int steps = 11; steps <= 14; ++steps) {
    EXPECT_NEAR(std::ranges::count(result.episodes, steps, &Episode::steps), 100, 30);
  }
  EXPECT_EQ(result.steps_p95, 14);
}

TEST_P(FloorFieldRule, ExitsAreCountedUnderAnyAction) {
  const RoomsConfig config = here({.plans = {drawn({"EPPP#PE",  //
                                                    "#####PE",  //
                                                    "###E###"})},
                                   .neighbours = 8});
  const std::vector<ExitUse> expected{{0, 0, 1, 3}, {0, 6, 2, 2}, {2, 3, 1, 0}};
  EXPECT_EQ(evaluate(config, floor_field_policy(), {.episodes = 5, .eval_batch = 2}).exits,
            expected);
  EXPECT_EQ(evaluate(config, nearest_policy(), {.episodes = 2, .count_exits = true}).exits,
            expected);
  EXPECT_TRUE(evaluate(config, nearest_policy(), {.episodes = 1}).exits.empty());
}

TEST(FloorFieldOptions, AreRefusedByName) {
  EXPECT_TRUE(refused([] { FloorField({.k_s = -1}); }, "--k-s"));
  EXPECT_TRUE(refused([] { FloorField({.decay = 1.5}); }, "--decay"));
  EXPECT_TRUE(refused([] { FloorField({.friction = std::nan("")}); }, "--friction"));
  EXPECT_TRUE(refused([] { floor_field_config({}, {.delay = -1}); }, "--delay"));
}

}  // namespace
}  // namespace vacate::test
