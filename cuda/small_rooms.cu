// Rooms of up to 32 words. A group of neighbouring lanes holds a room, a word in each, and a shift
// is a shuffle. A room of one word needs no other lane at all.
#include <algorithm>
#include <bit>

#include "kernels.cuh"
#include "rules/start.hpp"
#include "rules/step.hpp"
#include "warp_cells.cuh"

namespace vacate::gpu::small {
namespace {

constexpr u32 kThreads = 256;
constexpr u32 kSelectThreads = 128;
/// A block steps at most this many rooms per group before it restarts those that ended.
constexpr u32 kMostRounds = 4;

/// The base-two logarithm of the lanes in a group.
constexpr u32 group_bits(const Batch& batch) {
  return batch.index_bits > 6 ? batch.index_bits - 6 : 0;
}

/// Unless `kOneWord`, every lane of a warp must take part, with `active` false if it has no room.
template <bool kOneWord>
class GroupBoard : public rules::OneRoom {
 public:
  using Word = u64;
  using Int = u32;
  struct Plane {
    u64 word = 0;
    VACATE_RULE u64& operator[](int /*slot*/) { return word; }
  };
  static constexpr bool kStreams = false;
  using Heading = u32;  ///< the offset in two's complement; for one word, only modulo 64

  static VACATE_RULE u32 bits(const Batch& batch) { return kOneWord ? 0 : group_bits(batch); }

  VACATE_RULE GroupBoard(const Batch& batch, i64 index, bool active)
      : OneRoom{active ? index : 0},
        batch_(batch),
        lanes_(1U << bits(batch)),
        block_(threadIdx.x & (lanes_ - 1)),
        active_(active),
        holds_(active && (kOneWord || block_ < batch.words)),
        at_(kOneWord ? room : room * batch.words + block_),
        plan_(batch.plans.words + (active ? plan_offset(batch) : 0) + block_) {}

  /// Whether this lane keeps the room's accounts.
  [[nodiscard]] VACATE_RULE bool leads() const { return active_ && block_ == 0; }
  [[nodiscard]] VACATE_RULE bool holds() const { return holds_; }

  static VACATE_RULE Plane plane(int /*k*/) { return {}; }
  template <class Visit>
  static VACATE_RULE void each(Visit visit) {
    visit(0);
  }
  [[nodiscard]] VACATE_RULE u32 block(int /*slot*/) const { return block_; }
  [[nodiscard]] VACATE_RULE u64 own(int /*slot*/) const {
    if (!holds_) return 0;
    return kOneWord ? batch_.last_word : rules::cells_of_word(batch_, block_);
  }
  VACATE_RULE u64 load(const u64* planes, int /*slot*/) const { return holds_ ? planes[at_] : 0; }
  VACATE_RULE void store(u64* planes, int /*slot*/, u64 word) const {
    if (holds_) planes[at_] = word;
  }
  template <class T>
  VACATE_RULE T get(const T* array) const {
    return active_ ? array[room] : T{};
  }
  [[nodiscard]] VACATE_RULE u32 quota(u32 group) const {
    return active_ ? rules::quota_of(batch_, room, group) : 0;
  }
  [[nodiscard]] VACATE_RULE u64 plan(u32 plane, int /*slot*/) const {
    return holds_ ? __ldg(plan_ + (kOneWord ? plane : plane * batch_.words)) : 0;
  }
  [[nodiscard]] VACATE_RULE u64 plan(u32 plane, u32 direction, int slot) const {
    return plan(plane + direction, slot);
  }

  [[nodiscard]] VACATE_RULE u32 sum(u32 count) const {
    for (u32 apart = 1; apart < lanes_; apart *= 2) {
      count += __shfl_xor_sync(kAllLanes, count, static_cast<int>(apart));
    }
    return count;
  }
  static VACATE_RULE bool any(bool flag) { return kOneWord ? flag : __any_sync(kAllLanes, flag); }

  [[nodiscard]] VACATE_RULE u32 heading(u32 direction) const {
    if constexpr (kOneWord) {
      return __byte_perm(static_cast<u32>(batch_.short_offsets),
                         static_cast<u32>(batch_.short_offsets >> 32U), direction);
    }
    return batch_.offsets[direction];
  }
  template <class Source, class Sink>
  VACATE_RULE void shift(u32 offset, Source source, Sink sink) const {
    const u64 word = source(0);
    if constexpr (kOneWord) return sink(0, rotate(word, offset));
    const u32 from = block_ - (offset >> 6U);
    sink(0, rules::funnel(word_in(word, from), word_in(word, from - 1), offset & 63U));
  }

