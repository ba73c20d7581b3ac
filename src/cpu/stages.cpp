// The stages on the CPU: loops that put the rules on boards. Compiled once per instruction set.
#include "cpu/dense.hpp"
#include "cpu/lane_board.hpp"
#include "cpu/span_board.hpp"
#include "rules/step.hpp"

namespace vacate::cpu::VACATE_LEVEL {
namespace {

using rules::Batch;
using rules::Outcome;
using rules::Selection;
using rules::StepCall;

static_assert(kLanes <= kMostLanes);

/// Rooms of one chunk, with space to fill the last Pack.
class Listed {  // NOLINT(*-member-init): only the first `size_` are read
 public:
  void add(i64 room) { rooms_[size_++] = static_cast<u32>(room); }
  [[nodiscard]] const u32* begin() const { return rooms_.data(); }
  [[nodiscard]] const u32* end() const { return rooms_.data() + size_; }

  template <class Visit>
  void each_pack(Visit visit) {
    if (size_ == 0) return;
    for (int spare = 0; spare < kLanes; ++spare) rooms_[size_ + spare] = rooms_[size_ - 1];
    for (int done = 0; done < size_; done += kLanes) {
      visit(RoomList{&rooms_[done], size_ - done < kLanes ? size_ - done : kLanes});
    }
  }

 private:
  std::array<u32, kMostChunkRooms + kLanes> rooms_;
  int size_ = 0;
};

/// What the two sizes of room have in common.
class Chunk : public rules::Stages {
 public:
  Chunk(const Share& share, i64 first, i64 last) : share_(share), first_(first), last_(last) {}

  void select(const Selection& selection) final {
    if (selection.from == Selection::From::scores || selection.from == Selection::From::random) {
      select_highest(selection);
    } else {
      pack_action(batch(), selection, region());
    }
    barrier();
  }

  void expand(const rules::Expansion& expansion) final {
    VACATE_LEVEL::expand(batch(), expansion, region());
    barrier();
  }

  void restart(const u8* which, u64* people_out) final {
    Listed rooms;
    for (i64 room = first_; room < last_; ++room) {
      if (which == nullptr || which[room] != 0) rooms.add(room);
    }
    restart(rooms, people_out);
  }

 protected:
  ~Chunk() = default;
  virtual void select_highest(const Selection& selection) = 0;
  virtual void place(Listed& rooms, u64* people_out) = 0;

  void restart(Listed& rooms, u64* people_out) {
    if (rooms.begin() == rooms.end()) return;
    if (share_.team.rank == 0) {
      for (const u32 room : rooms) rules::open_episode(batch(), room);
    }
    barrier();
    place(rooms, people_out);
    barrier();
  }

  void barrier() const {
    if (share_.team.size > 1) team_barrier();
  }
  /// Where the thread of that rank starts among `count` things.
  [[nodiscard]] u32 cut(u32 count, int rank) const {
    return static_cast<u32>(i64{count} * rank / share_.team.size);
  }
  [[nodiscard]] Region region() const {
    const int rank = share_.team.rank;
    return {first_, last_, cut(batch().words, rank), cut(batch().words, rank + 1)};
  }
  [[nodiscard]] const Share& share() const { return share_; }
  [[nodiscard]] const Batch& batch() const { return *share_.batch; }
  [[nodiscard]] Pack* workspace() const { return reinterpret_cast<Pack*>(share_.workspace); }
  [[nodiscard]] i64 first() const { return first_; }
  [[nodiscard]] i64 last() const { return last_; }

 private:
  const Share& share_;
  i64 first_;
  i64 last_;
};

// The functions that hold a whole rule are flattened, so that its lambdas melt into one loop.

template <bool kOneWord>
class SmallRooms final : public Chunk {
 public:
  using Chunk::Chunk;

  [[gnu::flatten]] void nearest(u64* out) override {
    const Batch copy = batch();
    each_pack<true>([&](auto rooms) {
      LaneBoard<kOneWord, decltype(rooms)> board(copy, rooms, workspace());
      rules::select_nearest(board, copy, out);
    });
  }

