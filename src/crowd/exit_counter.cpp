#include "crowd/exit_counter.hpp"

#include <algorithm>

#include "crowd/rules/doorways.hpp"
#include "rooms/dispatch.hpp"
#include "vacate/error.hpp"

namespace vacate {

using crowd::u32;

ExitCounter::ExitCounter(const Rooms& rooms, const Plan& plan)
    : batch_(rooms.identity()), rooms_(rooms.size()), exits_(find_exits(plan)) {
  if (plan.rows() != rooms.rows() || plan.cols() != rooms.cols()) {
    throw InputError("the plan has another size than the rooms: take it from their config");
  }
  std::vector<u32> doorways;
  for (u32 exit = 0; exit < exits_.size(); ++exit) {
    for (const u32 cell : exits_[exit].cells) {
      for (int d = 0; d < rooms.config().neighbours; ++d) {
        const int row = static_cast<int>(cell) / plan.cols() - kDirections[d].row;
        const int col = static_cast<int>(cell) % plan.cols() - kDirections[d].col;
        if (plan.at(row, col) == Cell::wall || plan.at(row, col) == Cell::exit) continue;
        doorways.push_back(static_cast<u32>(row * plan.cols() + col) * 16 + d + 1);
        exit_of_.push_back(exit);
      }
    }
  }
  doorways_ = Buffer<u32>(rooms.device(), doorways);
  moves_ = Buffer<std::uint8_t>(rooms.device(), rooms_ * rooms.cells());
  counts_ = Buffer<u32>(rooms.device(), rooms_ * doorways.size());
}

void ExitCounter::add(const Rooms& rooms, Stream stream) {
  if (rooms.identity() != batch_) {
    throw InputError("this exit counter was made for another batch: make one for each");
  }
  const crowd::DoorwayView view{rooms.view(), static_cast<u32>(doorways_.size()), doorways_.data(),
                                moves_.data(), counts_.data()};
  run_stages(view, rooms.size(), rooms.config(), stream);
}

std::vector<std::int64_t> ExitCounter::counts(Stream stream) const {
  const std::vector<u32> passed = counts_.to_host(stream);
  std::vector<std::int64_t> counts(rooms_ * exits_.size());
  for (std::size_t i = 0; i < passed.size(); ++i) {
    counts[i / exit_of_.size() * exits_.size() + exit_of_[i % exit_of_.size()]] += passed[i];
  }
  return counts;
}

}  // namespace vacate
