// Rooms of up to 64 words. A block takes its few rooms through a whole step, from the action to the
// observation, so that what passes between the stages stays in the cache.
#include <algorithm>

#include "dense.cuh"
#include "group_board.cuh"
#include "kernels.cuh"
#include "rules/step.hpp"

namespace vacate::gpu::small {
namespace {

using rules::Selection;
using rules::WholeStep;

constexpr u32 kThreads = 128;
/// The words of a block's rooms, each room's rounded up to a power of two. Staged scores limit the
/// first; the second gives a block enough restarts to fill a warp.
constexpr u32 kMostStagedWords = 128;
constexpr u32 kMostBlockWords = 512;
/// Below this, a warp would have no whole turn at writing an observation.
constexpr u32 kLeastBlockWords = 16;

/// The rooms of a block whose episodes ended or that restart. Shared memory starts with it.
struct alignas(16) Endings {
  struct Entry {
    std::uint16_t room;  ///< counted from the block's first
    rules::Fate<bool> fate;
  };
  u32 count;
  std::array<Entry, kMostBlockWords> entries;
};

VACATE_RULE Endings& endings() { return *reinterpret_cast<Endings*>(shared_memory()); }
VACATE_RULE StagedScores staged_scores() { return StagedScores(shared_memory() + sizeof(Endings)); }

/// Scores as keys for `rules::choose_highest`. A room's rows hold its lanes' first slots, then
/// their second ones.
template <class Board>
struct ScoreKeys {
  static constexpr u32 kRounds = 4;
  static constexpr int kBits = 8;
  u32 first_row;
  std::array<std::array<u64, kBits>, Board::kSlots> planes{};

