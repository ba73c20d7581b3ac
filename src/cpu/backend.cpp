// Splits a batch among threads, and picks the instruction set.
#include "cpu/backend.hpp"

#include <omp.h>

#include <numeric>
#include <vector>

#include "cpu/share.hpp"
#include "rules/board.hpp"

namespace vacate {

bool supported(Simd level) {
#if defined(__x86_64__)
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2");
  if (level == Simd::avx2) return avx2;
  if (level == Simd::avx512) {
    return avx2 && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi") &&
           __builtin_cpu_supports("avx512vpopcntdq");
  }
#endif
  return level == Simd::best || level == Simd::portable;
}

Simd best_simd() {
  if (supported(Simd::avx512)) return Simd::avx512;
  return supported(Simd::avx2) ? Simd::avx2 : Simd::portable;
}

namespace cpu {
namespace {

using rules::divide_up;
using rules::i64;
using rules::u32;
using rules::u64;

/// Less work than this, in words, costs more to hand to another thread than to do.
constexpr i64 kLeastWordsPerThread = 512;
/// A band of this many words keeps a step's planes within the first-level cache.
constexpr u32 kBandWords = 1024;

auto runner([[maybe_unused]] Simd simd) {
#if defined(__x86_64__)
  if (simd == Simd::avx512) return avx512::run;
  if (simd == Simd::avx2) return avx2::run;
#endif
  return portable::run;
}

class CpuBackend final : public rules::Backend {
 public:
  CpuBackend(const rules::Batch& sizes, int threads, Simd simd)
      : run_(runner(simd)),
        // A lane shifts by less than a word, and a few rooms would leave most lanes idle.
        room_per_lane_(sizes.words == 1 || (sizes.cols <= 62 && sizes.words <= 64 &&
                                            (sizes.rooms >= 8 || sizes.words <= 2))),
        threads_(static_cast<int>(
            std::clamp<i64>(sizes.rooms * sizes.words / kLeastWordsPerThread, 1, threads))) {
    // Threads share each room only where whole rooms would divide unevenly.
    together_ = sizes.words >= 4 * kBandWords && sizes.rooms < i64{8} * threads_ &&
                sizes.rooms % threads_ != 0;
    if (!together_) threads_ = static_cast<int>(std::min<i64>(threads_, sizes.rooms));
    sums_.resize(threads_);

    const i64 words = sizes.words;
    i64 plane_words = words * kMostLanes;
    if (room_per_lane_) {
      chunk_ = std::max<i64>(kMostChunkRooms / words / kMostLanes, 8) * kMostLanes;
    } else {
      chunk_ = std::max<i64>(kMostChunkRooms / words, 1);
      step_tiles_ = cut_into_bands(sizes, rules::Reach::step);
      nearest_tiles_ = cut_into_bands(sizes, rules::Reach::one_move);
      const i64 band = std::max(step_tiles_.pitch, nearest_tiles_.pitch);
      plane_words = std::max(band, together_ ? divide_up<i64>(words, threads_) : words);
      exchange_bytes_ = whole_packs(band + 2 * i64{step_tiles_.guard});
    }
    thread_bytes_ = rules::kBoardPlanes * whole_packs(plane_words);
  }

  [[nodiscard]] rules::Needs needs() const override {
    return {.word_major_plans = room_per_lane_,
            .tiles = step_tiles_.count > 1,
            .workspace = threads_ * (exchange_bytes_ + thread_bytes_)};
  }

  void run(const rules::Batch& batch, std::byte* workspace, rules::Script script,
           Stream /*stream*/) override {
    if (threads_ == 1) return run_(share(batch, workspace, 0, 1), script);
#pragma omp parallel num_threads(threads_)
    run_(share(batch, workspace, omp_get_thread_num(), omp_get_num_threads()), script);
  }

  Statistics statistics(const rules::Batch& batch, std::byte* /*workspace*/,
                        Stream /*stream*/) override {
    return std::accumulate(batch.finished, batch.finished + batch.rooms, Statistics{},
                           rules::AddStatistics{});
  }

 private:
  /// Bytes for so many words, with room to round up to Packs and to pad.
  static std::size_t whole_packs(i64 words) {
    return (divide_up<i64>(words, kMostLanes) + 3) * kMostLanes * sizeof(u64);
  }

  [[nodiscard]] rules::Tiling cut_into_bands(const rules::Batch& sizes, rules::Reach reach) const {
    const u32 halo = rules::band_halo(sizes, reach);
    const u32 inner = std::max(kBandWords, 12 * halo);
    if (!together_) return rules::bands(sizes, reach, inner + 2 * halo);
    const auto team = static_cast<u32>(threads_);
    const u32 count = divide_up(divide_up(sizes.words, inner), team) * team;
    return rules::bands(sizes, reach, divide_up(sizes.words, count) + 2 * halo);
  }

  /// OpenMP may give fewer threads than were asked for; each then has more of the workspace.
  Share share(const rules::Batch& batch, std::byte* workspace, int rank, int size) {
    Share share{.batch = &batch,
                .last = batch.rooms,
                .chunk = chunk_,
                .room_per_lane = room_per_lane_,
                .step_tiles = &step_tiles_,
                .nearest_tiles = &nearest_tiles_};
    constexpr std::size_t kLine = 128;
    share.exchange = reinterpret_cast<u64*>(workspace + rank * exchange_bytes_);
    share.workspace = workspace + threads_ * exchange_bytes_ +
                      rank * (threads_ * thread_bytes_ / size / kLine * kLine);
    if (together_) {
      share.team = {rank, size, sums_.data()};
    } else {
      const i64 unit = room_per_lane_ ? kMostLanes : 1;
      const i64 units = divide_up(batch.rooms, unit);
      share.first = units * rank / size * unit;
      share.last = std::min(units * (rank + 1) / size * unit, batch.rooms);
    }
    return share;
  }

  void (*run_)(const Share&, rules::Script);
  bool room_per_lane_;
  bool together_ = false;
  int threads_;
  i64 chunk_ = 0;
  rules::Tiling step_tiles_;
  rules::Tiling nearest_tiles_;
  std::size_t exchange_bytes_ = 0;
  std::size_t thread_bytes_ = 0;
  std::vector<u32> sums_;
};

}  // namespace

void team_barrier() {
#pragma omp barrier
}

u32 team_sum(const Team& team, u32 value) {
  team.sums[team.rank] = value;
  team_barrier();
  const u32 sum = std::accumulate(team.sums, team.sums + team.size, u32{0});
  team_barrier();
  return sum;
}

int available_threads() { return omp_get_num_procs(); }

std::unique_ptr<rules::Backend> make_backend(const rules::Batch& sizes, int threads, Simd simd) {
  return std::make_unique<CpuBackend>(sizes, threads, simd);
}

}  // namespace cpu
}  // namespace vacate