 private:
  static VACATE_RULE u64 rotate(u64 word, u32 bits) {
    const bool swapped = (bits & 32U) != 0;
    const auto low = static_cast<u32>(swapped ? word >> 32U : word);
    const auto high = static_cast<u32>(swapped ? word : word >> 32U);
    return rules::join(__funnelshift_l(low, high, bits), __funnelshift_l(high, low, bits));
  }
  [[nodiscard]] VACATE_RULE u64 word_in(u64 word, u32 lane) const {
    return __shfl_sync(kAllLanes, word, static_cast<int>(lane & (lanes_ - 1)),
                       static_cast<int>(lanes_));
  }

  const Batch& batch_;
  u32 lanes_;
  u32 block_;
  bool active_;
  bool holds_;
  i64 at_;
  const u64* plan_;
};

/// Scores as keys for `rules::choose_highest`, staged once.
struct ScoreKeys {
  static constexpr u32 kRounds = 4;
  static constexpr int kBits = 8;
  StagedScores staged;
  std::array<u64, kBits> planes{};

  template <class Wanted>
  VACATE_RULE void load(u32 round, Wanted /*wanted*/) {
    planes = staged.planes(round);
  }
  [[nodiscard]] VACATE_RULE u64 bit(int b, int /*slot*/) const { return planes[b]; }
};

template <bool kOneWord>
__global__ __launch_bounds__(kSelectThreads) void select_in_groups(
    const __grid_constant__ Batch batch, const __grid_constant__ rules::Selection selection) {
  const i64 room = thread_in_grid() >> GroupBoard<kOneWord>::bits(batch);
  GroupBoard<kOneWord> board(batch, room, room < batch.rooms);
  ScoreKeys keys{StagedScores(shared_memory())};
  if (selection.from == rules::Selection::From::scores) {
    keys.staged.stage(selection.action, cells_of(batch, room, board.block(0), board.holds()));
  }
  rules::select_cells(board, batch, selection, keys);
}

template <bool kOneWord>
__global__ __launch_bounds__(kThreads) void nearest_in_groups(const __grid_constant__ Batch batch,
                                                              u64* out) {
  const i64 room = thread_in_grid() >> GroupBoard<kOneWord>::bits(batch);
  if (kOneWord && room >= batch.rooms) return;
  GroupBoard<kOneWord> board(batch, room, kOneWord || room < batch.rooms);
  rules::select_nearest(board, batch, out);
}

template <bool kOneWord>
VACATE_RULE void restart_group(const Batch& batch, i64 room, bool active, u64* people_out) {
  if (kOneWord && !active) return;
  const u32 lanes = 1U << GroupBoard<kOneWord>::bits(batch);
  if (active && threadIdx.x % lanes == 0) rules::open_episode(batch, room);
  if constexpr (!kOneWord) __syncwarp();
  GroupBoard<kOneWord> board(batch, room, active);
  rules::place(board, batch, people_out);
}

/// The rooms of a block whose episodes ended or that restart, in shared memory.
struct Endings {
  struct Entry {
    std::uint16_t room;  ///< counted from the block's first
    rules::Fate<bool> fate;
  };
  u32 count;
  std::array<Entry, std::size_t{kThreads} * kMostRounds> entries;
};

/// Few rooms end in a step, but nearly every warp would have one. So the block lists them, and
/// then as few warps as possible restart them.
template <bool kOneWord, bool kPlain>
__global__ __launch_bounds__(kThreads) void step_in_groups(
    const __grid_constant__ Batch batch, const __grid_constant__ rules::StepCall call, u32 rounds) {
  const u32 bits = GroupBoard<kOneWord>::bits(batch);
  const u32 groups = kThreads >> bits;
  const u32 group = threadIdx.x >> bits;
  const u32 first = blockIdx.x * rounds * groups;
  auto& endings = *reinterpret_cast<Endings*>(shared_memory());
  if (threadIdx.x == 0) endings.count = 0;
  __syncthreads();

  for (u32 local = group; local < rounds * groups; local += groups) {
    const u32 room = first + local;
    if (kOneWord && room >= batch.rooms) break;
    GroupBoard<kOneWord> board(batch, room, kOneWord || room < batch.rooms);
    const auto progress = rules::read_progress(board, batch);
    rules::Outcome<u32> outcome = rules::step<kPlain>(board, batch, call, progress);
    if constexpr (!kOneWord) {
      const u32 granted = board.sum(outcome.exit << 16U | outcome.move);
      const u32 refused = board.sum(outcome.nobody << 16U | outcome.blocked);
      outcome = {granted >> 16U, granted & 0xFFFFU, refused >> 16U, refused & 0xFFFFU,
                 kPlain ? 0 : board.sum(outcome.casualties)};
    }
    if (!board.leads()) continue;
    const rules::Fate<bool> fate = rules::settle(board, batch, call, progress, outcome);
    if (fate.ended || fate.restarts) {
      endings.entries[atomicAdd(&endings.count, 1U)] = {static_cast<std::uint16_t>(local), fate};
    }
  }
  __syncthreads();

  const u32 lag = lane_in_warp() >> bits;  // the loop's condition is the same for a whole warp
  for (u32 index = group; index - lag < endings.count; index += groups) {
    const Endings::Entry entry = index < endings.count ? endings.entries[index] : Endings::Entry{};
    const u32 room = first + entry.room;
    if (entry.fate.ended && threadIdx.x % (1U << bits) == 0) rules::close_episode(batch, room);
    if (call.restarts) restart_group<kOneWord>(batch, room, entry.fate.restarts, call.people);
  }
}

template <bool kOneWord>
__global__ __launch_bounds__(kThreads) void restart_in_groups(const __grid_constant__ Batch batch,
                                                              RoomList list, u64* people_out) {
  const u32 bits = GroupBoard<kOneWord>::bits(batch);
  const i64 count = list.rooms == nullptr ? batch.rooms : *list.count;
  const i64 groups = i64{gridDim.x} * (kThreads >> bits);
  const u32 lag = lane_in_warp() >> bits;
  for (i64 index = thread_in_grid() >> bits; index - lag < count; index += groups) {
    const bool active = index < count;
    const i64 room = active && list.rooms != nullptr ? list.rooms[index] : index;
    restart_group<kOneWord>(batch, room, active, people_out);
  }
}

Grid group_per_room(const Batch& batch, u32 threads) {
  return thread_per_item(batch.rooms << group_bits(batch), threads);
}

/// About as many blocks as run at once.
i64 one_wave(int processors) { return i64{processors} * 8; }

}  // namespace

void select(const Batch& batch, const rules::Selection& selection, cudaStream_t stream) {
  Grid grid = group_per_room(batch, kSelectThreads);
  if (selection.from == rules::Selection::From::scores) {
    grid.shared_bytes = kSelectThreads * StagedScores::kBytesPerThread;
  }
  launch(batch.words == 1 ? select_in_groups<true> : select_in_groups<false>, grid, stream, batch,
         selection);
}

void nearest(const Batch& batch, u64* out, cudaStream_t stream) {
  launch(batch.words == 1 ? nearest_in_groups<true> : nearest_in_groups<false>,
         group_per_room(batch, kThreads), stream, batch, out);
}

void step(const Batch& batch, const rules::StepCall& call, int processors, cudaStream_t stream) {
  Grid grid = group_per_room(batch, kThreads);
  const auto rounds =
      static_cast<u32>(std::clamp<i64>(grid.blocks / (2 * one_wave(processors)), 1, kMostRounds));
  grid.blocks = divide_up<i64>(grid.blocks, rounds);
  grid.shared_bytes = sizeof(Endings);
  const auto one_word = call.plain ? step_in_groups<true, true> : step_in_groups<true, false>;
  const auto several = call.plain ? step_in_groups<false, true> : step_in_groups<false, false>;
  launch(batch.words == 1 ? one_word : several, grid, stream, batch, call, rounds);
}

void restart(const Batch& batch, RoomList list, u64* people_out, int processors,
             cudaStream_t stream) {
  Grid grid = group_per_room(batch, kThreads);
  grid.blocks = std::min(grid.blocks, one_wave(processors));
  launch(batch.words == 1 ? restart_in_groups<true> : restart_in_groups<false>, grid, stream, batch,
         list, people_out);
}

}  // namespace vacate::gpu::small
