// Rooms that go through all the stages together: what small and large ones have in common.
#pragma once

#include "cpu/dense.hpp"
#include "cpu/lane_board.hpp"
#include "cpu/share.hpp"

namespace vacate::cpu::VACATE_LEVEL {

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

/// Functions that hold a whole rule are flattened, so that its lambdas melt into one loop.
class Chunk {
 public:
  Chunk(const Share& share, i64 first, i64 last) : share_(share), first_(first), last_(last) {}

  [[gnu::noinline]] void select(const Selection& selection) {
    if (selection.from == Selection::From::scores || selection.from == Selection::From::random) {
      select_highest(selection);
    } else {
      on_copies(batch(), region(),
                [&](const Batch& copy, const Region& part)
                    __attribute__((always_inline)) { pack_action(copy, selection, part); });
    }
    barrier();
  }

  [[gnu::noinline]] void expand(const rules::Expansion& expansion) {
    on_copies(batch(), region(),
              [&](const Batch& copy, const Region& part)
                  __attribute__((always_inline)) { VACATE_LEVEL::expand(copy, expansion, part); });
    barrier();
  }

  [[gnu::noinline]] void restart(const u8* which, u64* people_out) {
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
    if (share_.team.size == 1) return count * rank;
    return static_cast<u32>(i64{count} * rank / share_.team.size);
  }
  [[nodiscard]] Region region() const {
    const int rank = share_.team.rank;
    return {first_, last_, cut(batch().words, rank), cut(batch().words, rank + 1)};
  }
  [[nodiscard]] const Share& share() const { return share_; }
  [[nodiscard]] const Batch& batch() const { return *share_.batch; }
  [[nodiscard]] Pack* workspace() const { return reinterpret_cast<Pack*>(share_.workspace); }
  [[nodiscard]] int state_planes() const { return batch().fire ? 3 : 1; }
  [[nodiscard]] i64 first() const { return first_; }
  [[nodiscard]] i64 last() const { return last_; }

 private:
  const Share& share_;
  i64 first_;
  i64 last_;
};

}  // namespace vacate::cpu::VACATE_LEVEL
