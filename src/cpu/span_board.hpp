// The boards for large rooms: the lanes run along one room, kLanes words to a slot.
#pragma once

#include "cpu/pack.hpp"
#include "cpu/share.hpp"
#include "rules/start.hpp"

namespace vacate::cpu::VACATE_LEVEL {

/// Slots `first` to `last` of a room, of which `from` to `to` are its own. Those before
/// `loaded_from` and from `loaded_to` on load as empty.
struct Span {
  int first;
  int last;
  int from;
  int to;
  int loaded_from = first;
  int loaded_to = last;
};

VACATE_RULE int slots_in_room(const rules::Batch& batch) {
  return rules::divide_up(static_cast<int>(batch.words), kLanes);
}

class SpanBoard : public rules::OneRoom {
 public:
  using Word = Pack;
  using Int = Pack;
  using Plane = PackArray;

  VACATE_RULE SpanBoard(const rules::Batch& batch, i64 index, const Span& span, Pack* workspace)
      : OneRoom{index},
        batch_(batch),
        workspace_(workspace),
        plan_(batch.plans.words + plan_offset(batch) + i64{span.first} * kLanes),
        plane_stride_(batch.plans.plane_stride),
        words_(static_cast<int>(batch.words)),
        span_(span) {}

  [[nodiscard]] VACATE_RULE Plane plane(int k) const {
    return {workspace_ + i64{k} * (slots() | 1)};  // an odd pitch keeps planes in other cache sets
  }
  template <class Visit>
  VACATE_RULE void each(Visit visit) const {
    for (int i = 0; i < slots(); ++i) visit(i);
  }
  [[nodiscard]] VACATE_RULE Pack block(int i) const {
    return Pack::lane_numbers() + static_cast<u64>(start(i));
  }
  [[nodiscard]] VACATE_RULE Pack own(int i) const {
    if (!owns(i)) return {};
    if (start(i) + kLanes < words_) return ~Pack{};
    return plan(rules::kWalls, i) | plan(rules::kExits, i) | plan(rules::kFloor, i);
  }

  VACATE_RULE Pack load(const u64* planes, int i) const {
    const u64* words = planes + room * words_;
    if (!within(i, span_.loaded_from, span_.loaded_to)) return {};
    if (start(i) + kLanes <= words_) return Pack::load(words + start(i));
    return {read_some(words, start(i), words_), read_some(words, start(i) + kVectorWords, words_)};
  }
  VACATE_RULE void store(u64* planes, int i, const Pack& word) const {
    if (!owns(i)) return;
    u64* words = planes + room * words_;
    if (start(i) + kLanes <= words_) return word.store(words + start(i));
    write_some(words, start(i), word.a, words_);
    write_some(words, start(i) + kVectorWords, word.b, words_);
  }
  /// A plan's planes are padded to whole slots.
  [[nodiscard]] VACATE_RULE Pack plan(u32 plane, int i) const {
    return Pack::load(plan_ + plane * plane_stride_ + i64{i} * kLanes);
  }
  [[nodiscard]] VACATE_RULE Pack plan(u32 plane, u32 direction, int i) const {
    return plan(plane + direction, i);
  }

 protected:
  [[nodiscard]] VACATE_RULE int start(int i) const { return (span_.first + i) * kLanes; }
  [[nodiscard]] VACATE_RULE int slots() const { return span_.last - span_.first; }
  [[nodiscard]] VACATE_RULE const rules::Batch& batch() const { return batch_; }

 private:
  [[nodiscard]] VACATE_RULE bool within(int i, int from, int to) const {
    return static_cast<u32>(span_.first + i - from) < static_cast<u32>(to - from);
  }
  [[nodiscard]] VACATE_RULE bool owns(int i) const { return within(i, span_.from, span_.to); }

  const rules::Batch& batch_;
  Pack* workspace_;
  const u64* plan_;
  i64 plane_stride_;
  int words_;
  Span span_;
};

/// One band of a room, for the rules that shift. A shift rotates the band, so every load is aligned
/// and no branch depends on the direction. Cells meet across the seam only in a halo: at the room's
/// own ends the rules allow no move out, and a band that reaches one has a second, empty halo at
/// its other end.
class BandBoard : public SpanBoard {
 public:
  using Heading = int;