  void step(const StepCall& call) override {
    Listed ended;
    Listed restarting;
    if (call.plain) {
      step_rooms<true>(batch(), call, ended, restarting);
    } else {
      step_rooms<false>(batch(), call, ended, restarting);
    }
    for (const u32 room : ended) rules::close_episode(batch(), room);
    if (!call.restarts) return;
    restart(restarting, call.people);
  }

 private:
  template <bool kPlain>
  [[gnu::flatten, gnu::noinline]] void step_rooms(const Batch& batch, const StepCall& call,
                                                  Listed& ended, Listed& restarting) {
    // A branch on each Pack's flags would often be mispredicted, so they are listed afterwards.
    std::array<rules::Fate<std::uint16_t>, kMostChunkRooms / kLanes + 1> fates;  // NOLINT
    std::size_t packs = 0;
    each_pack<kPlain>([&](auto rooms) {
      LaneBoard<kOneWord, decltype(rooms)> board(batch, rooms, workspace());
      const auto progress = rules::read_progress(board, batch);
      const auto outcome = rules::step<kPlain>(board, batch, call, progress);
      const auto fate = rules::settle(board, batch, call, progress, outcome);
      fates[packs++] = {static_cast<std::uint16_t>(lanes_set(fate.ended) & board.used_lanes()),
                        static_cast<std::uint16_t>(lanes_set(fate.restarts) & board.used_lanes())};
    });
    constexpr std::size_t kPacksInWord = 64 / kLanes;
    for (std::size_t pack = 0; pack < packs; pack += kPacksInWord) {
      rules::Fate<u64> rooms{};
      for (std::size_t k = 0; k < kPacksInWord && pack + k < packs; ++k) {
        rooms.ended |= u64{fates[pack + k].ended} << k * kLanes;
        rooms.restarts |= u64{fates[pack + k].restarts} << k * kLanes;
      }
      for (u64 rest = rooms.ended | rooms.restarts; rest != 0; rest &= rest - 1) {
        const int bit = __builtin_ctzll(rest);
        const i64 room = first() + static_cast<i64>(pack) * kLanes + bit;
        if ((rooms.ended >> bit & 1U) != 0) ended.add(room);
        if ((rooms.restarts >> bit & 1U) != 0) restarting.add(room);
      }
    }
  }

  [[gnu::flatten]] void select_highest(const Selection& selection) override {
    each_pack<false>([&](auto rooms) {
      LaneBoard<kOneWord, decltype(rooms)> board(batch(), rooms, workspace());
      ScoreKeys keys(board, batch(), selection.action,
                     workspace() + i64{rules::kFirstKeyPlane} * batch().words);
      rules::select_cells(board, batch(), selection, keys);
    });
  }

  [[gnu::flatten]] void place(Listed& listed, u64* people_out) override {
    listed.each_pack([&](RoomList rooms) {
      LaneBoard<kOneWord, RoomList> board(batch(), rooms, workspace());
      rules::place(board, batch(), people_out);
    });
  }

  /// `kHot` is worth one more copy of the code.
  template <bool kHot, class Visit>
  void each_pack(Visit visit) const {
    i64 room = first();
    // Rooms of several words are gathered anyway, and gain nothing from a copy of the code.
    if constexpr (kOneWord) {
      if (kHot && batch().plans.count == 1) {
        for (; room + kLanes <= last(); room += kLanes) visit(RoomRun<kHot>{room});
      }
      for (; room + kLanes <= last(); room += kLanes) visit(RoomRun<false>{room});
    }
    for (; room < last(); room += kLanes) {
      const int count = static_cast<int>(last() - room < kLanes ? last() - room : kLanes);
      std::array<u32, kLanes> rooms{};
      for (int lane = 0; lane < kLanes; ++lane) {
        rooms[lane] = static_cast<u32>(room) + (lane < count ? lane : 0);
      }
      visit(RoomList{rooms.data(), count});
    }
  }
};

class LargeRooms final : public Chunk {
 public:
  using Chunk::Chunk;

