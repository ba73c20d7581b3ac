// Ties, starts, plans and fire come out with the chances that the model gives them.
#include <cmath>
#include <map>
#include <set>

#include "harness/back_end.hpp"
#include "harness/twins.hpp"

namespace vacate::test {
namespace {

/// Pearson's test that `outcomes` outcomes occur, equally often, at five standard deviations.
void expect_uniform(const std::vector<std::uint64_t>& samples, std::size_t outcomes) {
  std::map<std::uint64_t, double> counts;
  for (const std::uint64_t sample : samples) ++counts[sample];
  ASSERT_EQ(counts.size(), outcomes);
  const double expected = static_cast<double>(samples.size()) / static_cast<double>(outcomes);
  double chi_square = 0;
  for (const auto& [outcome, count] : counts)
    chi_square += std::pow(count - expected, 2) / expected;
  const auto freedom = static_cast<double>(outcomes - 1);
  EXPECT_LT(chi_square, freedom + 5 * std::sqrt(2 * freedom));
}

/// The same margin, for how often something with that chance happened.
void expect_share(double count, double trials, double chance) {
  EXPECT_NEAR(count, trials * chance, 5 * std::sqrt(trials * chance * (1 - chance)));
}

double count_bit(const std::vector<std::uint64_t>& planes, std::int64_t words, int cell) {
  double count = 0;
  for (std::size_t word = cell / 64; word < planes.size(); word += words) {
    count += static_cast<double>(planes[word] >> cell % 64 & 1);
  }
  return count;
}

constexpr int kRooms = 20'000;

VACATE_ON_EVERY_BACK_END(Fairness, OnFastBackEnd);

TEST_P(Fairness, EveryoneAroundAnExitIsAsLikelyToGetIt) {
  for (const int neighbours : {4, 8}) {
    Rooms rooms(
        here({.plans = {drawn({"PPP", "PEP", "PPP"})}, .rooms = kRooms, .neighbours = neighbours}));
    step_nearest(rooms);
    expect_uniform(rooms.state().people, neighbours);
  }
}

TEST_P(Fairness, SoIsEveryoneAroundACellThatIsNoCloserToAnExit) {
  Rooms rooms(here({.plans = {drawn({"EPE", "P.P", "EPE"})}, .rooms = kRooms}));
  step_from_host(rooms, OneCell{std::vector<std::int64_t>(kRooms, 4)});
  expect_uniform(rooms.state().people, 4);
}

TEST_P(Fairness, EverySetOfStartingCellsIsAsLikely) {
  // Seven of the cells reach the exit, so three people can stand in 35 ways.
  Rooms rooms(here({.plans = {drawn({"E...#.", "....#."})}, .rooms = kRooms, .people = 3}));
  expect_uniform(rooms.state().people, 35);
  rooms.reset();
  expect_uniform(rooms.state().people, 35);
}

TEST_P(Fairness, EveryCellOfALargerRoomIsAsLikelyAStart) {
  Rooms rooms(here({.plans = {open_hall(9, 71)}, .rooms = 4000, .people = 100}));
  const State state = rooms.state();
  for (int cell = 1; cell < rooms.cells(); ++cell) {
    expect_share(count_bit(state.people, rooms.words(), cell), 4000, 100.0 / (9 * 71 - 1));
  }
}

TEST_P(Fairness, StartsDifferBetweenEpisodesRoomsAndSeeds) {
  std::set<std::uint64_t> starts;
  for (const std::uint64_t seed : {0ULL, 1ULL, 1ULL << 32}) {
    Rooms rooms(here(
        {.plans = {open_hall(8, 8)}, .rooms = 50, .people = 18, .max_steps = 1, .seed = seed}));
    for (int episode = 0; episode < 20; ++episode) {
      for (const std::uint64_t people : rooms.state().people) starts.insert(people);
      step_nearest(rooms);
    }
  }
  EXPECT_EQ(starts.size(), 3U * 50 * 20);
}

TEST_P(Fairness, EveryPlanOfAPoolIsAsLikely) {
  Rooms rooms(here({.plans = {drawn({"EP"}), drawn({"PE"}), drawn({"E.P"})}, .rooms = kRooms}));
  expect_uniform(rooms.state().people, 3);
}

TEST_P(Fairness, FireAndSmokeSpreadWithTheirChances) {
  Rooms rooms(here({.plans = {drawn({"*.*..PE"})},
                    .rooms = kRooms,
                    .fire = {0, 0.2, 0.5},
                    .autoreset = Autoreset::off}));
  step_nearest(rooms);
  const State state = rooms.state();
  // Cell 1 has two burning neighbours and still one draw.
  for (const int cell : {1, 3}) {
    expect_share(count_bit(state.fire, 1, cell), kRooms, 0.2);
    expect_share(count_bit(state.smoke, 1, cell), kRooms, 1 - 0.8 * 0.5);
  }
  EXPECT_EQ(count_bit(state.smoke, 1, 4), 0);
}

}  // namespace
}  // namespace vacate::test
