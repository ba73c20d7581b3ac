// Selection and placement in larger rooms. A team of blocks streams through a room's planes, and
// only its counts cross from block to block. With many rooms a team is one block; with one huge
// room it is the whole GPU.
#include <algorithm>

#include "room_list.cuh"
#include "warp_cells.cuh"

namespace vacate::gpu::teams {
namespace {

constexpr u32 kMostThreads = 128;
/// Per multiprocessor. Left to aim for more, the compiler spills registers.
constexpr u32 kLeastBlocks = 6;
/// A block joins a team only if its threads get this many words each.
constexpr u32 kLeastSlots = 4;

/// The start of shared memory. Sums alternate between two places, so each needs one barrier.
struct alignas(16) Sums {
  std::array<std::array<u32, kMostThreads / kWarp>, 2> of_warp;
  std::array<u32, 2> of_team;
};

/// Scratch memory starts with two counters for each team; its blocks' planes follow.
constexpr std::size_t counter_words(const Teams& teams) {
  return divide_up<std::size_t>(2 * std::size_t{teams.count}, kWarp) * kWarp;
}
constexpr std::size_t block_words(const Teams& teams) {
  return std::size_t{rules::kBoardPlanes} * teams.slots * teams.threads;
}
constexpr bool planes_fit_in_shared(const Teams& teams) { return teams.slots == 1; }
/// Where staged scores start.
constexpr std::size_t board_shared_bytes(const Teams& teams) {
  return sizeof(Sums) + (planes_fit_in_shared(teams) ? block_words(teams) * sizeof(u64) : 0);
}

/// Adds up numbers over a team, again and again.
class TeamSum {
 public:
  VACATE_RULE explicit TeamSum(const Teams& teams) : teams_(teams) {}

  VACATE_RULE u32 operator()(u32 value) {
    auto& sums = *reinterpret_cast<Sums*>(shared_memory());
    turn_ ^= 1U;
    value = warp_sum(value);
    if (lane_in_warp() == 0) sums.of_warp[turn_][threadIdx.x / kWarp] = value;
    __syncthreads();
    u32 sum = 0;
    for (u32 warp = 0; warp < blockDim.x / kWarp; ++warp) sum += sums.of_warp[turn_][warp];
    if (teams_.blocks == 1) return sum;
    if (threadIdx.x == 0) sums.of_team[turn_] = meet(sum);
    __syncthreads();
    return sums.of_team[turn_];
  }

 private:
  /// Each block adds its sum, and one arrival in the upper half, to a counter that only grows.
  VACATE_RULE u32 meet(u32 sum) {
    auto* counter = reinterpret_cast<unsigned long long*>(teams_.scratch) +
                    (blockIdx.x / teams_.blocks * 2 + turn_);
    const u64 arrival = u64{1} << 32U | sum;
    u64 added = atomicAdd(counter, arrival) + arrival - before_last_;
    while (added >> 32U != teams_.blocks) {
      __nanosleep(64);
      added = *static_cast<volatile unsigned long long*>(counter) - before_last_;
    }
    const u64 now = before_last_ + added;
    before_last_ = last_;
    last_ = now;
    return static_cast<u32>(added);
  }

  const Teams& teams_;
  u32 turn_ = 0;
  u64 last_ = 0;         ///< the other counter, as the last sum left it
  u64 before_last_ = 0;  ///< this turn's counter, likewise
};

class TeamBoard : public rules::OneRoom {
 public:
  using Word = u64;
  using Int = u32;
  struct Plane {
    u64* words;
    VACATE_RULE u64& operator[](int slot) const { return words[slot * blockDim.x]; }
  };
  static constexpr bool kStreams = true;

  VACATE_RULE TeamBoard(const Batch& batch, const Teams& teams, TeamSum& sum, i64 index)
      : OneRoom{index}, batch_(batch), teams_(teams), sum_(sum) {}

  [[nodiscard]] VACATE_RULE Plane plane(int k) const {
    u64* planes = planes_fit_in_shared(teams_)
                      ? reinterpret_cast<u64*>(shared_memory() + sizeof(Sums))
                      : teams_.scratch + counter_words(teams_) + blockIdx.x * block_words(teams_);
    return {planes + (k * teams_.slots * blockDim.x + threadIdx.x)};
  }
  template <class Visit>
  VACATE_RULE void each(Visit visit) const {
    for (int i = 0; i < static_cast<int>(teams_.slots); ++i) visit(i);
  }
  [[nodiscard]] VACATE_RULE u32 block(int i) const {
    return first_ + i * teams_.blocks * blockDim.x;
  }
  [[nodiscard]] VACATE_RULE u64 own(int i) const { return rules::cells_of_word(batch_, block(i)); }
  VACATE_RULE u64 load(const u64* planes, int i) const {
    return block(i) < batch_.words ? planes[room * batch_.words + block(i)] : 0;
  }
  VACATE_RULE void store(u64* planes, int i, u64 word) const {
    if (block(i) < batch_.words) planes[room * batch_.words + block(i)] = word;
  }
  [[nodiscard]] VACATE_RULE u64 plan(u32 plane, int i) const {
    if (block(i) >= batch_.words) return 0;
    return batch_.plans.words[plan_offset(batch_) + plane * batch_.plans.plane_stride + block(i)];
  }
  [[nodiscard]] VACATE_RULE u32 quota(u32 group) const {
    return rules::quota_of(batch_, room, group);
  }
  VACATE_RULE u32 sum(u32 count) { return sum_(count); }
  static VACATE_RULE bool any(bool flag) { return flag; }

