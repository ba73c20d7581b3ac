// From an action to the list of selected cells, and the two built-in policies.
#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "oracle/oracle.hpp"

namespace vacate::oracle {
namespace {

/// Orders as the scores do, with NaN below everything.
std::uint32_t rank_of(float score) {
  if (std::isnan(score)) return 0;
  const auto bits = std::bit_cast<std::uint32_t>(score == 0 ? 0.0F : score);
  return bits >> 31 != 0 ? ~bits : bits | 1U << 31;
}

}  // namespace

void Oracle::select(const Room& room, const Scores& action) {
  if (action.epsilon > 0 && now(room).draw(Purpose::room_explores)[0] < threshold(action.epsilon)) {
    select_at_random(room);
  } else {
    const std::span<const float> scores = action.values.subspan(room.index * cells_, cells_);
    for (std::uint32_t cell = 0; cell < scores.size(); ++cell) {
      ranks_[cell] = std::uint64_t{rank_of(scores[cell])} << 32 | ~cell;
    }
    const auto cut = ranks_.begin() + std::ssize(room.people);
    std::nth_element(ranks_.begin(), cut, ranks_.end(), std::greater{});
    selected_.resize(room.people.size());
    std::transform(ranks_.begin(), cut, selected_.begin(),
                   [](std::uint64_t rank) { return static_cast<int>(~rank); });
  }
  if (action.cell_epsilon > 0) toss_coins(room, action.cell_epsilon);
}

void Oracle::select(const Room& room, const Mask& action) {
  selected_.clear();
  for (int cell = 0; cell < cells_; ++cell) {
    if (action.selected[room.index * cells_ + cell] != 0) selected_.push_back(cell);
  }
}

void Oracle::select(const Room& room, const PackedMask& action) {
  selected_.clear();
  for (int word = 0; word < words(); ++word) {
    for (auto bits = action.selected[room.index * words() + word]; bits != 0; bits &= bits - 1) {
      const int cell = 64 * word + std::countr_zero(bits);
      if (cell < cells_) selected_.push_back(cell);
    }
  }
}

void Oracle::select(const Room& room, const OneCell& action) {
  selected_.assign(1, static_cast<int>(action.index[room.index]));
}

void Oracle::select_at_random(const Room& room) {
  listed_.resize(cells_);
  std::iota(listed_.begin(), listed_.end(), 0);
  selected_.clear();
  Keys(now(room), Purpose::random_cells).highest(listed_, room.people.size(), selected_);
}

void Oracle::toss_coins(const Room& room, double probability) {
  std::ranges::fill(marks_, 0);
  for (const int cell : selected_) marks_[cell] = 1;
  selected_.clear();
  Keys explores(now(room), Purpose::cell_explores);
  Keys coins(now(room), Purpose::coin);
  const std::uint64_t limit = threshold(probability);
  for (int cell = 0; cell < cells_; ++cell) {
    if (explores.below(cell, limit) ? coins.digit(cell, 0) >= 2 : marks_[cell] != 0) {
      selected_.push_back(cell);
    }
  }
}

void Oracle::nearest(std::span<std::uint64_t> selected) const {
  std::ranges::fill(selected, 0);
  for (const Room& room : rooms_) {
    std::uint64_t* plane = &selected[room.index * words()];
    const Bytes& downhill = grids_[room.plan].downhill;
    for (const int cell : room.people) {
      for (unsigned ways = downhill[cell]; ways != 0; ways &= ways - 1) {
        const unsigned closer = cell + offset_[std::countr_zero(ways)];
        plane[closer / 64] |= std::uint64_t{1} << closer % 64;
      }
    }
  }
}

void Oracle::random(std::span<std::uint64_t> selected) {
  for (const Room& room : rooms_) {
    select_at_random(room);
    pack(selected_, room.index, selected);
  }
}

}  // namespace vacate::oracle
