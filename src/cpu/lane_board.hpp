// The board for small rooms: a room in each SIMD lane, and a slot for each of its words.
#pragma once

#include <type_traits>
#include <utility>

#include "cpu/pack.hpp"
#include "rules/start.hpp"

namespace vacate::cpu::VACATE_LEVEL {

inline constexpr int kAnyWords = 0;
/// Up to here, any two headings are less than a word apart.
inline constexpr u32 kMostNarrowColumns = 30;

/// kLanes consecutive rooms. `kKnownOnePlan` takes the test for a pool out of every turn.
template <bool kKnownOnePlan>
struct RoomRun {
  static constexpr bool kOnePlan = kKnownOnePlan;
  static constexpr bool kConsecutive = true;
  static constexpr int count = kLanes;
  i64 first;
  VACATE_RULE i64 operator[](int lane) const { return first + lane; }
};

/// Up to kLanes rooms from anywhere. The spare lanes repeat one of them and are never stored.
struct RoomList {
  static constexpr bool kOnePlan = false;
  static constexpr bool kConsecutive = false;
  const u32* rooms;  ///< [kLanes]
  int count;
  VACATE_RULE i64 operator[](int lane) const { return rooms[lane]; }
};

/// `kWords` is the words of a narrow room, whose planes then stay in registers, or `kAnyWords`.
/// With more than one, `load` and `store` are given the copies that `LaneStaging` makes.
template <int kWords, class Rooms>
class LaneBoard {
  static constexpr bool kOneWord = kWords == 1;

 public:
  using Word = Pack;
  using Int = Pack;
  using Count = Pack;
  using Plane = std::conditional_t<kWords == kAnyWords, PackArray, std::array<Pack, kWords>>;
  static constexpr bool kStreams = false;
  /// The offset modulo 256, with junk above: bits 0 to 5 count bits, 6 and 7 words, from -2 to 1.
  using Heading = Pack;

  VACATE_RULE LaneBoard(const rules::Batch& batch, Rooms rooms, Pack* workspace)
      : batch_(batch), rooms_(rooms), workspace_(workspace) {}

  [[nodiscard]] VACATE_RULE Plane plane(int k) const {
    if constexpr (kWords != kAnyWords) {
      return {};
    } else {
      return {workspace_ + i64{k} * words()};
    }
  }
  template <class Visit>
  VACATE_RULE void each(Visit visit) const {
    if constexpr (kWords == kAnyWords) {
      for (int i = 0; i < words_; ++i) visit(i);
    } else {
      [&]<int... kSlot>(std::integer_sequence<int, kSlot...>) {
        (visit(kSlot), ...);
      }(std::make_integer_sequence<int, kWords>{});
    }
  }
  static VACATE_RULE rules::StateArrays state(const rules::Batch& batch) {
    return {batch.state, batch.state};
  }
  [[nodiscard]] VACATE_RULE Pack own(int i) const {
    return i + 1 == words() ? batch_.last_word : ~u64{0};
  }
  [[nodiscard]] static VACATE_RULE Pack block(int i) { return static_cast<u64>(i); }
  static VACATE_RULE Pack sum(const Pack& count) { return count; }
  static VACATE_RULE bool any(const Pack& flag) { return any_lane(flag); }

  VACATE_RULE Pack load(const u64* planes, int i) const {
    if constexpr (kOneWord) return get(planes);
    return Pack::load(planes + i64{i} * kLanes);
  }
  VACATE_RULE void store(u64* planes, int i, const Pack& word) const {
    if constexpr (kOneWord) return set(planes, word);
    word.store(planes + i64{i} * kLanes);
  }

  [[nodiscard]] VACATE_RULE Pack number() const {
    if constexpr (Rooms::kConsecutive) {
      return Pack::lane_numbers() + static_cast<u64>(rooms_.first);
    } else {
      return load_lanes(rooms_.rooms);
    }
  }
  template <class T>
  VACATE_RULE auto get(const T* array) const {
    if constexpr (Rooms::kConsecutive) {
      return load_lanes(array + rooms_.first);
    } else if constexpr (std::is_integral_v<T>) {
      return Pack::of([&](int lane) { return array[rooms_[lane]]; });
    } else {
      return __builtin_bit_cast(
          Reals, Pack::of([&](int lane) { return read<u64>(array + rooms_[lane]); }));
    }
  }
  template <class T, class Lanes>
  VACATE_RULE void set(T* array, const Lanes& lanes) const {
    if constexpr (Rooms::kConsecutive) {
      store_lanes(array + rooms_.first, lanes);
    } else {
      std::array<T, kLanes> values;  // NOLINT(*-member-init): filled on the next line
      store_lanes(values.data(), lanes);
      for (int lane = 0; lane < rooms_.count; ++lane) array[rooms_[lane]] = values[lane];
    }
  }
  [[nodiscard]] VACATE_RULE Pack quota(u32 group) const {
    if (!pooled()) return batch_.plans.people[group];
    return Pack::of([&](int lane) { return rules::quota_of(batch_, rooms_[lane], group); });
  }

