// Termination, truncation and the three ways to restart.
#include "harness/back_end.hpp"
#include "harness/twins.hpp"

namespace vacate::test {
namespace {

struct Report {
  float reward;
  int terminated;
  int truncated;
  std::uint64_t final_people;
  std::uint64_t people;

  bool operator==(const Report&) const = default;
};

/// Three steps of `nearest`, for a person who is two moves from the exit.
std::vector<Report> walk(RoomsConfig config) {
  config.plans = {drawn({"E.P"})};
  Rooms rooms(config);
  const Buffer<float> reward(config.device, 1);
  const Buffer<std::uint8_t> ends(config.device, 2);
  const Buffer<std::uint64_t> planes(config.device, 6);
  const StepOutputs outputs{
      .observation = {std::as_writable_bytes(planes.span().last(3)), Format::packed},
      .final_observation = {std::as_writable_bytes(planes.span().first(3)), Format::packed},
      .reward = reward.span(),
      .terminated = ends.span().first(1),
      .truncated = ends.span().last(1)};
  std::vector<Report> reports;
  for (int step = 0; step < 3; ++step) {
    step_nearest(rooms, outputs);
    reports.push_back({reward.to_host()[0], ends.to_host()[0], ends.to_host()[1],
                       planes.to_host()[2], planes.to_host()[5]});
  }
  return reports;
}

VACATE_ON_EVERY_BACK_END(EpisodeEnd, OnBackEnd);

constexpr Report kFirstStep{-1, 0, 0, 0b010, 0b010};

TEST_P(EpisodeEnd, SameStepRestartsAndKeepsTheFinalObservation) {
  EXPECT_EQ(walk(here({})), (std::vector<Report>{kFirstStep, {1, 1, 0, 0, 0b100}, kFirstStep}));
}

TEST_P(EpisodeEnd, NextStepSpendsAStepOnTheRestart) {
  EXPECT_EQ(walk(here({.autoreset = Autoreset::next_step})),
            (std::vector<Report>{kFirstStep, {1, 1, 0, 0, 0}, {0, 0, 0, 0, 0b100}}));
}

TEST_P(EpisodeEnd, OffStandsStillAndKeepsReporting) {
  const Report idle{0, 0, 1, 0b010, 0b010};
  EXPECT_EQ(walk(here({.max_steps = 1, .autoreset = Autoreset::off})),
            (std::vector<Report>{{-1, 0, 1, 0b010, 0b010}, idle, idle}));
}

TEST_P(EpisodeEnd, EmptyAtTheLimitIsTerminatedAndNotTruncated) {
  EXPECT_EQ(walk(here({.max_steps = 2}))[1], (Report{1, 1, 0, 0, 0b100}));
}

TEST_P(EpisodeEnd, StatisticsCountFinishedEpisodesUntilCleared) {
  Rooms rooms(here({.plans = {drawn({"E.P"})}, .rooms = 3}));
  for (int step = 0; step < 5; ++step) step_nearest(rooms);
  rooms.reset();
  EXPECT_EQ(rooms.statistics(), (Statistics{6, 6, 12, 12, 6, 0, 0, 6}));
  rooms.clear_statistics();
  EXPECT_EQ(rooms.statistics(), Statistics{});
}

}  // namespace
}  // namespace vacate::test
