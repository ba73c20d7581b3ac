// The observation with distances, against what the oracle's people can do.
#include <algorithm>
#include <bit>

#include "harness/back_end.hpp"
#include "harness/refusal.hpp"
#include "harness/scenario.hpp"

namespace vacate::test {
namespace {

VACATE_ON_EVERY_BACK_END(WithDistances, OnBackEnd);

/// [N, P, C], cell by cell from a bare observation of that shape and the rooms' plans.
std::vector<float> with_distances(const std::vector<float>& bare, const Rooms& rooms,
                                  const std::vector<std::uint32_t>& plans) {
  const int neighbours = rooms.config().neighbours;
  const int cols = rooms.cols();
  const std::int64_t cells = rooms.cells();
  std::vector<float> all(rooms.size() * rooms.planes(true) * cells);
  for (std::int64_t room = 0; room < rooms.size(); ++room) {
    const Plan& plan = rooms.config().plans[plans[room]];
    const auto distance = plan.distances(neighbours);
    const auto seen = [&](int plane, std::int64_t cell) {
      return plane < rooms.planes() ? bare[(room * rooms.planes() + plane) * cells + cell] : 0;
    };
    const auto out = [&](int plane, std::int64_t cell) -> float& {
      return all[(room * rooms.planes(true) + plane) * cells + cell];
    };
    using namespace distance_plane;
    for (int cell = 0; cell < cells; ++cell) {
      for (const int plane : {walls, exits, people, fire}) out(plane, cell) = seen(plane, cell);
      if (distance[cell] == kUnreachable) continue;
      out(open, cell) = 1 - std::max(seen(people, cell), seen(fire, cell));
      out(near, cell) = 4 / (4 + static_cast<float>(distance[cell]));
      out(far, cell) = 24 / (24 + static_cast<float>(distance[cell]));
    }
    for (int cell = 0; cell < cells; ++cell) {
      for (int d = 0; d < neighbours && distance[cell] != kUnreachable; ++d) {
        const auto [down, right] = kDirections[d];
        const auto wall = [&](int row, int col) {
          return plan.at(cell / cols + row, cell % cols + col) == Cell::wall;
        };
        if (wall(down, right) || wall(down, 0) || wall(0, right)) continue;
        const int to = cell + down * cols + right;
        const bool lowers = distance[to] < distance[cell];
        out(downhill + d, cell) = lowers ? 1 : 0;
        if (seen(people, cell) == 0 || out(open, to) == 0) continue;
        out(enterable, to) = 1;
        out(tier, to) = lowers || out(tier, to) == 1 ? 1 : -1;
      }
    }
  }
  return all;
}

TEST_P(WithDistances, StepsWriteThemBeforeAndAfterARestart) {
  for (int seed = 0; seed < (light() ? 4 : 12); ++seed) {
    Dice dice(seed);
    RoomsConfig config =
        random_config(kSizeClasses[seed % 4], seed < 2 ? Features::all : Features::any, dice);
    config.rooms = 3;
    config.max_steps = 2;
    if (seed < 4) config.autoreset = Autoreset::same_step;
    oracle::Oracle expected(config);
    Rooms rooms(here(config));
    const std::size_t size = rooms.observation_bytes(Format::float32, true) / sizeof(float);
    const Buffer<float> last(device(), size);
    const Buffer<float> next(device(), size);
    const Buffer<std::uint64_t> people(device(), rooms.size() * rooms.words());
    std::vector<float> bare_last(rooms.size() * rooms.planes() * rooms.cells());
    std::vector<float> bare_next = bare_last;
    std::vector<std::uint64_t> mask(people.size());
    for (int step = 0; step < 4; ++step) {
      const std::vector<std::uint32_t> plans = expected.state().plan;
      expected.nearest(mask);
      expected.step(PackedMask{mask},
                    {.observation = {std::as_writable_bytes(std::span(bare_next))},
                     .final_observation = {std::as_writable_bytes(std::span(bare_last))}});
      StepOutputs outputs{
          .observation = {.bytes = std::as_writable_bytes(next.span()), .distances = true},
          .people = people.span()};
      if (step != 2) {
        outputs.final_observation = {.bytes = std::as_writable_bytes(last.span()),
                                     .distances = true};
      }
      rooms.step(PackedMask{Buffer(device(), mask).span()}, outputs);

      const State state = expected.state();
      ASSERT_EQ(rooms.state(), state) << seed << ' ' << step;
      ASSERT_EQ(people.to_host(), state.people) << seed << ' ' << step;
      ASSERT_EQ(next.to_host(), with_distances(bare_next, rooms, state.plan)) << seed;
      if (step != 2) {
        ASSERT_EQ(last.to_host(), with_distances(bare_last, rooms, plans)) << seed;
      }
    }
  }
}

TEST_P(WithDistances, ChannelsLastBfloat16HasTheSameValuesAndBytesAreRefused) {
  Rooms rooms(here({.plans = {drawn({"E.P*", "#P.#", ".#.."})}}));
  const int planes = rooms.planes(true);
  const Buffer<float> exact(device(), planes * rooms.cells());
  const Buffer<std::uint16_t> rounded(device(), exact.size());
  rooms.observe({.bytes = std::as_writable_bytes(exact.span()), .distances = true});
  rooms.observe(
      {std::as_writable_bytes(rounded.span()), Format::bfloat16, Layout::channels_last, true});
  const std::vector<float> values = exact.to_host();
  const std::vector<std::uint16_t> halves = rounded.to_host();
  for (std::size_t i = 0; i < halves.size(); ++i) {
    EXPECT_NEAR(std::bit_cast<float>(std::uint32_t{halves[i]} << 16U),
                values[i % planes * rooms.cells() + i / planes], 0.002);
  }
  const auto bytes = std::as_writable_bytes(rounded.span()).first(rounded.size());
  EXPECT_TRUE(refused([&] { rooms.observe({bytes, Format::uint8, Layout::nchw, true}); },
                      "float32 or bfloat16"));
}

}  // namespace
}  // namespace vacate::test
