// Rooms, matchers and the GPU fixture that the learning tests share.
#pragma once

#include <gmock/gmock.h>

#include "vacate/error.hpp"
#include "vacate/evaluate.hpp"

namespace vacate {

/// Static starts.
inline RoomsConfig drawn(std::string_view plan, std::int64_t rooms = 1) {
  return {.plans = {parse_plan(plan)}, .rooms = rooms, .threads = 1};
}

inline RoomsConfig paper_room(std::int64_t rooms = 1, Device device = {}) {
  return {.plans = {paper_plan()}, .rooms = rooms, .people = 18, .device = device, .threads = 1};
}

inline RoomsConfig hall(int side) {
  std::vector<Cell> cells(static_cast<std::size_t>(side) * side, Cell::floor);
  cells[0] = Cell::exit;
  return {.plans = {Plan(side, side, cells)}, .people = 3, .threads = 1};
}

inline Evaluation tried(const RoomsConfig& config, const Policy& policy) {
  return evaluate(config, policy, {.episodes = 200});
}

/// Matches a callable that throws an InputError whose message has these words.
inline auto refused_with(const std::string& words) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(words));
}

class OnGpu : public testing::Test {
 protected:
  void SetUp() override {
    if (!gpu.is_cuda()) GTEST_SKIP() << "no GPU";
  }

  const Device gpu = Device::parse("auto");
};

}  // namespace vacate
