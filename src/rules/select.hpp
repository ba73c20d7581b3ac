// Choosing the cells with the highest keys: the p best scores, p random cells, a start.
//
// Keys come as bit planes, the most significant first, so one AND and one population count try a
// bit of 64 cells at once, and the low bits are seldom needed. A source of keys has
//   kRounds, kBits          its rounds, and the planes in each
//   load(round, wanted)     readies a round, at least for the cells in wanted(slot)
//   bit(b, slot)            plane b of that round
#pragma once

#include "rules/random.hpp"

namespace vacate::rules {

/// Planes 0 and 1 of the board belong to the selection; keys may use those from here on.
inline constexpr int kFirstKeyPlane = 2;

/// An unsigned number that ranks as the score does, with NaN last and -0 equal to 0.
/// `Bits` is u32 or a compiler vector of them, holding a float's bits.
template <class Bits>
VACATE_RULE Bits score_key(Bits score) {
  const Bits size = score & 0x7FFFFFFFU;
  const Bits ranked = score == size ? score | 0x80000000U : Bits{} - score;
  const Bits is_nan = Bits{} - ((size + 0x7FFFFFU) >> 31U);
  return ranked & ~is_nan;
}

template <class Board>
class RandomKeys {
 public:
  static constexpr u32 kRounds = 32;
  static constexpr int kBits = 2;

  VACATE_RULE RandomKeys(Board& board, const Batch& batch,
                         const Clock<typename Board::Count>& clock, Purpose purpose)
      : board_(&board),
        batch_(&batch),
        clock_(clock),
        purpose_(purpose),
        planes_{board.plane(kFirstKeyPlane), board.plane(kFirstKeyPlane + 1)} {}

  template <class Wanted>
  VACATE_RULE void load(u32 round, Wanted wanted) {
    board_->each([&](int i) {
      if (!any_lane(wanted(i) != typename Board::Word{})) return;
      auto bits = key_bits(*batch_, clock_, purpose_, round, board_->block(i));
      planes_[0][i] = bits[0];
      planes_[1][i] = bits[1];
    });
  }
  VACATE_RULE typename Board::Word bit(int b, int i) { return planes_[b][i]; }

 private:
  Board* board_;
  const Batch* batch_;
  Clock<typename Board::Count> clock_;
  Purpose purpose_;
  std::array<typename Board::Plane, kBits> planes_;
};

/// The cells of word `block` whose index has bit `b` clear.
template <class Word, class Int>
VACATE_RULE Word index_bit_clear(u32 b, const Int& block) {
  if (b >= 6) return when(((block >> (b - 6)) & 1U) == Int{}, ~Word{});
  u64 pattern = 0xFFFFFFFFU;
  for (u32 run = 16; run >= 1U << b; run >>= 1U) pattern ^= pattern << run;
  return pattern;
}

/// Adds to `chosen` the `need` cells of `candidates(slot)` with the highest keys. Equal keys go to
/// the lower index.
template <class Board, class Candidates, class Keys>
VACATE_RULE void choose_highest(Board& board, const Batch& batch, Candidates candidates, Keys& keys,
                                typename Board::Count need, typename Board::Plane& chosen) {
  using Word = typename Board::Word;
  using Count = typename Board::Count;

  auto tied = board.plane(0);  // the cells level with the last one to be chosen, so far
  typename Board::Int total{};
  board.each([&](int i) {
    tied[i] = candidates(i);
    total = total + popcount(tied[i]);
  });
  Count left = board.sum(total);

  auto undecided = [&] { return need != Count{} && need < left; };
  auto split = [&](auto higher) {
    typename Board::Int found{};
    board.each([&](int i) { found = found + popcount(tied[i] & higher(i)); });
    Count above = board.sum(found);
    if (Board::kStreams && !any_lane(above != Count{} && above != left)) return;
    auto all_fit = !(need < above);
    board.each([&](int i) {
      Word upper = tied[i] & higher(i);
      chosen[i] = chosen[i] | when(all_fit, upper);
      tied[i] = upper ^ when(all_fit, tied[i]);
    });
    need = need - when(all_fit, above);
    left = choose(all_fit, Count{left - above}, above);
  };

  for (u32 round = 0; round < Keys::kRounds && board.any(undecided()); ++round) {
    keys.load(round, [&](int i) { return when(undecided(), tied[i]); });
    VACATE_UNROLL
    for (int b = 0; b < Keys::kBits; ++b) {
      if (Board::kStreams && !board.any(undecided())) break;
      split([&](int i) { return keys.bit(b, i); });
    }
  }
  for (u32 b = batch.index_bits; b-- > 0 && board.any(undecided());) {
    split([&](int i) { return index_bit_clear<Word>(b, board.block(i)); });
  }
  board.each([&](int i) { chosen[i] = chosen[i] | when(need != Count{}, tied[i]); });
}

/// The paper's epsilon-p-greedy choice. The `random` policy is the case that always explores.
template <class Board, class Keys>
VACATE_RULE void select_cells(Board& board, const Batch& batch, const Selection& selection,
                              Keys& scores) {
  using Count = typename Board::Count;
  auto clock = read_clock(board, batch);
  Count people = board.get(batch.inside);

  Count at_random{};
  if (selection.room_threshold >> 32U != 0) {
    at_random = people;
  } else if (selection.room_threshold != 0) {
    Count luck = low_half(draw(batch, clock, Purpose::room_explores).x0);
    at_random = when(luck < static_cast<u32>(selection.room_threshold), people);
  }

  auto chosen = board.plane(1);
  auto every_cell = [&](int i) { return board.own(i); };
  board.each([&](int i) { chosen[i] = {}; });
  if (board.any(at_random != people)) {
    choose_highest(board, batch, every_cell, scores, people - at_random, chosen);
  }
  if (board.any(at_random != Count{})) {
    RandomKeys<Board> keys(board, batch, clock, Purpose::random_cells);
    choose_highest(board, batch, every_cell, keys, at_random, chosen);
  }

  const u64 cell_threshold = selection.cell_epsilon != nullptr ? threshold(*selection.cell_epsilon)
                                                               : selection.cell_threshold;
  board.each([&](int i) {
    auto cells = chosen[i];
    if (cell_threshold != 0) {
      auto tossed = thin_out(board.own(i), cell_threshold, batch, clock, Purpose::cell_explores,
                             board.block(i));
      auto heads = key_bits(batch, clock, Purpose::coin, 0, board.block(i))[0];
      cells = (cells & ~tossed) | (heads & tossed);
    }
    board.store(selection.out, i, cells);
  });
}

/// Word `block` of the plane that holds just that cell.
VACATE_RULE u64 one_cell(i64 cell, u32 block) {
  return cell >> 6 == block ? u64{1} << (cell & 63) : 0;
}

}  // namespace vacate::rules
