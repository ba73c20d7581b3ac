// The rules of docs/model.md on rooms small enough to work out by hand.
#include <limits>

#include "harness/back_end.hpp"
#include "harness/twins.hpp"

namespace vacate::test {
namespace {

using Bytes = std::vector<std::uint8_t>;
using Floats = std::vector<float>;

constexpr Rewards kDistinct{
    .exit = 1000, .move = 100, .nobody = 10, .blocked = 1, .casualty = -0.5};

struct Outcome {
  Bytes selected;
  Bytes moves;
  Floats cell_rewards;
  float reward;
  bool terminated;
  State state;
};

class OneStep : public OnBackEnd {
 protected:
  Outcome step(const Plan& plan, const Action& action, RoomsConfig config = {}) {
    config.plans = {plan};
    config.rewards = kDistinct;
    config.autoreset = Autoreset::off;
    Rooms rooms(here(config));
    const Buffer<std::uint8_t> selected(device(), rooms.cells());
    const Buffer<std::uint8_t> moves(device(), rooms.cells());
    const Buffer<float> cell_rewards(device(), rooms.cells());
    const Buffer<float> reward(device(), 1);
    const Buffer<std::uint8_t> terminated(device(), 1);
    step_from_host(rooms, action,
                   {.reward = reward.span(),
                    .terminated = terminated.span(),
                    .cell_rewards = cell_rewards.span(),
                    .selected = selected.span(),
                    .moves = moves.span()});
    return {selected.to_host(),           moves.to_host(),
            cell_rewards.to_host(),       reward.to_host()[0],
            terminated.to_host()[0] != 0, rooms.state()};
  }
};

VACATE_ON_EVERY_BACK_END(Rules, OneStep);

TEST_P(Rules, EachSelectedCellEarnsOneOfFourRewards) {
  const Outcome outcome = step(drawn({"EPP..#"}), Mask{Bytes(6, 1)});
  EXPECT_EQ(outcome.cell_rewards, (Floats{1000, 1, 1, 100, 10, 1}));
  EXPECT_EQ(outcome.moves, (Bytes{0, 4, 2, 0, 0, 0}));
  EXPECT_EQ(outcome.reward, 1113);
  EXPECT_EQ(outcome.state.people[0], 0b001000U);
}

TEST_P(Rules, UnusedSelectionsEarnNobodyExceptWithOneCell) {
  const Plan plan = drawn({"EPPP"});
  EXPECT_EQ(step(plan, Mask{Bytes{1, 0, 0, 0}}).reward, 1020);
  EXPECT_EQ(step(plan, OneCell{std::vector<std::int64_t>{0}}).reward, 1000);
}

TEST_P(Rules, WhoeverComesCloserToAnExitGoesFirst) {
  for (std::uint64_t seed = 0; seed < 8; ++seed) {
    const Outcome outcome = step(drawn({"EP.P"}), Mask{Bytes{0, 0, 1, 0}}, {.seed = seed});
    EXPECT_EQ(outcome.moves, (Bytes{0, 0, 0, 4}));
  }
}

TEST_P(Rules, NothingWrapsAround) {
  const Outcome outcome = step(drawn({"E.P", "..."}), Mask{Bytes{0, 0, 0, 1, 0, 0}});
  EXPECT_EQ(outcome.moves, Bytes(6, 0));
}

TEST_P(Rules, ADiagonalMoveCutsNoCorner) {
  const Bytes exit{1, 0, 0, 0};
  EXPECT_TRUE(step(drawn({"E.", ".P"}), Mask{exit}, {.neighbours = 8}).terminated);
  EXPECT_FALSE(step(drawn({"E#", ".P"}), Mask{exit}, {.neighbours = 8}).terminated);
  EXPECT_FALSE(step(drawn({"E.", ".P"}), Mask{exit}, {.neighbours = 4}).terminated);
}

TEST_P(Rules, ScoresBreakTiesByIndexAndRankNanLast) {
  constexpr float kNan = std::numeric_limits<float>::quiet_NaN();
  constexpr float kInfinity = std::numeric_limits<float>::infinity();
  const Plan plan = drawn({"EPP.."});
  EXPECT_EQ(step(plan, Scores{Floats{-1, -0.0F, 0, 0, 5}}).selected, (Bytes{0, 1, 0, 0, 1}));
  EXPECT_EQ(step(plan, Scores{Floats{kNan, kNan, kNan, -kInfinity, kNan}}).selected,
            (Bytes{1, 0, 0, 1, 0}));
}

TEST_P(Rules, WithDirectionsEachPersonEarnsWhereTheyStood) {
  const Outcome outcome = step(drawn({"EPPPP."}), Directions{Bytes{0, 4, 4, 0, 2, 0}});
  EXPECT_EQ(outcome.cell_rewards, (Floats{0, 1000, 1, 10, 100, 0}));
  EXPECT_EQ(outcome.state.people[0], 0b101100U);
}

TEST_P(Rules, FireBlocksItsCellAndKillsAfterTheMoves) {
  const Outcome outcome =
      step(drawn({"EP*.P."}), Mask{Bytes{1, 0, 1, 1, 0, 0}}, {.fire = {0, 1, 0}});
  EXPECT_EQ(outcome.cell_rewards, (Floats{1000, 0, 1, 99.5, 0, 0}));
  EXPECT_EQ(outcome.state.fire[0], 0b001110U);
  EXPECT_EQ(outcome.state.smoke[0], 0b001110U);
  EXPECT_EQ(outcome.state.finished[0], (Statistics{1, 0, 1, 2, 1, 1, 1100.5, 1}));
}

}  // namespace
}  // namespace vacate::test