  static VACATE_RULE void stage(const Batch& batch, const void* scores, const Stint<int>& stint) {
    const u32 bits = Board::bits(batch) + Board::kSlots - 1;
    staged_scores().stage(batch, scores, stint.rooms << bits, threadIdx.x, kThreads, [&](u32 row) {
      const u32 place = row & ((1U << bits) - 1);
      const u32 block = place % kWarp * Board::kSlots + place / kWarp;
      return cells_of(batch, stint.first_room + (row >> bits), block, block < batch.words);
    });
  }
  template <class Wanted>
  VACATE_RULE void load(u32 round, Wanted wanted) {
    Board::each([&](int i) {
      if (wanted(i) != 0) planes[i] = staged_scores().planes(first_row + i * kWarp, round);
    });
  }
  [[nodiscard]] VACATE_RULE u64 bit(int b, int i) const { return planes[i][b]; }
};

/// Calls visit(index, active) for `count` things, one for each group of lanes at a time.
template <Fit kFit, class Visit>
VACATE_RULE void each_group(const Batch& batch, u32 count, Visit visit) {
  const u32 bits = GroupBoard<kFit>::bits(batch);
  // The loop's condition is the same for a whole warp, unless its lanes work alone.
  const u32 lag = kFit == Fit::lane ? 0 : lane_in_warp() >> bits;
  for (u32 index = threadIdx.x >> bits; index - lag < count; index += kThreads >> bits) {
    visit(index, kFit == Fit::lane || index < count);
  }
}

template <Fit kFit>
VACATE_RULE void restart_group(const Batch& batch, u32 room, bool active, u64* people_out) {
  if (!GroupBoard<kFit>::any(active)) return;
  if (active && GroupBoard<kFit>::lane_in_group(batch) == 0) rules::open_episode(batch, room);
  if constexpr (kFit != Fit::lane) __syncwarp();
  GroupBoard<kFit> board(batch, room, kFit == Fit::lane || active);
  rules::place(board, batch, people_out);
}

template <bool kPlain, Fit kFit>
VACATE_RULE void step_group(GroupBoard<kFit>& board, const Batch& batch,
                            const rules::StepCall& call, u32 local) {
  const auto progress = rules::read_progress(board, batch);
  rules::Outcome<u32> outcome = rules::step<kPlain>(board, batch, call, progress);
  if constexpr (kFit != Fit::lane) {
    const u32 granted = board.sum(outcome.exit << 16U | outcome.move);
    const u32 refused = board.sum(outcome.nobody << 16U | outcome.blocked);
    outcome = {granted >> 16U, granted & 0xFFFFU, refused >> 16U, refused & 0xFFFFU,
               kPlain ? 0 : board.sum(outcome.casualties)};
  }
  if (!board.leads()) return;
  rules::Fate<bool> fate = rules::settle(board, batch, call, progress, outcome);
  fate.restarts &= call.restarts;  // otherwise the room is marked for a later launch
  if (fate.ended || fate.restarts) {
    endings().entries[atomicAdd(&endings().count, 1U)] = {static_cast<std::uint16_t>(local), fate};
  }
}

/// Few rooms end in a step, but nearly every warp would have one. So the block has listed them, and
/// as few warps as possible restart them.
template <Fit kFit>
VACATE_RULE void end_episodes(const Batch& batch, u32 first_room, u64* people_out) {
  each_group<kFit>(batch, endings().count, [&](u32 index, bool active) {
    const Endings::Entry entry = active ? endings().entries[index] : Endings::Entry{};
    const u32 room = first_room + entry.room;
    if (entry.fate.ended && GroupBoard<kFit>::lane_in_group(batch) == 0) {
      rules::close_episode(batch, room);
    }
    restart_group<kFit>(batch, room, entry.fate.restarts, people_out);
  });
}

/// Per multiprocessor: as many as the registers allow without spilling.
template <Fit kFit, bool kPlain, bool kDense>
constexpr u32 kLeastBlocks = !kPlain             ? 3
                             : kDense            ? 5
                             : kFit == Fit::lane ? 9
                                                 : 6;

/// Without `kDense` the action is packed and no output has an element per cell.
template <Fit kFit, bool kPlain, bool kDense>
__global__ __launch_bounds__(kThreads, (kLeastBlocks<kFit, kPlain, kDense>)) void step_in_groups(
    const __grid_constant__ Batch batch, const __grid_constant__ WholeStep whole, int block_rooms) {
  using Board = GroupBoard<kFit>;
  const u32 first = blockIdx.x * block_rooms;
  const Stint<int> stint{first, static_cast<int>(std::min<i64>(block_rooms, batch.rooms - first)),
                         static_cast<int>(threadIdx.x), kThreads};
  const bool scores = kDense && whole.selects && whole.selection.from == Selection::From::scores;
  if (threadIdx.x == 0) endings().count = 0;
  if (scores) {
    ScoreKeys<Board>::stage(batch, whole.selection.action, stint);
  } else if (kDense && whole.selects) {
    pack(batch, whole.selection, stint);
  }
  __syncthreads();

  each_group<kFit>(batch, stint.rooms, [&](u32 local, bool active) {
    Board board(batch, first + local, active);
    if (scores) {
      ScoreKeys<Board> keys{(local << Board::bits(batch)) * Board::kSlots +
                            Board::lane_in_group(batch)};
      rules::select_cells(board, batch, whole.selection, keys);
    }
    step_group<kPlain>(board, batch, whole.call, local);
  });
  __syncthreads();
  if constexpr (!kDense) end_episodes<kFit>(batch, first, whole.call.people);

  // A loop, so that the writers are compiled once. While some warps restart rooms, the others write
  // what the step has traced.
  VACATE_ROLLED
  for (int output = 0; kDense && output < WholeStep::kOutputs; ++output) {
    const rules::Expansion& expansion = whole.outputs[output];
    if (expansion.out != nullptr) {
      if (output == WholeStep::kAfterRestart) __syncthreads();
      if (expansion.format == Format::packed) {
        write_packed(batch, expansion, stint);
      } else {
        rules::with_view(batch, expansion,
                         [&](const auto& view) { write_elements(batch, view, expansion, stint); });
      }
      if (output == WholeStep::kBeforeRestart) __syncthreads();
    }
    if (output == WholeStep::kBeforeRestart) end_episodes<kFit>(batch, first, whole.call.people);
  }
}

/// With a group of lanes for each room of the batch.
template <Fit kFit, class Visit>
VACATE_RULE void on_own_room(const Batch& batch, Visit visit) {
  const i64 room = thread_in_grid() >> GroupBoard<kFit>::bits(batch);
  if (kFit == Fit::lane && room >= batch.rooms) return;
  visit(static_cast<u32>(room), kFit == Fit::lane || room < batch.rooms);
}

template <Fit kFit>
__global__ __launch_bounds__(kThreads,
                             1) void random_in_groups(const __grid_constant__ Batch batch,
                                                      const __grid_constant__ Selection selection) {
  on_own_room<kFit>(batch, [&](u32 room, bool active) {
    GroupBoard<kFit> board(batch, room, active);
    rules::RandomKeys unused(board, batch, {}, rules::Purpose::random_cells);
    rules::select_cells(board, batch, selection, unused);
  });
}

template <Fit kFit>
__global__ __launch_bounds__(kThreads) void nearest_in_groups(const __grid_constant__ Batch batch,
                                                              u64* out) {
  on_own_room<kFit>(batch, [&](u32 room, bool active) {
    GroupBoard<kFit> board(batch, room, active);
    rules::select_nearest(board, batch, out);
  });
}

template <Fit kFit>
__global__ __launch_bounds__(kThreads,
                             1) void restart_in_groups(const __grid_constant__ Batch batch,
                                                       const u8* which, u64* people_out) {
  on_own_room<kFit>(batch, [&](u32 room, bool active) {
    restart_group<kFit>(batch, room, active && (which == nullptr || which[room] != 0), people_out);
  });
}

/// `kernel.operator()<kFit>()` for the fit of these rooms.
template <class Kernel>
auto for_size(const Batch& batch, Kernel kernel) {
  if (batch.words == 1) return kernel.template operator()<Fit::lane>();
  if (batch.words <= kWarp) return kernel.template operator()<Fit::lanes>();
  return kernel.template operator()<Fit::warp>();
}

Grid group_per_room(const Batch& batch) {
  return thread_per_item(batch.rooms << lane_bits(batch), kThreads);
}

}  // namespace

void step(const Batch& batch, WholeStep whole, int processors, cudaStream_t stream) {
  whole.call.restarts |= whole.restarts_later;
  const bool scores = whole.selects && whole.selection.from == Selection::From::scores;
  const bool dense = whole.selects || std::ranges::any_of(whole.outputs, &rules::Expansion::out);

  // A small batch is spread thinly, since its time is that of one block. With nothing to write, a
  // block still needs a word for each thread.
  const u32 bits = word_bits(batch);
  const u64 spread = std::bit_floor(static_cast<u64>((batch.rooms << bits) / (8 * processors)));
  const u64 words = dense ? std::clamp<u64>(spread, kLeastBlockWords, kMostStagedWords)
                          : std::clamp<u64>(spread, kThreads, kMostBlockWords);
  const u32 busy = batch.words > kWarp && !scores ? kThreads / kWarp : 1;
  const int block_rooms = static_cast<int>(std::max<u64>(words >> bits, busy));

  const Grid grid{divide_up<i64>(batch.rooms, block_rooms), kThreads,
                  sizeof(Endings) + (scores ? (block_rooms << bits) * StagedScores::kRowBytes : 0)};
  const auto kernel = for_size(batch, [&]<Fit kFit> {
    if (!whole.call.plain) return step_in_groups<kFit, false, true>;
    return dense ? step_in_groups<kFit, true, true> : step_in_groups<kFit, true, false>;
  });
  launch(kernel, grid, stream, batch, whole, block_rooms);
}

void select_at_random(const Batch& batch, const Selection& selection, cudaStream_t stream) {
  launch(for_size(batch, [&]<Fit kFit> { return random_in_groups<kFit>; }), group_per_room(batch),
         stream, batch, selection);
}

void nearest(const Batch& batch, u64* out, cudaStream_t stream) {
  launch(for_size(batch, [&]<Fit kFit> { return nearest_in_groups<kFit>; }), group_per_room(batch),
         stream, batch, out);
}

void restart(const Batch& batch, const u8* which, u64* people_out, cudaStream_t stream) {
  launch(for_size(batch, [&]<Fit kFit> { return restart_in_groups<kFit>; }), group_per_room(batch),
         stream, batch, which, people_out);
}

}  // namespace vacate::gpu::small