  [[gnu::flatten]] void nearest(u64* out) override {
    for (i64 room = first(); room < last(); ++room) {
      each_tile(*share().nearest_tiles, room,
                [&](TileBoard& board) { rules::select_nearest(board, batch(), out); });
    }
    barrier();
  }

  void step(const StepCall& call) override {
    StepCall marking = call;
    marking.restarts = false;
    for (i64 room = first(); room < last(); ++room) {
      Outcome<u32> sums = call.plain ? step_tiles<true>(call, room) : step_tiles<false>(call, room);
      if (share().team.size > 1) {
        for (u32* sum : {&sums.exit, &sums.move, &sums.nobody, &sums.blocked, &sums.casualties}) {
          *sum = team_sum(share().team, *sum);
        }
      }
      if (batch().next_state != batch().state) commit(room);
      if (share().team.rank == 0) rules::settle_room(batch(), marking, room, sums);
    }
    barrier();
    if (call.restarts) restart(batch().restarting, call.people);
  }

 private:
  template <bool kPlain>
  [[gnu::flatten, gnu::noinline]] Outcome<u32> step_tiles(const StepCall& call, i64 room) {
    const auto progress = rules::read_progress(rules::OneRoom{room}, batch());
    Outcome<u32> sums;
    each_tile(*share().step_tiles, room, [&](TileBoard& board) {
      const Outcome<Pack> outcome = rules::step<kPlain>(board, batch(), call, progress);
      sums.exit += sum_lanes(outcome.exit);
      sums.move += sum_lanes(outcome.move);
      sums.nobody += sum_lanes(outcome.nobody);
      sums.blocked += sum_lanes(outcome.blocked);
      sums.casualties += sum_lanes(outcome.casualties);
    });
    return sums;
  }

  void commit(i64 room) const {
    const Region part = region();
    for (i64 plane = 0; plane < (batch().fire ? 3 : 1); ++plane) {
      const i64 at = plane * batch().plane_size + room * batch().words + part.from;
      std::memcpy(batch().state + at, batch().next_state + at, (part.to - part.from) * sizeof(u64));
    }
  }

  [[gnu::flatten]] void select_highest(const Selection& selection) override {
    for (i64 room = first(); room < last(); ++room) {
      TeamBoard board(batch(), room, share().team, workspace());
      ScoreKeys keys(board, batch(), selection.action, board.plane(rules::kFirstKeyPlane).packs);
      rules::select_cells(board, batch(), selection, keys);
    }
  }

  [[gnu::flatten]] void place(Listed& rooms, u64* people_out) override {
    for (const u32 room : rooms) {
      TeamBoard board(batch(), room, share().team, workspace());
      rules::place(board, batch(), people_out);
    }
  }

  template <class Visit>
  void each_tile(const rules::Tiling& tiling, i64 room, Visit visit) const {
    u64* exchange = share().exchange + rules::divide_up<u32>(tiling.guard, kLanes) * i64{kLanes};
    std::memset(exchange + rules::divide_up<u32>(tiling.pitch, kLanes) * i64{kLanes}, 0,
                tiling.guard * sizeof(u64));
    const int rank = share().team.rank;
    for (u32 tile = cut(tiling.count, rank); tile < cut(tiling.count, rank + 1); ++tile) {
      TileBoard board(batch(), room, tiling, tile, workspace(), exchange);
      visit(board);
    }
  }
};

template <class Rooms>
void run_chunks(const Share& share, rules::Script script) {
  for (i64 first = share.first; first < share.last; first += share.chunk) {
    Rooms chunk(share, first, first + share.chunk < share.last ? first + share.chunk : share.last);
    script.run(script.context, chunk);
  }
}

}  // namespace

void run(const Share& share, rules::Script script) {
  if (!share.room_per_lane) return run_chunks<LargeRooms>(share, script);
  if (share.batch->words == 1) return run_chunks<SmallRooms<true>>(share, script);
  run_chunks<SmallRooms<false>>(share, script);
}

}  // namespace vacate::cpu::VACATE_LEVEL
