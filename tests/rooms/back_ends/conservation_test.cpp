// People are conserved and move at most one cell, judged from the library's own outputs.
#include <algorithm>

#include "harness/back_end.hpp"
#include "harness/twins.hpp"

namespace vacate::test {
namespace {

bool bit(const std::vector<std::uint64_t>& plane, std::int64_t first_word, std::int64_t cell) {
  return !plane.empty() && (plane[first_word + cell / 64] >> cell % 64 & 1) != 0;
}

/// Follows each person of one room from `before` along their move, and must arrive at `after`.
void follow_moves(const Rooms& rooms, std::int64_t room, const State& before,
                  std::span<const std::uint8_t> moves, const State& after) {
  const Plan& plan = rooms.config().plans[before.plan[room]];
  const std::int64_t first = room * rooms.words();
  std::vector<int> arrivals(rooms.cells());
  for (int cell = 0; cell < rooms.cells(); ++cell) {
    const bool person = bit(before.people, first, cell);
    if (moves[cell] == 0) {
      arrivals[cell] += person ? 1 : 0;
      continue;
    }
    ASSERT_TRUE(person && moves[cell] <= rooms.config().neighbours) << "cell " << cell;
    const int row = cell / plan.cols() + kDirections[moves[cell] - 1].row;
    const int col = cell % plan.cols() + kDirections[moves[cell] - 1].col;
    const int to = row * plan.cols() + col;
    ASSERT_TRUE(plan.at(row, col) != Cell::wall && !bit(before.people, first, to) &&
                !bit(before.fire, first, to))
        << "cell " << cell;
    ++arrivals[to];
  }

  std::uint32_t evacuated = before.evacuated[room];
  std::uint32_t casualties = before.casualties[room];
  for (int cell = 0; cell < rooms.cells(); ++cell) {
    const bool exit = plan.cells()[cell] == Cell::exit;
    const bool burning = bit(after.fire, first, cell);
    const bool stays = arrivals[cell] == 1 && !exit && !burning;
    ASSERT_TRUE(arrivals[cell] <= 1 && bit(after.people, first, cell) == stays) << "cell " << cell;
    evacuated += exit ? arrivals[cell] : 0;
    casualties += burning ? arrivals[cell] : 0;
  }
  EXPECT_EQ(after.evacuated[room], evacuated);
  EXPECT_EQ(after.casualties[room], casualties);
}

VACATE_ON_EVERY_BACK_END(Conservation, OnBackEnd);

TEST_P(Conservation, EveryoneStaysMovesOnceLeavesOrDies) {
  Dice dice(1);
  for (const Shape shape : kSizeClasses) {
    RoomsConfig config = here(random_config(shape, Features::all, dice));
    config.rooms = shape.cells() < 2000 && !light() ? 9 : 1;
    config.autoreset = Autoreset::off;
    Rooms rooms(config);
    const oracle::Oracle sizes(config);
    RandomActions actions(2, config.neighbours);
    const Buffer<std::uint8_t> moves(device(), rooms.size() * rooms.cells());
    for (int step = 0; step < (light() ? 1 : 2 * RandomActions::kForms); ++step) {
      SCOPED_TRACE(shape.name() + ", step " + std::to_string(step));
      const State before = rooms.state();
      step_from_host(rooms, actions.next(step + 4, sizes), {.moves = moves.span()});
      const State after = rooms.state();
      const std::vector<std::uint8_t> moved = moves.to_host();
      for (std::int64_t room = 0; room < rooms.size(); ++room) {
        ASSERT_NO_FATAL_FAILURE(follow_moves(
            rooms, room, before, std::span(moved).subspan(room * rooms.cells()), after));
      }
    }
  }
}

TEST_P(Conservation, AnEpisodeEarnsTwiceTheEvacuatedLessThePersonSteps) {
  Rooms rooms(here(
      {.plans = {drawn({"E...", ".#..", "...E"})}, .rooms = 20, .people = 5, .max_steps = 15}));
  const Buffer<std::uint64_t> selected(device(), rooms.size());
  for (int step = 0; step < 30; ++step) {
    rooms.random(selected.span());
    rooms.step(PackedMask{selected.span()});
  }
  const Statistics sums = rooms.statistics();
  EXPECT_GT(sums.evacuated, 0);
  EXPECT_EQ(sums.reward, 2 * sums.evacuated - sums.person_steps);
}

}  // namespace
}  // namespace vacate::test
