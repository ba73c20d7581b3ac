// What the arrays with an element per cell hold, in terms of bit planes.
//
// A view has kPlanes planes. `word` reads one, and `value` makes an element from
// pick(plane, yes, no), which chooses by the cell's bit; its `Value` may be a SIMD vector.
#pragma once

#include "rules/board.hpp"

namespace vacate::rules {

/// Channels: walls, exits, people, fire, smoke. `one` holds the bits of 1 in the element's type.
template <class T>
struct ObservationView {
  using Element = T;
  static constexpr int kPlanes = 1;
  T one;

  static VACATE_RULE u64 word(const Batch& batch, i64 room, u32 channel, u32 block) {
    if (channel >= kFloor) {
      const u64* state = OneRoom{room}.state(batch).now;
      return state[(channel - kFloor) * batch.plane_size + room * batch.words + block];
    }
    const Plans& plans = batch.plans;
    return plans.words[OneRoom{room}.plan_offset(batch) + channel * plans.plane_stride +
                       i64{block} * plans.word_stride];
  }
  template <class Value, class Pick>
  [[nodiscard]] VACATE_RULE Value value(Pick pick) const {
    return pick(0, Value{} + one, Value{});
  }
};

inline constexpr std::uint16_t kOneInBfloat16 = 0x3F80;
inline constexpr u32 kOneInFloat32 = 0x3F800000;

struct CellRewardView {
  using Element = float;
  static constexpr int kPlanes = kTracePlanes;
  RewardValues<float> rewards;

  static VACATE_RULE u64 word(const Batch& batch, i64 room, u32 plane, u32 block) {
    if (plane == kDied && !batch.fire) return 0;
    return batch.trace[plane * batch.plane_size + room * batch.words + block];
  }
  template <class Value, class Pick>
  [[nodiscard]] VACATE_RULE Value value(Pick pick) const {
    const Value zero{};
    const Value granted = pick(kSpecial, zero + rewards.exit, zero + rewards.move);
    const Value refused = pick(kSpecial, zero + rewards.blocked, zero + rewards.nobody);
    const Value earned = pick(kActed, pick(kGranted, granted, refused), zero);
    return pick(kDied, earned + rewards.casualty, earned);
  }
};

/// A small number per cell, from its bits.
template <int kBits>
struct CodeView {
  using Element = u8;
  static constexpr int kPlanes = kBits;
  const u64* planes;

  [[nodiscard]] VACATE_RULE u64 word(const Batch& batch, i64 room, u32 plane, u32 block) const {
    return planes[plane * batch.plane_size + room * batch.words + block];
  }
  template <class Value, class Pick>
  [[nodiscard]] VACATE_RULE Value value(Pick pick) const {
    Value code{};
    VACATE_UNROLL
    for (int b = 0; b < kBits; ++b) code = pick(b, code | static_cast<u8>(1U << b), code);
    return code;
  }
};

/// Spreads the low 8 bits of `cells` out to every `channels`-th bit, for channels-last.
template <class Word>
VACATE_RULE Word interleave(Word cells, u32 channels) {
  const u64 halves = 1 | u64{1} << 4 * channels;
  const u64 quarters = halves | halves << 2 * channels;
  cells = cells & u64{0xFF};
  cells = (cells | cells << 4 * (channels - 1)) & (halves * 15);
  cells = (cells | cells << 2 * (channels - 1)) & (quarters * 3);
  return (cells | cells << (channels - 1)) & (quarters | quarters << channels);
}

/// Calls `write(view)` with the view of an expansion that is not packed.
template <class Write>
[[gnu::always_inline]] constexpr void with_view(const Batch& batch, const Expansion& expansion,
                                                Write write) {
  switch (expansion.of) {
    case Expansion::Of::cell_rewards:
      return write(CellRewardView{expansion.rewards});
    case Expansion::Of::selected:
      return write(CodeView<1>{batch.trace + kActed * batch.plane_size});
    case Expansion::Of::moves:
      return write(CodeView<kCodePlanes>{batch.moves});
    case Expansion::Of::observation:
      if (expansion.format == Format::uint8) return write(ObservationView<u8>{1});
      if (expansion.format == Format::float32) return write(ObservationView<u32>{kOneInFloat32});
      return write(ObservationView<std::uint16_t>{kOneInBfloat16});
  }
}

}  // namespace vacate::rules
