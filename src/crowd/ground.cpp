#include "crowd/ground.hpp"

#include <algorithm>
#include <cmath>
#include <deque>
#include <format>
#include <limits>

#include "rooms/limits.hpp"
#include "rules/backend.hpp"
#include "vacate/error.hpp"

namespace vacate::crowd {

i64 patient_step_limit(RoomsConfig config, double friction, double speed, i64 delay) {
  config.rooms = 1;
  config.device = {};
  // The rooms' own limit allows two steps a person, and a conflict lasts 1 / (1 - friction) more.
  const double slowness = (2 / speed + 1 / std::max(1 - friction, 0.01)) / 2;
  const double steps = slowness * static_cast<double>(Rooms(std::move(config)).max_steps());
  return std::min<i64>(std::llround(steps) + delay, std::numeric_limits<int>::max());
}

std::vector<u8> passage_of(const Plan& plan) {
  const i64 cols = plan.cols();
  std::vector<u8> passage(plan.cells().size());
  // Three rows of flags, with wall beyond both ends.
  std::array<std::vector<u8>, 3> clear;
  clear.fill(std::vector<u8>(cols + 2));
  for (i64 row = -1; row < plan.rows(); ++row) {
    std::ranges::rotate(clear, clear.begin() + 1);
    std::ranges::fill(clear[2], 0);
    if (row + 1 < plan.rows()) {
      std::ranges::transform(plan.cells().subspan((row + 1) * cols, cols), clear[2].begin() + 1,
                             [](Cell cell) { return cell != Cell::wall; });
    }
    for (std::size_t d = 0; row >= 0 && d < kDirections.size(); ++d) {
      const u8* here = clear[1].data() + 1;
      const u8* ahead = clear[1 + kDirections[d].row].data() + 1;
      const int side = kDirections[d].col;
      u8* out = &passage[row * cols];
      for (i64 col = 0; col < cols; ++col) {
        out[col] |= (here[col] & here[col + side] & ahead[col] & ahead[col + side]) << d;
      }
    }
  }
  return passage;
}

std::vector<u32> walking_distances(const Plan& plan, std::span<const u8> passage, int neighbours,
                                   std::span<const u32> goals) {
  struct Reached {
    u32 distance;
    u32 cell;
  };
  // Dijkstra's search. With two lengths of move, a queue for each stays sorted by itself.
  std::array<std::deque<Reached>, 2> queues;
  std::vector<u32> distances(passage.size(), kNoWay);
  for (const u32 goal : goals) queues[0].push_back({distances[goal] = 0, goal});
  const int cols = plan.cols();
  while (!queues[0].empty() || !queues[1].empty()) {
    const bool diagonal =
        queues[0].empty() ||
        (!queues[1].empty() && queues[1].front().distance < queues[0].front().distance);
    const auto [distance, cell] = queues[diagonal].front();
    queues[diagonal].pop_front();
    if (distance != distances[cell]) continue;
    if (distance >= kNoWay - 2 * kDiagonal) {
      throw InputError(std::format("a way out of {} is over {} cells long: add an exit",
                                   plan.name(), kNoWay / kStraight));
    }
    for (int d = 0; d < neighbours; ++d) {
      const u32 there = cell + kDirections[d].row * cols + kDirections[d].col;
      const u32 further = distance + (d < 4 ? kStraight : kDiagonal);
      if ((passage[cell] >> d & 1U) == 0 || further >= distances[there]) continue;
      queues[d / 4].push_back({distances[there] = further, there});
    }
  }
  return distances;
}

Padding::Padding(const Rooms& rooms)
    : margin(rules::divide_up<i64>(rooms.cols() + 1, 16) * 16),
      stride(rooms.words() * 64 + margin) {}

const Arrays& Lodging::memory() const {
  if (!batch_) throw InputError("the crowd has met no rooms yet: call decide first");
  return *memory_;
}

bool Lodging::has_tables_for(const RoomsConfig& config) const {
  const auto grid = [](const Plan& plan) { return plan.cells().data(); };
  return tabled_ && tabled_->device == config.device && tabled_->neighbours == config.neighbours &&
         std::ranges::equal(tabled_->plans, config.plans, {}, grid, grid);
}

}  // namespace vacate::crowd
