// The boards for large rooms: the lanes run along one room, kLanes words to a slot.
#pragma once

#include "cpu/pack.hpp"
#include "cpu/share.hpp"
#include "rules/start.hpp"

namespace vacate::cpu::VACATE_LEVEL {

/// Words `first` to `last` of a room, which may reach past its ends. Its own are `from` to `to`.
class SpanBoard : public rules::OneRoom {
 public:
  using Word = Pack;
  using Int = Pack;
  using Plane = PackArray;

  VACATE_RULE SpanBoard(const rules::Batch& batch, i64 index, Pack* workspace, int first, int last,
                        int from, int to)
      : OneRoom{index},
        batch_(batch),
        workspace_(workspace),
        plan_(batch.plans.words + plan_offset(batch)),
        words_(static_cast<int>(batch.words)),
        first_(first),
        slots_(rules::divide_up(last - first, kLanes)),
        from_(from),
        to_(to < words_ ? to : words_) {}

  [[nodiscard]] VACATE_RULE Plane plane(int k) const {
    return {workspace_ + i64{k} * (slots_ | 1)};  // an odd pitch keeps planes in other cache sets
  }
  template <class Visit>
  VACATE_RULE void each(Visit visit) const {
    for (int i = 0; i < slots_; ++i) visit(i);
  }
  [[nodiscard]] VACATE_RULE Pack block(int i) const {
    return Pack::lane_numbers() + static_cast<u64>(start(i));
  }
  [[nodiscard]] VACATE_RULE Pack own(int i) const {
    if (start(i) >= from_ && start(i) + kLanes < to_) return ~Pack{};
    const Pack mine = !(block(i) < static_cast<u64>(from_)) && block(i) < static_cast<u64>(to_);
    return mine & choose(block(i) == u64{batch_.words - 1}, batch_.last_word, ~Pack{});
  }

  VACATE_RULE Pack load(const u64* planes, int i) const {
    return read_room(planes + room * words_, i);
  }
  VACATE_RULE void store(u64* planes, int i, const Pack& word) const {
    u64* to = planes + room * words_;
    if (start(i) >= from_ && start(i) + kLanes <= to_) return word.store(to + start(i));
    store_some(to, start(i), word, from_, to_);
  }
  [[nodiscard]] VACATE_RULE Pack plan(u32 plane, int i) const {
    return read_room(plan_ + plane * batch_.plans.plane_stride, i);
  }
  [[nodiscard]] VACATE_RULE Pack plan(u32 plane, u32 direction, int i) const {
    return plan(plane + direction, i);
  }

 protected:
  [[nodiscard]] VACATE_RULE int start(int i) const { return first_ + i * kLanes; }
  [[nodiscard]] VACATE_RULE int slots() const { return slots_; }
  [[nodiscard]] VACATE_RULE const rules::Batch& batch() const { return batch_; }

 private:
  [[nodiscard]] VACATE_RULE Pack read_room(const u64* words, int i) const {
    if (start(i) >= 0 && start(i) + kLanes <= words_) return Pack::load(words + start(i));
    return {read_some(words, start(i), words_), read_some(words, start(i) + kVectorWords, words_)};
  }
  static VACATE_RULE void store_some(u64* words, int start, const Pack& word, int from, int to) {
    write_some(words, start, word.a, from, to);
    write_some(words, start + kVectorWords, word.b, from, to);
  }

  const rules::Batch& batch_;
  Pack* workspace_;
  const u64* plan_;
  int words_;
  int first_;
  int slots_;
  int from_;
  int to_;
};

/// One band of a room, for the rules that shift.
class TileBoard : public SpanBoard {
 public:
  static constexpr bool kTile = true;

  /// `exchange` has `Tiling::guard` words of zeros before it, and as many after the band's slots.
  VACATE_RULE TileBoard(const rules::Batch& batch, i64 index, const rules::Tiling& tiling, u32 tile,
                        Pack* workspace, u64* exchange)
      : TileBoard(batch, index, workspace, static_cast<int>(tiling.halo_words),
                  static_cast<int>(tiling.pitch - 2 * tiling.halo_words), static_cast<int>(tile),
                  exchange) {}

  [[nodiscard]] VACATE_RULE int heading(u32 direction) const { return batch().offsets[direction]; }

  template <class Source, class Sink>
  VACATE_RULE void shift(int offset, Source source, Sink sink) const {
    each([&](int i) { source(i).store(exchange_ + i64{i} * kLanes); });
    const u64* from = exchange_ - (offset >> 6);
    const u32 bits = offset & 63;
    each([&](int i) {
      const u64* words = from + i64{i} * kLanes;
      sink(i, rules::funnel(Pack::load(words), Pack::load(words - 1), bits));
    });
  }
  template <class Source, class Sink>
  VACATE_RULE void shift_back(int offset, Source source, Sink sink) const {
    shift(-offset, source, sink);
  }

 private:
  VACATE_RULE TileBoard(const rules::Batch& batch, i64 index, Pack* workspace, int halo, int inner,
                        int tile, u64* exchange)
      : SpanBoard(batch, index, workspace, tile * inner - halo, (tile + 1) * inner + halo,
                  tile * inner, (tile + 1) * inner),
        exchange_(exchange) {}

  u64* exchange_;
};

/// A thread's share of a room, for the rules that count over all of it.
class TeamBoard : public SpanBoard {
 public:
  static constexpr bool kStreams = true;

  VACATE_RULE TeamBoard(const rules::Batch& batch, i64 index, const Team& team, Pack* workspace)
      : TeamBoard(batch, index, team, workspace, cut(batch, team, team.rank),
                  cut(batch, team, team.rank + 1)) {}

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
  VACATE_RULE TeamBoard(const rules::Batch& batch, i64 index, const Team& team, Pack* workspace,
                        int from, int to)
      : SpanBoard(batch, index, workspace, from, to, from, to), team_(team) {}

  /// Shares are whole slots, so that no slot reads another thread's words.
  static VACATE_RULE int cut(const rules::Batch& batch, const Team& team, int rank) {
    const i64 slots = rules::divide_up<i64>(batch.words, kLanes);
    return static_cast<int>(slots * rank / team.size) * kLanes;
  }

  const Team& team_;
};

}  // namespace vacate::cpu::VACATE_LEVEL
