// The stages for rooms that each take a SIMD lane.
#pragma once

#include "cpu/chunk.hpp"
#include "cpu/lane_staging.hpp"
#include "rules/step.hpp"

namespace vacate::cpu::VACATE_LEVEL {

template <bool kOneWord>
class SmallRooms final : public Chunk {
 public:
  using Chunk::Chunk;

  [[gnu::flatten, gnu::noinline]] void nearest(u64* out) {
    Batch staged = batch();
    LaneStaging staging = staging_for(staged);
    staging.redirect(staged.state, 1, LaneStaging::kIn);
    staging.redirect(out, 1, LaneStaging::kOut);
    each_board<true>(staged, staging,
                     [&](auto& board) { rules::select_nearest(board, staged, out); });
  }

  [[gnu::noinline]] void step(const StepCall& wanted) {
    Batch staged = batch();
    StepCall call = wanted;
    LaneStaging staging = staging_for(staged);
    staging.redirect(staged.state, state_planes(), LaneStaging::kInOut);
    staging.copy_first_to(call.people);
    staging.redirect(call.selected, call.directions ? rules::kCodePlanes : 1, LaneStaging::kIn);
    if (call.traces) {
      staging.redirect(staged.trace, staged.fire ? rules::kTracePlanes : rules::kDied,
                       LaneStaging::kOut);
    }
    if (call.traces_moves) staging.redirect(staged.moves, rules::kCodePlanes, LaneStaging::kOut);

    Fates fates{};
    if (call.plain) {
      step_rooms<true>(staged, call, staging, fates);
    } else {
      step_rooms<false>(staged, call, staging, fates);
    }
    each_set(fates.ended, [&](i64 room) { rules::close_episode(batch(), room); });
    if (!call.restarts) return;
    Listed restarting;
    each_set(fates.restarts, [&](i64 room) { restarting.add(room); });
    restart(restarting, wanted.people);
  }

 private:
  /// A bit for each room of the chunk. A branch on each Pack's flags would often be mispredicted.
  using RoomBits = std::array<u64, kMostChunkRooms / 64>;
  using Fates = rules::Fate<RoomBits>;

  template <bool kPlain>
  [[gnu::flatten, gnu::noinline]] void step_rooms(const Batch& staged, const StepCall& call,
                                                  const LaneStaging& staging, Fates& fates) {
    u32 done = 0;
    each_board<kPlain>(staged, staging, [&](auto& board) {
      auto progress = rules::read_progress(board, staged);
      auto outcome = rules::step<kPlain>(board, staged, call, progress);
      auto fate = rules::settle(board, staged, call, progress, outcome);
      fates.ended[done / 64] |= u64{lanes_set(fate.ended) & board.used_lanes()} << done % 64;
      fates.restarts[done / 64] |= u64{lanes_set(fate.restarts) & board.used_lanes()} << done % 64;
      done += kLanes;
    });
  }

  [[gnu::flatten]] void select_highest(const Selection& wanted) override {
    Batch staged = batch();
    Selection selection = wanted;
    LaneStaging staging = staging_for(staged);
    staging.redirect(selection.out, 1, LaneStaging::kOut);
    each_board<false>(staged, staging, [&](auto& board) {
      ScoreKeys keys(board, staged, selection.action,
                     workspace() + i64{rules::kFirstKeyPlane} * staged.words);
      rules::select_cells(board, staged, selection, keys);
    });
  }

  [[gnu::flatten]] void place(Listed& listed, u64* people_out) override {
    Batch staged = batch();
    LaneStaging staging = staging_for(staged);
    staging.redirect(staged.state, state_planes(), LaneStaging::kOut);
    staging.copy_first_to(people_out);
    listed.each_pack([&](RoomList rooms) {
      on_board(staged, staging, rooms,
               [&](auto& board) { rules::place(board, staged, people_out); });
    });
  }

  template <int kWords = kOneWord ? 1 : kAnyWords, class Rooms, class Visit>
  void on_board(const Batch& staged, const LaneStaging& staging, Rooms rooms, Visit visit) const {
    if constexpr (!kOneWord) staging.bring_in<kWords>(rooms);
    LaneBoard<kWords, Rooms> board(staged, rooms, workspace());
    visit(board);
    if constexpr (!kOneWord) staging.send_out<kWords>(rooms);
  }

  /// `kHot` is worth a copy of the code for whole Packs of rooms with one plan.
  template <bool kHot, class Visit>
  void each_board(const Batch& staged, const LaneStaging& staging, Visit visit) const {
    i64 room = first();
    auto whole_packs = [&]<bool kOnePlan, int kWords = kOneWord ? 1 : kAnyWords> {
      for (; room + kLanes <= last(); room += kLanes) {
        on_board<kWords>(staged, staging, RoomRun<kOnePlan>{room}, visit);
      }
    };
    if constexpr (kHot) {
      if (staged.plans.count == 1) {
        if constexpr (!kOneWord && kVectorWords > 2) {
          const u32 words = staged.cols <= kMostNarrowColumns ? staged.words : 0;
          if (words == 2) whole_packs.template operator()<true, 2>();
          if (words == 3) whole_packs.template operator()<true, 3>();
          if (words == 4) whole_packs.template operator()<true, 4>();
        }
        whole_packs.template operator()<true>();
      }
    }
    if constexpr (kOneWord) whole_packs.template operator()<false>();
    for (; room < last(); room += kLanes) {
      const int count = static_cast<int>(last() - room < kLanes ? last() - room : kLanes);
      std::array<u32, kLanes> rooms{};
      for (int lane = 0; lane < kLanes; ++lane) {
        rooms[lane] = static_cast<u32>(room) + (lane < count ? lane : 0);
      }
      on_board(staged, staging, RoomList{rooms.data(), count}, visit);
    }
  }

  template <class Visit>
  void each_set(const RoomBits& bits, Visit visit) const {
    for (i64 word = 0; first() + word * 64 < last(); ++word) {
      for (u64 rest = bits[word]; rest != 0; rest &= rest - 1) {
        visit(first() + word * 64 + __builtin_ctzll(rest));
      }
    }
  }

  [[nodiscard]] LaneStaging staging_for(Batch& staged) const {
    return {staged, workspace() + i64{rules::kBoardPlanes} * staged.words};
  }
};

}  // namespace vacate::cpu::VACATE_LEVEL
