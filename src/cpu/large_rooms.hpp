// The stages for rooms that are worked on one after another, by one thread or by a team.
#pragma once

#include "cpu/chunk.hpp"
#include "cpu/span_board.hpp"
#include "rules/step.hpp"

namespace vacate::cpu::VACATE_LEVEL {

class LargeRooms final : public Chunk {
 public:
  using Chunk::Chunk;

  [[gnu::flatten, gnu::noinline]] void nearest(u64* out) {
    for (i64 room = first(); room < last(); ++room) {
      each_band(share().nearest_bands, room,
                [&](BandBoard& board) { rules::select_nearest(board, batch(), out); });
    }
    barrier();
  }

  [[gnu::noinline]] void step(const StepCall& call) {
    StepCall marking = call;
    marking.restarts = false;
    for (i64 room = first(); room < last(); ++room) {
      Outcome<u32> sums = call.plain ? step_bands<true>(call, room) : step_bands<false>(call, room);
      if (share().team.size > 1) {
        for (u32* sum : {&sums.exit, &sums.move, &sums.nobody, &sums.blocked, &sums.casualties}) {
          *sum = team_sum(share().team, *sum);
        }
      }
      if (share().team.rank == 0) rules::settle_room(batch(), marking, room, sums);
    }
    barrier();
    if (call.restarts) restart(batch().restarting, call.people);
  }

 private:
  template <bool kPlain>
  [[gnu::flatten, gnu::noinline]] Outcome<u32> step_bands(const StepCall& call, i64 room) {
    auto progress = rules::read_progress(rules::OneRoom{room}, batch());
    Outcome<u32> sums;
    each_band(share().step_bands, room, [&](BandBoard& board) {
      Outcome<Pack> outcome = rules::step<kPlain>(board, batch(), call, progress);
      sums.exit += sum_lanes(outcome.exit);
      sums.move += sum_lanes(outcome.move);
      sums.nobody += sum_lanes(outcome.nobody);
      sums.blocked += sum_lanes(outcome.blocked);
      sums.casualties += sum_lanes(outcome.casualties);
    });
    return sums;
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
  void each_band(const Bands& bands, i64 room, Visit visit) const {
    const int rank = share().team.rank;
    for (u32 band = cut(bands.count, rank), end = cut(bands.count, rank + 1); band < end; ++band) {
      BandBoard board(batch(), room, bands, band, workspace());
      visit(board);
    }
  }
};

}  // namespace vacate::cpu::VACATE_LEVEL
