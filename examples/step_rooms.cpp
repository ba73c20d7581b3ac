// Steps 4,096 rooms of a plan written here, on a GPU if there is one. It needs no LibTorch.
#include <iostream>

#include "vacate/rooms.hpp"

int main() {
  const vacate::Device device = vacate::Device::parse("auto");
  const vacate::Plan plan = vacate::parse_plan(
      "E.......\n"
      "...##...\n"
      ".......E\n");
  vacate::Rooms rooms({.plans = {plan}, .rooms = 4096, .people = 8, .device = device});

  const vacate::Buffer<std::uint64_t> selected(device, rooms.size() * rooms.words());
  const vacate::Buffer<float> reward(device, rooms.size());
  for (int step = 0; step < 100; ++step) {
    rooms.nearest(selected.span());
    rooms.step(vacate::PackedMask{selected.span()}, {.reward = reward.span()});
  }

  const vacate::Statistics sums = rooms.statistics();
  std::cout << sums.cleared << " of " << sums.episodes << " episodes cleared, in " << sums.steps
            << " steps\n";
  return sums.cleared > 0 && sums.cleared == sums.episodes ? 0 : 1;
}
