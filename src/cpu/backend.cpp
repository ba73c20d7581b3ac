// Splits a batch among threads, and picks the instruction set.
#include "cpu/backend.hpp"

#include <omp.h>

#include <numeric>
#include <vector>

#include "cpu/levels.hpp"
#include "rules/board.hpp"
#include "rules/tiling.hpp"

namespace vacate {

bool supported(Simd level) {
#ifdef VACATE_HAS_PORTABLE
  if (level == Simd::portable) return true;
#endif
#ifdef VACATE_HAS_AVX2
  if (level == Simd::avx2)
    return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2") &&
           __builtin_cpu_supports("fma");
#endif
#ifdef VACATE_HAS_AVX512
  if (level == Simd::avx512) {
    return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
           __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vbmi") &&
           __builtin_cpu_supports("avx512vbmi2") && __builtin_cpu_supports("avx512vpopcntdq");
  }
#endif
  return level == Simd::best;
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

class CpuBackend final : public rules::Backend {
 public:
  CpuBackend(const rules::Batch& sizes, int threads, Simd simd)
      : simd_(simd),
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
    if (room_per_lane_) {
      chunk_ = std::max<i64>(kMostChunkRooms / words / kMostLanes, 8) * kMostLanes;
      thread_bytes_ = (rules::kBoardPlanes + kStagedPlanes) * whole_packs(words * kMostLanes);
      return;
    }
    chunk_ = std::max<i64>(kMostChunkRooms / words, 1);
    step_bands_ = cut_into_bands(sizes, rules::Reach::step);
    nearest_bands_ = cut_into_bands(sizes, rules::Reach::one_move);
    i64 plane_words = together_ ? divide_up<i64>(words, threads_) : words;
    for (const Bands& bands : {step_bands_, nearest_bands_}) {
      plane_words =
          std::max(plane_words, std::min(words, words / bands.count + 3 * i64{bands.halo}));
    }
    thread_bytes_ = rules::kBoardPlanes * whole_packs(plane_words);
  }

  [[nodiscard]] rules::Needs needs() const override {
    return {.word_major_plans = room_per_lane_,
            .plane_multiple = room_per_lane_ ? 1U : kMostLanes,
            .tiles = step_bands_.count > 1,
            .workspace = threads_ * thread_bytes_};
  }

  void run(const rules::Batch& batch, std::byte* workspace, const rules::Work& work,
           Stream /*stream*/) override {
    if (threads_ == 1) return run_at(simd_, share(batch, work, workspace, 0, 1));
#pragma omp parallel num_threads(threads_)
    run_at(simd_, share(batch, work, workspace, omp_get_thread_num(), omp_get_num_threads()));
  }

  void add_up(const rules::Batch& batch, std::byte* /*workspace*/, Statistics* sum,
              Stream /*stream*/) override {
    *sum = std::accumulate(batch.finished, batch.finished + batch.rooms, Statistics{},
                           rules::AddStatistics{});
  }

 private:
  /// Bytes for so many words, with room to round up to Packs and to pad.
  static std::size_t whole_packs(i64 words) {
    return (divide_up<i64>(words, kMostLanes) + 5) * kMostLanes * sizeof(u64);
  }

  [[nodiscard]] Bands cut_into_bands(const rules::Batch& sizes, rules::Reach reach) const {
    const u32 halo = rules::band_halo(sizes, reach);
    const u32 count = divide_up(sizes.words, std::max(kBandWords, 12 * halo));
    const u32 team = together_ ? threads_ : 1;
    return {divide_up(count, team) * team, halo};
  }

  /// OpenMP may give fewer threads than were asked for; each then has more of the workspace.
  Share share(const rules::Batch& batch, const rules::Work& work, std::byte* workspace, int rank,
              int size) {
    Share share{.batch = &batch,
                .work = &work,
                .last = batch.rooms,
                .chunk = chunk_,
                .room_per_lane = room_per_lane_,
                .step_bands = step_bands_,
                .nearest_bands = nearest_bands_};
    constexpr std::size_t kLine = 128;

    share.workspace = workspace + rank * (threads_ * thread_bytes_ / size / kLine * kLine);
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

  Simd simd_;
  bool room_per_lane_;
  bool together_ = false;
  int threads_;
  i64 chunk_ = 0;
  Bands step_bands_;
  Bands nearest_bands_;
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

std::unique_ptr<rules::Backend> make_backend(const rules::Batch& sizes, int threads, Simd simd) {
  return std::make_unique<CpuBackend>(sizes, threads, simd);
}

}  // namespace cpu
}  // namespace vacate
