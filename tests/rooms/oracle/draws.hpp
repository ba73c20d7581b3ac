// The random numbers of docs/model.md, one cell at a time.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <vector>

namespace vacate::oracle {

using Words = std::array<std::uint32_t, 4>;

/// Philox4x32-10.
inline Words philox(Words x, std::uint64_t seed) {
  auto key0 = static_cast<std::uint32_t>(seed);
  auto key1 = static_cast<std::uint32_t>(seed >> 32);
  for (int round = 0; round < 10; ++round) {
    const std::uint64_t a = std::uint64_t{0xD2511F53} * x[0];
    const std::uint64_t b = std::uint64_t{0xCD9E8D57} * x[2];
    x = {static_cast<std::uint32_t>(b >> 32) ^ x[1] ^ key0, static_cast<std::uint32_t>(b),
         static_cast<std::uint32_t>(a >> 32) ^ x[3] ^ key1, static_cast<std::uint32_t>(a)};
    key0 += 0x9E3779B9;
    key1 += 0xBB67AE85;
  }
  return x;
}

enum class Purpose : std::uint8_t {
  order,
  plan,
  start,
  ignition,
  room_explores,
  random_cells,
  cell_explores,
  coin,
  fire,
  smoke
};

/// One step of one episode of one room.
struct Moment {
  std::uint64_t seed;
  std::uint32_t room;
  std::uint32_t episode;
  std::uint32_t step;

  [[nodiscard]] Words draw(Purpose purpose, std::uint32_t round = 0,
                           std::uint32_t block = 0) const {
    const std::uint32_t what = static_cast<std::uint32_t>(purpose) << 28 | round << 22 | block;
    return philox({room, episode, step, what}, seed);
  }
};

inline std::uint64_t threshold(double probability) {
  return static_cast<std::uint64_t>(std::llround(std::ldexp(probability, 32)));
}

/// The first `count` entries are the directions in the order that `x` gives.
inline std::array<int, 8> direction_order(std::uint32_t x, int count) {
  std::array<int, 8> remaining{0, 1, 2, 3, 4, 5, 6, 7};
  std::array<int, 8> order{};
  for (int m = count; m > 0; --m) {
    const std::uint64_t product = std::uint64_t{x} * m;
    const auto position = static_cast<int>(product >> 32);
    order[count - m] = remaining[position];
    for (int i = position; i + 1 < m; ++i) remaining[i] = remaining[i + 1];
    x = static_cast<std::uint32_t>(product);
  }
  return order;
}

/// The cells' keys for one purpose. A round is drawn when first needed and kept for its block, so
/// visit cells in ascending order.
class Keys {
 public:
  Keys(const Moment& moment, Purpose purpose) : moment_(moment), purpose_(purpose) {}

  /// Bits `2 round` and `2 round + 1` of the cell's key, counted from the most significant.
  unsigned digit(int cell, int round) {
    if (cell / 64 != block_) {
      block_ = cell / 64;
      drawn_ = 0;
    }
    if ((drawn_ >> round & 1) == 0) {
      const Words x = moment_.draw(purpose_, round, block_);
      bits_[round] = {x[0] | std::uint64_t{x[1]} << 32, x[2] | std::uint64_t{x[3]} << 32};
      drawn_ |= 1U << round;
    }
    const int bit = cell % 64;
    return (bits_[round][0] >> bit & 1) << 1 | (bits_[round][1] >> bit & 1);
  }

  /// Whether the key's first 32 bits are below `limit`.
  bool below(int cell, std::uint64_t limit) {
    if (limit >> 32 != 0) return true;
    for (int round = 0; round < 16; ++round) {
      const unsigned own = digit(cell, round);
      const unsigned theirs = limit >> (30 - 2 * round) & 3;
      if (own != theirs) return own < theirs;
    }
    return false;
  }

  /// Appends to `chosen` the `count` cells of `tied` (ascending; used up) with the highest keys.
  void highest(std::vector<int>& tied, std::size_t count, std::vector<int>& chosen) {
    for (int round = 0; round < 32 && count > 0 && count < tied.size(); ++round) {
      std::array<std::size_t, 4> with_digit{};
      for (const int cell : tied) ++with_digit[digit(cell, round)];
      unsigned cut = 3;
      while (with_digit[cut] < count) count -= with_digit[cut--];

      std::size_t still_tied = 0;
      for (const int cell : tied) {
        const unsigned own = digit(cell, round);
        if (own > cut) chosen.push_back(cell);
        tied[still_tied] = cell;
        still_tied += own == cut ? 1 : 0;
      }
      tied.resize(still_tied);
    }
    chosen.insert(chosen.end(), tied.begin(), tied.begin() + static_cast<std::ptrdiff_t>(count));
  }

 private:
  Moment moment_;
  Purpose purpose_;
  int block_ = -1;
  std::uint32_t drawn_ = 0;  ///< a bit per round
  std::array<std::array<std::uint64_t, 2>, 32> bits_;
};

}  // namespace vacate::oracle