  /// `bands.halo` must be at least what a shift reaches, unless there is one band.
  VACATE_RULE BandBoard(const rules::Batch& batch, i64 index, const Bands& bands, u32 band,
                        Pack* workspace)
      : SpanBoard(batch, index, span_of(batch, bands, band), workspace) {}

  [[nodiscard]] VACATE_RULE int heading(u32 direction) const { return batch().offsets[direction]; }

  template <class Source, class Sink>
  VACATE_RULE void shift(int offset, Source source, Sink sink) const {
    const int count = slots();
    const int words = offset >> 6;
    Words bits = Words{} + static_cast<u64>(offset & 63);
    Slide slide(words & (kVectorWords - 1));
    // Whether the two registers of a Pack come from different slots.
    Words odd = Words{} - static_cast<u64>((words & kVectorWords) != 0);
    int to = words >> std::countr_zero(u32{kLanes});
    if (static_cast<u32>(to + count) >= 2U * count) to %= count;  // only in rooms of a row or two
    to += count & (to >> 31);
    // Each register is shifted by the bits, then by the words, and is filled from the one before.
    Words plain{};
    Words by_bits{};
    auto next = [&](Words here) {
      const Words below = by_bits;
      by_bits = funnel(here, one_word_up(plain, here), bits);
      plain = here;
      return slide(below, by_bits);
    };
    Pack last = source(count - 1);
    next(last.a);  // its lowest word is wrong, and `slide` passes on only the others
    Words carried = next(last.b);
    for (int i = 0; i < count; ++i) {
      Pack here = source(i);
      const Words low = next(here.a);
      const Words high = next(here.b);
      sink(to, Pack{blend(odd, carried, low), blend(odd, low, high)});
      carried = high;
      to = to + 1 == count ? 0 : to + 1;
    }
  }

 private:
  static VACATE_RULE Span span_of(const rules::Batch& batch, const Bands& bands, u32 band) {
    const int slots = slots_in_room(batch);
    if (bands.count == 1) return {0, slots, 0, slots};
    const int halo = rules::divide_up(static_cast<int>(bands.halo), kLanes);
    auto from = static_cast<int>(i64{slots} * band / bands.count);
    auto to = static_cast<int>(i64{slots} * (band + 1) / bands.count);
    auto before = [&](int slot) { return slot > halo ? slot - halo : 0; };
    auto after = [&](int slot) { return slot + halo < slots ? slot + halo : slots; };
    const int first = before(from);
    const int last = after(to);
    return {last == slots ? before(first) : first,
            first == 0 ? after(last) : last,
            from,
            to,
            first,
            last};
  }
};

/// A thread's share of a room, for the rules that count over all of it.
class TeamBoard : public SpanBoard {
 public:
  static constexpr bool kStreams = true;

  VACATE_RULE TeamBoard(const rules::Batch& batch, i64 index, const Team& team, Pack* workspace)
      : SpanBoard(batch, index, span_of(batch, team), workspace), team_(team) {}

  [[nodiscard]] VACATE_RULE u32 sum(const Pack& count) const {
    return team_.size == 1 ? sum_lanes(count) : team_sum(team_, sum_lanes(count));
  }
  static VACATE_RULE bool any(bool flag) { return flag; }
  [[nodiscard]] VACATE_RULE u32 quota(u32 group) const {
    return rules::quota_of(batch(), room, group);
  }

  static VACATE_RULE u32 used_lanes() { return ~0U; }
  [[nodiscard]] VACATE_RULE i64 first_cell(int i, int lane) const {
    return room * batch().cells + i64{start(i) + lane} * 64;
  }

 private:
  static VACATE_RULE Span span_of(const rules::Batch& batch, const Team& team) {
    const i64 slots = slots_in_room(batch);
    auto from = static_cast<int>(slots * team.rank / team.size);
    auto to = static_cast<int>(slots * (team.rank + 1) / team.size);
    return {from, to, from, to};
  }

  const Team& team_;
};

}  // namespace vacate::cpu::VACATE_LEVEL