 private:
  const Batch& batch_;
  const Teams& teams_;
  TeamSum& sum_;
  u32 first_ = blockIdx.x % teams_.blocks * blockDim.x + threadIdx.x;
};

/// Scores as keys for `rules::choose_highest`. A round reads only the words that are still tied.
struct ScoreKeys {
  static constexpr u32 kRounds = 4;
  static constexpr int kBits = 8;
  const TeamBoard* board;
  const Batch* batch;
  const void* scores;
  StagedScores staged;  ///< this warp's

  template <class Wanted>
  VACATE_RULE void load(u32 round, Wanted wanted) {
    board->each([&](int i) {
      const bool tied = wanted(i) != 0;
      const u32 wanting = __ballot_sync(kAllLanes, tied);
      if (wanting == 0) return;
      __syncwarp();
      staged.stage(*batch, scores, kWarp, lane_in_warp(), kWarp, [&](u32 lane) {
        const u32 block = board->block(i) - lane_in_warp() + lane;
        return cells_of(*batch, board->room, block, (wanting >> lane & 1U) != 0);
      });
      __syncwarp();
      if (!tied) return;
      const std::array<u64, kBits> planes = staged.planes(lane_in_warp(), round);
      VACATE_UNROLL
      for (int b = 0; b < kBits; ++b) board->plane(rules::kFirstKeyPlane + b)[i] = planes[b];
    });
  }
  [[nodiscard]] VACATE_RULE u64 bit(int b, int i) const {
    return board->plane(rules::kFirstKeyPlane + b)[i];
  }
};

__global__ __launch_bounds__(kMostThreads, kLeastBlocks) void select_in_teams(
    const __grid_constant__ Batch batch, const __grid_constant__ Teams teams,
    const __grid_constant__ rules::Selection selection) {
  std::byte* rows = shared_memory() + board_shared_bytes(teams) +
                    (threadIdx.x - lane_in_warp()) * StagedScores::kRowBytes;
  TeamSum sum(teams);
  for (u32 room = blockIdx.x / teams.blocks; room < static_cast<u32>(batch.rooms);
       room += teams.count) {
    TeamBoard board(batch, teams, sum, room);
    ScoreKeys keys{&board, &batch, selection.action, StagedScores(rows)};
    rules::select_cells(board, batch, selection, keys);
  }
}

__global__ void open_episodes(const __grid_constant__ Batch batch, const u8* which, RoomList list) {
  const i64 room = thread_in_grid();
  if (room < batch.rooms && (which == nullptr || which[room] != 0))
    open_and_list(batch, room, list);
}

__global__ __launch_bounds__(kMostThreads,
                             kLeastBlocks) void place_in_teams(const __grid_constant__ Batch batch,
                                                               const __grid_constant__ Teams teams,
                                                               RoomList list, u64* people_out) {
  TeamSum sum(teams);
  for (u32 index = blockIdx.x / teams.blocks; index < *list.count; index += teams.count) {
    TeamBoard board(batch, teams, sum, list.rooms[index]);
    rules::place(board, batch, people_out);
  }
}

std::size_t select_shared_bytes(const Teams& teams) {
  return board_shared_bytes(teams) + teams.threads * StagedScores::kRowBytes;
}

template <class Kernel, class... Arguments>
void launch_teams(Kernel kernel, const Batch& batch, const Teams& teams, std::size_t shared_bytes,
                  cudaStream_t stream, const Arguments&... arguments) {
  const bool cooperative = teams.blocks > 1;
  if (cooperative) {
    check(cudaMemsetAsync(teams.scratch, 0, counter_words(teams) * sizeof(u64), stream),
          "clearing the teams' counters");
  }
  launch(kernel, {i64{teams.count} * teams.blocks, teams.threads, shared_bytes, cooperative},
         stream, batch, teams, arguments...);
}

}  // namespace

Teams form(const Batch& sizes, int processors) {
  Teams teams{.threads = std::min(divide_up(sizes.words, kWarp) * kWarp, kMostThreads)};
  teams.slots = divide_up(sizes.words, teams.threads);
  const auto resident = [&](auto kernel) {
    int blocks = 0;
    check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
              &blocks, kernel, static_cast<int>(teams.threads), select_shared_bytes(teams)),
          "sizing a grid");
    return i64{blocks} * processors;
  };
  const i64 blocks = std::min(resident(select_in_teams), resident(place_in_teams));
  teams.blocks = static_cast<u32>(
      std::clamp<i64>(blocks / sizes.rooms, 1, divide_up(teams.slots, kLeastSlots)));
  teams.count = static_cast<u32>(std::min(sizes.rooms, blocks / teams.blocks));
  teams.slots = divide_up(teams.slots, teams.blocks);
  return teams;
}

std::size_t scratch_bytes(const Teams& teams) {
  const std::size_t planes = planes_fit_in_shared(teams) ? 0 : block_words(teams);
  return (counter_words(teams) + planes * teams.count * teams.blocks) * sizeof(u64);
}

void select(const Batch& batch, const Teams& teams, const rules::Selection& selection,
            cudaStream_t stream) {
  launch_teams(select_in_teams, batch, teams, select_shared_bytes(teams), stream, selection);
}

void open(const Batch& batch, const u8* which, RoomList list, cudaStream_t stream) {
  check(cudaMemsetAsync(list.count, 0, sizeof(u32), stream), "emptying the list of rooms");
  launch(open_episodes, thread_per_item(batch.rooms), stream, batch, which, list);
}

void place(const Batch& batch, const Teams& teams, RoomList list, u64* people_out,
           cudaStream_t stream) {
  launch_teams(place_in_teams, batch, teams, board_shared_bytes(teams), stream, list, people_out);
}

}  // namespace vacate::gpu::teams
