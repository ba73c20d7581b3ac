// The board for small rooms: a room in each SIMD lane, and a slot for each of its words.
#pragma once

#include <type_traits>
#include <utility>

#include "cpu/pack.hpp"
#include "rules/start.hpp"

namespace vacate::cpu::VACATE_LEVEL {

inline constexpr int kAnyWords = 0;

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

/// `kWords` is the words of a room, whose planes then stay in registers, or `kAnyWords`. With more
/// than one, `load` and `store` are given the copies that `LaneStaging` makes.
template <int kWords, class Rooms>
class LaneBoard {
  static constexpr bool kOneWord = kWords == 1;

 public:
  using Word = Pack;
  using Int = Pack;
  using Count = Pack;
  using Plane = std::conditional_t<kWords == kAnyWords, PackArray, std::array<Pack, kWords>>;
  static constexpr bool kStreams = false;
  static constexpr bool kDropsAtEnds = false;

  struct Heading {
    Pack bits;      ///< the offset modulo 64
    Pack backward;  ///< whether it is negative
  };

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
    each_before(words(), visit);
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
    Pack offset = Pack{batch_.short_offsets} >> (direction << 3U);
    return {offset, (offset & u64{128}) != Pack{}};
  }
  template <class Source, class Sink>
  VACATE_RULE void shift(const Heading& heading, Source source, Sink sink) const {
    if constexpr (kOneWord) return sink(0, rotate(source(0), heading.bits));
    // Rotated words hold the right bits; some belong to the word above, or below if backward.
    Pack upper = ~Pack{} << (heading.bits & u64{63});
    Pack turned = rotate(source(0), heading.bits);
    Pack joined = turned & upper;
    const int last = words() - 1;
    each_before(last, [&](int i) {
      Pack next_turned = rotate(source(i + 1), heading.bits);
      Pack next_joined = choose(upper, next_turned, turned);
      sink(i, choose(heading.backward, next_joined, joined));
      turned = next_turned;
      joined = next_joined;
    });
    sink(last, choose(heading.backward, turned & ~upper, joined));
  }
  template <class Source, class Sink>
  VACATE_RULE void shift_back(const Heading& heading, Source source, Sink sink) const {
    shift({Pack{} - heading.bits, ~heading.backward}, source, sink);
  }

  /// For keys: the lanes that hold rooms, and where a lane's word starts among the batch's cells.
  [[nodiscard]] VACATE_RULE u32 used_lanes() const { return (1U << rooms_.count) - 1; }
  [[nodiscard]] VACATE_RULE i64 first_cell(int i, int lane) const {
    return rooms_[lane] * batch_.cells + i64{i} * 64;
  }

 private:
  [[nodiscard]] VACATE_RULE int words() const { return kWords == kAnyWords ? words_ : kWords; }
  template <class Visit>
  static VACATE_RULE void each_before(int end, Visit visit) {
    if constexpr (kWords == kAnyWords) {
      for (int i = 0; i < end; ++i) visit(i);
    } else {
      [&]<int... kSlot>(std::integer_sequence<int, kSlot...>) {
        ((kSlot < end ? visit(kSlot) : void()), ...);
      }(std::make_integer_sequence<int, kWords>{});
    }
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
