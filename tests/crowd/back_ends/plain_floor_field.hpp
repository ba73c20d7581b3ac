// The floor field of docs/crowds.md for one room, a cell at a time, in doubles and with std::exp.
#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "oracle/draws.hpp"
#include "vacate/floor_field.hpp"

namespace vacate::test {

class PlainFloorField {
 public:
  PlainFloorField(Plan plan, int neighbours, const FloorFieldOptions& options)
      : plan_(std::move(plan)), neighbours_(neighbours), options_(options) {
    for (int cell = 0; cell < cells_; ++cell) {
      if (plan_.cells()[cell] == Cell::exit) distance_[cell] = 0;
    }
    for (bool lowered = true; std::exchange(lowered, false);) {
      for (int cell = 0; cell < cells_; ++cell) {
        for (int d = 0; d < 8; ++d) {
          const int there = beside(cell, d);
          if (there < 0 || distance_[there] + (d < 4 ? 29 : 41) >= distance_[cell]) continue;
          distance_[cell] = distance_[there] + (d < 4 ? 29 : 41);
          lowered = true;
        }
      }
    }
  }

  /// Whether a lot fell so near the edge of a choice that floats may decide otherwise.
  bool close_call = false;

  std::vector<std::uint8_t> decide(const oracle::Moment& moment, const std::vector<bool>& people,
                                   const std::vector<bool>& fire) {
    spread();
    std::vector<std::uint8_t> wishes(cells_);
    std::map<int, std::map<int, int>> claims;  // by cell wanted, then by direction
    for (int cell = 0; cell < cells_; ++cell) {
      if (!people[cell]) continue;
      const oracle::Words x = moment.draw(oracle::Purpose{10}, 0, cell / 2);
      if (moment.step == 0) waiting_[cell] = true;
      if (starts(moment.step, x[cell % 2 * 2 + 1])) waiting_[cell] = false;
      if (waiting_[cell]) continue;
      const int d = choose(cell, x[cell % 2 * 2], people, fire);
      if (d < 0) continue;
      const bool leap = distance_[cell] / 29 - distance_[beside(cell, d)] / 29 > 1;
      if (!leap || moment.step == 0 || before_[cell]) claims[beside(cell, d)][d] = cell;
    }
    for (const auto& [cell, rivals] : claims) {
      const oracle::Words x = moment.draw(oracle::Purpose{11}, 0, cell);
      if (rivals.size() > 1 && x[0] < oracle::threshold(options_.friction)) continue;
      const auto [d, from] = *std::next(rivals.begin(), x[1] * rivals.size() >> 32U);
      wishes[from] = d + 1;
      trace_[from] += 1;
    }
    before_ = people;
    return wishes;
  }

 private:
  /// The neighbour in direction d, or -1 if a wall is in the way.
  [[nodiscard]] int beside(int cell, int d) const {
    const auto [row, col] = std::div(cell, plan_.cols());
    const auto [down, across] = kDirections[d];
    for (const int r : {row, row + down}) {
      for (const int c : {col, col + across}) {
        if (plan_.at(r, c) == Cell::wall) return -1;
      }
    }
    return cell + down * plan_.cols() + across;
  }

  void spread() {
    std::vector<double> next(cells_);
    for (int cell = 0; cell < cells_; ++cell) {
      const double left = trace_[cell] * (1 - options_.decay);
      next[cell] += left * (1 - options_.diffusion);
      for (int side = 0; side < 4; ++side) {
        next[beside(cell, side) < 0 ? cell : beside(cell, side)] += left * options_.diffusion / 4;
      }
    }
    trace_ = next;
  }

  [[nodiscard]] bool starts(long step, std::uint32_t random) const {
    const long first = std::lround(options_.delay / 0.3);
    const long last = std::lround((options_.delay + options_.delay_spread) / 0.3);
    return step >= last || (step >= first && random < 0xFFFFFFFF / (last - step + 1));
  }

  /// A direction, or -1 to stay.
  int choose(int cell, std::uint32_t random, const std::vector<bool>& people,
             const std::vector<bool>& fire) {
    std::array<double, 8> sums{};
    double sum = 0;
    for (int d = 0; d < neighbours_; ++d) {
      const int there = beside(cell, d);
      if (there >= 0 && !people[there] && !fire[there]) {
        sum += std::exp(-options_.k_s * (distance_[there] - distance_[cell]) / 29 +
                        options_.k_d * (trace_[there] - trace_[cell]));
      }
      sums[d] = sum;
    }
    const double lot = (random >> 8U) * 0x1p-24;
    for (int d = 0; d < neighbours_; ++d) {
      close_call |= std::abs(lot - sums[d] / (sum + 1)) < 2e-5;
      if (lot < sums[d] / (sum + 1)) return d;
    }
    return -1;
  }

  Plan plan_;
  int neighbours_;
  FloorFieldOptions options_;
  int cells_ = plan_.rows() * plan_.cols();
  std::vector<int> distance_ = std::vector(cells_, 1 << 30);
  std::vector<double> trace_ = std::vector(cells_, 0.0);
  std::vector<bool> waiting_ = std::vector(cells_, false);
  std::vector<bool> before_;
};

}  // namespace vacate::test
