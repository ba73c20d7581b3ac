// A step only queues work, and only on the caller's device and stream.
#include <gtest/gtest.h>

#include "crowd/exit_counter.hpp"
#include "toolkit_calls.hpp"
#include "vacate/bdi.hpp"

namespace vacate {
namespace {

TEST(Queueing, NoCallWaitsOrAllocatesOrLeavesTheStream) {
  gpu::set_context(nullptr);  // an earlier test may have opened one
  for (const int side : {8, 20, 70, 400}) {
    std::vector<Cell> cells(static_cast<std::size_t>(side) * side, Cell::floor);
    cells.front() = Cell::exit;
    const Device second{Device::Kind::cuda, 1};
    Rooms rooms({.plans = {Plan(side, side, cells)}, .rooms = 1, .people = 9, .device = second});
    const Buffer<float> scores(second, rooms.cells());
    const Buffer<std::uint64_t> mask(second, rooms.words());
    const Buffer<std::uint8_t> flags(second, std::vector<std::uint8_t>{1});
    const Buffer<std::byte> picture(second, rooms.observation_bytes(Format::uint8));
    const Observation observation{picture.span(), Format::uint8};
    const Buffer<std::byte> planes(second, rooms.observation_bytes(Format::float32, true));
    rooms.keep_distances();

    // A crowd allocates when it first meets a batch.
    FloorField floor_field;
    BdiCrowd bdi{BdiModel()};
    ExitCounter exits(rooms, rooms.config().plans[0]);
    const bool crowds = side < 100;
    if (crowds) floor_field.decide(rooms), bdi.decide(rooms);

    int stream = 0;
    host_cuda::calls() = {};
    rooms.step(Scores{scores.span()}, {.final_observation = observation}, &stream);
    rooms.step(Scores{scores.span()},
               {.final_observation = {.bytes = planes.span(), .distances = true}}, &stream);
    rooms.nearest(mask.span(), &stream);
    rooms.step(PackedMask{mask.span()}, {}, &stream);
    rooms.random(mask.span(), &stream);
    rooms.reset(flags.span(), &stream);
    rooms.observe(observation, &stream);
    if (crowds) {
      rooms.step(floor_field.decide(rooms, &stream), {}, &stream);
      rooms.step(bdi.decide(rooms, &stream), {.moves = exits.moves()}, &stream);
      exits.add(rooms, &stream);
    }

    const host_cuda::Calls& calls = host_cuda::calls();
    EXPECT_EQ(calls.waits, 0);
    EXPECT_EQ(calls.allocations, 0);
    EXPECT_GE(calls.queued.size(), 6U);
    for (const auto& [device, used] : calls.queued) {
      EXPECT_EQ(device, 1);
      EXPECT_EQ(used, static_cast<void*>(&stream));
    }
    EXPECT_EQ(gpu::current_context(), nullptr);
  }
}

/// The pieces of work that one step queues, copies and clearings included.
std::size_t work_of(Rooms& rooms, const Action& action, const StepOutputs& outputs) {
  host_cuda::calls() = {};
  rooms.step(action, outputs);
  return host_cuda::calls().queued.size();
}

Rooms open_rooms(int rows, int cols, int count) {
  std::vector<Cell> cells(static_cast<std::size_t>(rows) * cols, Cell::floor);
  cells.front() = Cell::exit;
  return Rooms({.plans = {Plan(rows, cols, cells)},
                .rooms = count,
                .people = 9,
                .max_steps = 2,
                .device = {Device::Kind::cuda}});
}

TEST(Launches, ASmallRoomTakesOneFromAnyActionToEveryOutput) {
  for (const auto& [rows, cols] : {std::pair{8, 8}, {11, 13}, {32, 64}, {64, 64}}) {
    Rooms rooms = open_rooms(rows, cols, 3);
    const Device gpu = rooms.device();
    const std::size_t cells = rooms.size() * rooms.cells();
    const Buffer<float> scores(gpu, cells), rewards(gpu, cells);
    const Buffer<std::uint8_t> bytes(gpu, cells), selected(gpu, cells), moves(gpu, cells);
    const Buffer<std::uint64_t> words(gpu, rooms.size() * rooms.words());
    const Buffer<std::int64_t> indices(gpu, rooms.size());
    const Buffer<std::byte> first(gpu, rooms.observation_bytes(Format::float32));
    const Buffer<std::byte> second(gpu, first.size());
    const StepOutputs all{.observation = {first.span()},
                          .final_observation = {second.span()},
                          .cell_rewards = rewards.span(),
                          .selected = selected.span(),
                          .moves = moves.span()};
    for (const Action& action :
         std::vector<Action>{Scores{scores.span()}, Mask{bytes.span()}, PackedMask{words.span()},
                             OneCell{indices.span()}, Directions{bytes.span()}}) {
      EXPECT_EQ(work_of(rooms, action, all), 1) << rows << 'x' << cols;
      EXPECT_EQ(work_of(rooms, action, {}), 1) << rows << 'x' << cols;
      EXPECT_EQ(host_cuda::calls().launches, 1);
    }
  }
}

TEST(Launches, TilesStepSettleAndPlaceAndCopyNothing) {
  Rooms rooms = open_rooms(400, 401, 4);
  ASSERT_NE(rooms.view().twin, nullptr);
  const Buffer<std::uint64_t> words(rooms.device(), rooms.size() * rooms.words());
  EXPECT_EQ(work_of(rooms, PackedMask{words.span()}, {}), 3);
  EXPECT_EQ(host_cuda::calls().launches, 3);
}

}  // namespace
}  // namespace vacate
