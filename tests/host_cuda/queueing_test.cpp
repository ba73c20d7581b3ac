// A step only queues work, and only on the caller's device and stream.
#include <gtest/gtest.h>

#include "toolkit.cuh"
#include "vacate/bdi.hpp"
#include "vacate/exits.hpp"

namespace vacate {
namespace {

TEST(Queueing, NoCallWaitsOrAllocatesOrLeavesTheStream) {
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

    // A crowd allocates when it first meets a batch.
    FloorField floor_field;
    BdiCrowd bdi{BdiModel()};
    ExitCounter exits(rooms, rooms.config().plans[0]);
    const bool crowds = side < 100;
    if (crowds) floor_field.decide(rooms), bdi.decide(rooms);

    int stream = 0;
    host_cuda::calls() = {};
    rooms.step(Scores{scores.span()}, {.final_observation = observation}, &stream);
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
    int current = -1;
    cudaGetDevice(&current);
    EXPECT_EQ(current, 0);
  }
}

}  // namespace
}  // namespace vacate
