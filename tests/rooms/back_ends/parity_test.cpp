// Every output and all state equal the oracle's, bit for bit, on random plans of every size class.
#include <algorithm>

#include "harness/back_end.hpp"
#include "harness/twins.hpp"

namespace vacate::test {
namespace {

void play(Twins& twins, int steps, Dice& dice) {
  ASSERT_EQ(twins.rooms.planes(), twins.oracle.planes());
  ASSERT_EQ(twins.rooms.most_people(), twins.oracle.most_people());
  for (const bool one_cell : {false, true}) {
    ASSERT_EQ(twins.rooms.max_steps(one_cell), twins.oracle.max_steps(one_cell));
    ASSERT_EQ(twins.rooms.casualty_reward(one_cell), twins.oracle.casualty_reward(one_cell));
  }
  ASSERT_TRUE(twins.look(Request::random(dice))) << "at the start";

  RandomActions actions(dice.bits(), twins.rooms.config().neighbours);
  const int first_turn = dice.below(RandomActions::kForms);
  for (int step = 0; step < steps; ++step) {
    // Long runs lean on `nearest`, so that rooms empty.
    const int turn = step > 2 * RandomActions::kForms && dice.chance(0.6) ? 1 : first_turn + step;
    ASSERT_TRUE(twins.step(actions.next(turn, twins.oracle), Request::random(dice)))
        << "step " << step << ", action form " << turn % RandomActions::kForms;
    if (step == steps * 2 / 3) {
      std::vector<std::uint8_t> which(dice.chance(0.8) ? twins.rooms.size() : 0);
      for (std::uint8_t& flag : which) flag = dice.one_of({0, 1, 128});
      twins.reset(which);
      ASSERT_TRUE(twins.look(Request::random(dice))) << "after a reset";
    }
  }
}

class ParityOfShapes : public OnBackEnd {
 protected:
  void check(std::initializer_list<Shape> shapes) {
    for (const Shape shape : shapes) {
      const int trials = light() ? 2 : shape.cells() > 20'000 ? 3 : 8;
      for (int trial = 0; trial < trials && !HasFailure(); ++trial) check(shape, trial);
    }
  }

 private:
  void check(Shape shape, int trial) {
    Dice dice((shape.rows * 100'000LL + shape.cols) * 100 + trial);
    const auto features = static_cast<Features>(std::min(trial, 2));
    RoomsConfig config = here(random_config(shape, features, dice));

    const std::int64_t most_cells = light() ? 3'000 : 150'000;
    config.rooms = std::array{300, 33, 7, 1}[trial % 4];
    for (const int fewer : {33, 7, 2, 1}) {
      if (config.rooms > fewer && config.rooms * shape.cells() > most_cells) config.rooms = fewer;
    }
    const std::int64_t cell_steps = light() ? 20'000 : 600'000;
    const int fewest_steps = light() ? 3 : RandomActions::kForms;
    const auto steps = static_cast<int>(std::clamp<std::int64_t>(
        cell_steps / (config.rooms * shape.cells()), fewest_steps, light() ? 8 : 80));
    if (steps < 20 || dice.chance(0.6)) config.max_steps = 1 + steps / 3 + dice.below(steps / 3);

    SCOPED_TRACE(testing::Message()
                 << shape.name() << ", trial " << trial << ": " << config.rooms << " rooms, "
                 << config.plans.size() << " plans, " << config.zones.size() << " zones, "
                 << config.neighbours << " neighbours, " << config.fire.ignitions
                 << " ignitions, autoreset " << static_cast<int>(config.autoreset) << ", max_steps "
                 << config.max_steps.value_or(0));
    Twins twins(config);
    play(twins, steps, dice);
  }
};

VACATE_ON_EVERY_BACK_END(Parity, ParityOfShapes);

TEST_P(Parity, NoticesAnOracleThatPlaysByOtherRules) {
  RoomsConfig config = here({.plans = {drawn({"E..P"})}});
  Twins twins(config);
  config.rewards.move = -2;
  twins.oracle = oracle::Oracle(config);
  const std::vector<std::int64_t> cell{2};
  ASSERT_TRUE(twins.look());
  EXPECT_TRUE(std::string(twins.step(OneCell{cell}).message())
                  .starts_with("cell_rewards of room 0 differs at element 2"));
  EXPECT_TRUE(std::string(twins.look().message()).starts_with("reward[0] is -1, not -2"));
}

TEST_P(Parity, ALiveChanceIsReadFromTheDevice) {
  for (const int side : {8, 70}) {
    const RoomsConfig config = here({.plans = {open_hall(side, side)}, .rooms = 2, .people = 20});
    Rooms rooms(config);
    oracle::Oracle expected(config);
    const std::vector<float> values(2 * side * side);
    const Buffer chance(device(), std::vector{0.6});
    step_from_host(
        rooms, Scores{.values = values, .cell_epsilon = 0.1, .live_cell_epsilon = chance.data()});
    expected.step(Scores{.values = values, .cell_epsilon = 0.6}, {});
    EXPECT_TRUE(same_state(rooms.state(), expected.state()));
  }
}

TEST_P(Parity, OneWord) {
  check({{1, 2}, {2, 1}, {3, 3}, {7, 5}, {8, 8}, {1, 63}, {64, 1}, {2, 32}});
}

TEST_P(Parity, UpToEightWords) {
  check({{5, 13}, {9, 9}, {70, 1}, {8, 16}, {12, 12}, {16, 16}, {5, 63}, {22, 23}, {8, 62}});
}

TEST_P(Parity, UpToSixtyFourWords) {
  check({{23, 23}, {33, 31}, {32, 32}, {45, 45}, {46, 47}, {65, 63}});
}

TEST_P(Parity, FewWordsButWideRows) {
  check({{1, 64}, {1, 70}, {2, 64}, {3, 65}, {4, 128}, {7, 129}, {2, 1000}, {2, 2000}});
}

TEST_P(Parity, UpTo256Words) { check({{64, 64}, {67, 70}, {128, 128}, {300, 50}}); }

TEST_P(Parity, UpTo2048Words) { check({{130, 131}, {3, 16384}, {16384, 2}, {256, 512}}); }

TEST_P(Parity, SquareTiles) { check({{400, 401}}); }

TEST_P(Parity, WideTiles) { check({{70, 2500}}); }

TEST_P(Parity, TallTiles) { check({{3000, 67}, {16384, 9}}); }

TEST_P(Parity, WidestTiles) { check({{light() ? 9 : 40, 16384}}); }

}  // namespace
}  // namespace vacate::test
