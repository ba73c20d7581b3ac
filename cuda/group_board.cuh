// The board for rooms of up to 64 words. A group of neighbouring lanes holds a room, and a shift is
// a shuffle.
#pragma once

#include "rules/start.hpp"
#include "warp_cells.cuh"

namespace vacate::gpu::small {

enum class Fit : u8 {
  lane,   ///< a room of one word, which needs no other lane at all
  lanes,  ///< a word in each lane of a group
  warp    ///< two neighbouring words in each lane of a warp
};

/// The base-two logarithm of a room's words, rounded up.
constexpr u32 word_bits(const Batch& batch) {
  return batch.index_bits > 6 ? batch.index_bits - 6 : 0;
}
/// That of the lanes in a group.
constexpr u32 lane_bits(const Batch& batch) { return word_bits(batch) < 5 ? word_bits(batch) : 5; }

/// Unless it is `Fit::lane`, every lane of a warp must take part, with `active` false if it has no
/// room.
template <Fit kFit>
class GroupBoard : public rules::OneRoom {
  static constexpr bool kOneWord = kFit == Fit::lane;

 public:
  static constexpr int kSlots = kFit == Fit::warp ? 2 : 1;
  using Word = u64;
  using Int = u32;
  using Plane = std::array<u64, kSlots>;
  static constexpr bool kStreams = false;
  using Heading = u32;  ///< the offset in two's complement; for one word, only modulo 64

  static VACATE_RULE u32 bits(const Batch& batch) {
    return kOneWord ? 0 : kFit == Fit::warp ? 5 : word_bits(batch);
  }
  static VACATE_RULE u32 lane_in_group(const Batch& batch) {
    return threadIdx.x & ((1U << bits(batch)) - 1);
  }

  VACATE_RULE GroupBoard(const Batch& batch, u32 index, bool active)
      : OneRoom{active ? index : 0},
        batch_(batch),
        lanes_(1U << bits(batch)),
        first_(lane_in_group(batch) * kSlots),
        active_(active),
        at_(kOneWord ? number() : number() * batch.words + first_),
        plan_(batch.plans.words + (active ? plan_offset(batch) : 0) + first_) {}

  /// Whether this lane keeps the room's accounts.
  [[nodiscard]] VACATE_RULE bool leads() const { return active_ && first_ == 0; }

  static VACATE_RULE Plane plane(int /*k*/) { return {}; }
  template <class Visit>
  static VACATE_RULE void each(Visit visit) {
    VACATE_UNROLL
    for (int i = 0; i < kSlots; ++i) visit(i);
  }
  static VACATE_RULE rules::StateArrays state(const Batch& batch) {
    return {batch.state, batch.state};
  }
  [[nodiscard]] VACATE_RULE u32 block(int i) const { return first_ + i; }
  [[nodiscard]] VACATE_RULE u64 own(int i) const {
    if (!holds(i)) return 0;
    return kOneWord || block(i) + 1 == batch_.words ? batch_.last_word : ~u64{0};
  }
  VACATE_RULE u64 load(const u64* planes, int i) const { return holds(i) ? (planes + at_)[i] : 0; }
  VACATE_RULE void store(u64* planes, int i, u64 word) const {
    if (holds(i)) (planes + at_)[i] = word;
  }
  template <class T>
  VACATE_RULE T get(const T* array) const {
    return active_ ? array[room] : T{};
  }
  [[nodiscard]] VACATE_RULE u32 quota(u32 group) const {
    return active_ ? rules::quota_of(batch_, room, group) : 0;
  }
  [[nodiscard]] VACATE_RULE u64 plan(u32 plane, int i) const {
    return holds(i) ? __ldg(plan_ + (kOneWord ? plane : plane * batch_.words) + i) : 0;
  }
  [[nodiscard]] VACATE_RULE u64 plan(u32 plane, u32 direction, int i) const {
    return plan(plane + direction, i);
  }

  [[nodiscard]] VACATE_RULE u32 sum(u32 count) const {
    if (lanes_ == kWarp) return warp_sum(count);
    for (u32 apart = 1; apart < lanes_; apart *= 2) {
      count += __shfl_xor_sync(kAllLanes, count, static_cast<int>(apart));
    }
    return count;
  }
  static VACATE_RULE bool any(bool flag) { return kOneWord ? flag : __any_sync(kAllLanes, flag); }

  [[nodiscard]] VACATE_RULE u32 heading(u32 direction) const {
    if constexpr (kOneWord) {
      return __byte_perm(static_cast<u32>(batch_.short_offsets),
                         static_cast<u32>(batch_.short_offsets >> 32U), direction);
    }
    return batch_.offsets[direction];
  }
  template <class Source, class Sink>
  VACATE_RULE void shift(u32 offset, Source source, Sink sink) const {
    Plane mine{};
    each([&](int i) { mine[i] = source(i); });
    const u32 from = first_ - (offset >> 6U);
    u64 below = word_at(mine, from - 1);
    each([&](int i) {
      const u64 word = word_at(mine, from + i);
      sink(i, funnel(word, below, offset));
      below = word;
    });
  }

 private:
  [[nodiscard]] VACATE_RULE bool holds(int i) const {
    return active_ && (kOneWord || block(i) < batch_.words);
  }
  /// Word `index` of the group's ring. With two slots, every lane asks for the same one.
  [[nodiscard]] VACATE_RULE u64 word_at(const Plane& mine, u32 index) const {
    if constexpr (kOneWord) return mine[0];
    const u64 offered = index % kSlots == 0 ? mine[0] : mine[kSlots - 1];
    return __shfl_sync(kAllLanes, offered, static_cast<int>(index / kSlots & (lanes_ - 1)),
                       static_cast<int>(lanes_));
  }

  const Batch& batch_;
  u32 lanes_;
  u32 first_;  ///< this lane's first word in the room
  bool active_;
  u32 at_;  ///< of the first word, in an [N, K] array
  const u64* plan_;
};

}  // namespace vacate::gpu::small