  [[nodiscard]] VACATE_RULE Pack plan(u32 plane, int i) const {
    const u64* word = plan_word(plane, i);
    if (!pooled()) return *word;
    return gather(word, Pack{});
  }
  [[nodiscard]] VACATE_RULE Pack plan(u32 plane, u32 direction, int i) const {
    return plan(plane + direction, i);
  }
  [[nodiscard]] VACATE_RULE Pack plan(u32 plane, const Pack& direction, int i) const {
    const u64* table = plan_word(plane, i);
    if (pooled()) return gather(table, direction);
    return {look_up(table, direction.a, neighbours_), look_up(table, direction.b, neighbours_)};
  }

  [[nodiscard]] VACATE_RULE Heading heading(const Pack& direction) const {
    return Pack{batch_.short_offsets} >> (direction << 3U);
  }
  template <class Source, class Sink>
  VACATE_RULE void shift(const Heading& offset, Source source, Sink sink) const {
    if constexpr (kOneWord) {
      Pack word = source(0);
      sink(0, funnel(word, word, offset));
    } else if (kWords != kAnyWords || batch_.cols <= kMostNarrowColumns) {
      shift_words<false>(offset, source, sink);
    } else {
      shift_words<true>(offset, source, sink);
    }
  }

  /// For keys: the lanes that hold rooms, and where a lane's word starts among the batch's cells.
  [[nodiscard]] VACATE_RULE u32 used_lanes() const { return (1U << rooms_.count) - 1; }
  [[nodiscard]] VACATE_RULE i64 first_cell(int i, int lane) const {
    return rooms_[lane] * batch_.cells + i64{i} * 64;
  }

 private:
  [[nodiscard]] VACATE_RULE int words() const { return kWords == kAnyWords ? words_ : kWords; }
  /// Unless `kFar`, the offset is from -64 to 63.
  template <bool kFar, class Source, class Sink>
  VACATE_RULE void shift_words(const Pack& offset, Source source, Sink sink) const {
    const int count = words();
    Pack backward = (offset & u64{128}) == u64{128};
    Pack odd = (offset & u64{64}) == u64{64};
    Pack word = source(count - (kFar ? 2 : 1));
    // The next word of the plane when it is shifted by the bits alone.
    auto joined = [&](int i) {
      Pack below = word;
      word = source(i < count ? i : i - count);
      return funnel(word, below, offset);
    };
    Pack before = kFar ? joined(count - 1) : Pack{};
    Pack here = joined(0);
    Pack after = kFar ? joined(1) : Pack{};
    each([&](int i) {
      if constexpr (kFar) {
        Pack next = joined(i + 2);
        sink(i, choose(backward, choose(odd, after, next), choose(odd, before, here)));
        before = here;
        here = after;
        after = next;
      } else {
        Pack next = joined(i + 1);
        sink(i, choose(backward, next, here));
        here = next;
      }
    });
  }
  [[nodiscard]] VACATE_RULE bool pooled() const {
    return !Rooms::kOnePlan && batch_.plans.count > 1;
  }
  [[nodiscard]] VACATE_RULE const u64* plan_word(u32 plane, int i) const {
    return plans_ + i * word_stride_ + plane;
  }
  /// From each lane's own plan.
  [[nodiscard]] VACATE_RULE Pack gather(const u64* word, const Pack& index) const {
    auto at = (index + plan_offsets_).lanes();
    return Pack::of([&](int lane) { return word[at[lane]]; });
  }

  const rules::Batch& batch_;
  Rooms rooms_;
  Pack* workspace_;
  // Copies, which stay in registers while the rules store to memory.
  int words_ = static_cast<int>(batch_.words);
  const u64* plans_ = batch_.plans.words;
  i64 word_stride_ = batch_.plans.word_stride;
  u32 neighbours_ = batch_.neighbours;
  Pack plan_offsets_ =
      pooled() ? multiply(get(batch_.plan), static_cast<u32>(batch_.plans.plan_stride)).low
               : Pack{};
};

}  // namespace vacate::cpu::VACATE_LEVEL
