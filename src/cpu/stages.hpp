// Runs a view's stages on the CPU. A .simd.cpp file instantiates `run` for its views.
#pragma once

#include <omp.h>

#include "cpu/cell_lanes.hpp"
#include "cpu/levels.hpp"

namespace vacate::cpu::VACATE_LEVEL {

using rules::Grain;

/// Less work than this, in items, costs more to hand to another thread than to do.
constexpr i64 kLeastItemsPerThread = 1 << 15;
/// Threads that share a room take pieces of so many items in turn, as crowds are uneven.
constexpr u32 kPiece = 1 << 13;

/// Runs every `parts`-th piece of a stage, from number `part` on.
template <class Stage, class View>
[[gnu::noinline, gnu::flatten]] void run_pieces(const View& view, i64 room, u32 part, u32 parts) {
  constexpr u32 kLanes = Stage::kGrain == Grain::item   ? 1
                         : Stage::kGrain == Grain::word ? CellLanes::kWords
                                                        : kVectorBytes;
  Stage stage(view, room);
  if (!stage.due()) return;
  const u32 items = Stage::items(view);
  for (u32 first = part * kPiece; first < items; first += parts * kPiece) {
    const u32 last = items - first > kPiece ? first + kPiece : items;
    for (u32 index = first; index < last; index += kLanes) stage.template run<CellLanes>(index);
  }
}

template <class Stage, class View>
void run_together(const View& view, i64 rooms) {
  for (i64 room = 0; room < rooms; ++room) {
    run_pieces<Stage>(view, room, omp_get_thread_num(), omp_get_num_threads());
  }
#pragma omp barrier
}

template <class View, class... Stage>
void run_stages(const View& view, rules::Stages<Stage...> /*stages*/, i64 rooms, int most_threads) {
  const i64 items = (i64{Stage::items(view)} + ...);
  const i64 worth = rooms * items / kLeastItemsPerThread;
  const int threads = worth < most_threads ? static_cast<int>(worth) : most_threads;
  // A room goes through all stages while it is in cache.
  const auto run_room = [&](i64 room) { (run_pieces<Stage>(view, room, 0, 1), ...); };
  if (threads <= 1) {
    for (i64 room = 0; room < rooms; ++room) run_room(room);
  } else if (rooms < i64{4} * threads && items >= threads * kLeastItemsPerThread) {
#pragma omp parallel num_threads(threads)
    (run_together<Stage>(view, rooms), ...);
  } else {
#pragma omp parallel for num_threads(threads) schedule(static)
    for (i64 room = 0; room < rooms; ++room) run_room(room);
  }
}

template <class View>
void run(const View& view, i64 rooms, int threads) {
  run_stages(view, stages_of(view), rooms, threads);
}

}  // namespace vacate::cpu::VACATE_LEVEL
