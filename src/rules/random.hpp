// Every random draw: Philox4x32-10 (Salmon et al., 2011), counted as docs/model.md lays out.
#pragma once

#include "rules/board.hpp"

namespace vacate::rules {

enum class Purpose : u8 {
  order,
  plan,
  start,
  ignition,
  room_explores,
  random_cells,
  cell_explores,
  coin,
  fire,
  smoke,
  // The crowd models.
  wish,
  conflict,
  traits,
  post
};

/// Where a room is in its history: the first three words of the counter.
template <class Count>
struct Clock {
  Count room;
  Count episode;
  Count step;
};

template <class Rooms>
VACATE_RULE Clock<typename Rooms::Count> read_clock(const Rooms& rooms, const Batch& batch) {
  return {rooms.number() + batch.first_room, rooms.get(batch.episode), rooms.get(batch.step)};
}

inline RoundKeys round_keys(u64 seed) {
  RoundKeys keys{};
  for (std::size_t round = 0; round < 10; ++round) {
    keys[2 * round] = static_cast<u32>(seed + round * 0x9E3779B9U);
    keys[2 * round + 1] = static_cast<u32>((seed >> 32U) + round * 0xBB67AE85U);
  }
  return keys;
}

template <class Int>
struct Draw {
  Int x0, x1, x2, x3;
};

template <class Int, class Count>
VACATE_RULE Draw<Int> draw(const Batch& batch, const Clock<Count>& clock, Purpose purpose,
                           u32 round, const Int& block) {
  Draw<Int> x{clock.room, clock.episode, clock.step,
              block | (static_cast<u32>(purpose) << 28U | round << 22U)};
  VACATE_UNROLL
  for (std::size_t i = 0; i < 20; i += 2) {
    Product<Int> a = multiply(x.x0, 0xD2511F53U);
    Product<Int> b = multiply(x.x2, 0xCD9E8D57U);
    x = {b.high ^ x.x1 ^ static_cast<Int>(batch.keys[i]), b.low,
         a.high ^ x.x3 ^ static_cast<Int>(batch.keys[i + 1]), a.low};
  }
  return x;
}

/// A draw for a room as a whole.
template <class Count>
VACATE_RULE Draw<Count> draw(const Batch& batch, const Clock<Count>& clock, Purpose purpose) {
  return draw(batch, clock, purpose, 0, Count{});
}

/// The next two bits of the keys of a word's 64 cells, the more significant first.
template <class Int, class Count>
VACATE_RULE auto key_bits(const Batch& batch, const Clock<Count>& clock, Purpose purpose, u32 round,
                          const Int& block) {
  Draw<Int> x = draw(batch, clock, purpose, round, block);
  return std::array{join(x.x1, x.x0), join(x.x3, x.x2)};
}

/// Keeps each cell with probability threshold / 2^32. Keys are compared from the top, and every bit
/// settles half of the cells, so a word takes about four draws.
template <class Word, class Int, class Count>
VACATE_RULE Word thin_out(Word cells, u64 threshold, const Batch& batch, const Clock<Count>& clock,
                          Purpose purpose, const Int& block) {
  if (threshold >> 32U != 0) return cells;
  Word kept{};
  auto rest = static_cast<u32>(threshold);
  for (u32 round = 0; rest != 0 && any_lane(cells != Word{}); ++round) {
    auto bits = key_bits(batch, clock, purpose, round, block);
    VACATE_UNROLL
    for (int b = 0; b < 2; ++b) {
      Word limit = rest >> 31U != 0 ? ~u64{0} : u64{0};
      kept = kept | (cells & limit & ~bits[b]);
      cells = cells & ~(bits[b] ^ limit);
      rest <<= 1U;
    }
  }
  return kept;
}

/// Deals out the directions in a uniformly random order.
template <class Count>
class DirectionOrder {
 public:
  VACATE_RULE explicit DirectionOrder(const Count& random) : random_(random) {}

  /// `remaining` counts down from the number of neighbours to 1.
  VACATE_RULE Count next(u32 remaining) {
    if (remaining == 1) return list_ & 7U;
    Product<Count> product = multiply(random_, remaining);
    random_ = product.low;
    Count place = product.high << 2U;
    Count direction = (list_ >> place) & 7U;
    Count later = Count{~0U} << place;
    list_ = (list_ & ~later) | ((list_ >> 4U) & later);
    return direction;
  }

 private:
  Count random_;
  Count list_ = 0x76543210U;  ///< the directions not yet dealt, four bits each
};

}  // namespace vacate::rules
