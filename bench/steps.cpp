// Step rates on the CPU, each beside the plain per-cell version on one thread in the same run.
// `x_per_cell` is their ratio.
#include <benchmark/benchmark.h>

#include <chrono>
#include <format>
#include <map>

#include "oracle/oracle.hpp"
#include "vacate/room_options.hpp"
#include "vacate/study/benchmark.hpp"

namespace vacate {
namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

/// Room-steps per second of the oracle, with the inputs and outputs of `BenchLoop`.
double per_cell_rate(const RoomsConfig& config, BenchPath path) {
  oracle::Oracle rooms(config);
  const auto size = static_cast<std::size_t>(rooms.size());
  const bool packed = path == BenchPath::packed;
  const std::size_t cells = packed ? 0 : size * rooms.cells();
  std::vector<std::uint64_t> mask(packed ? size * rooms.words() : 0);
  std::vector<std::uint64_t> people(mask.size());
  const std::vector<float> scores = packed ? std::vector<float>{} : bench_scores(config);
  std::vector<float> observation(cells * rooms.planes());
  std::vector<float> cell_rewards(cells);
  std::vector<float> reward(size);
  std::vector<std::uint8_t> terminated(size);
  std::vector<std::uint8_t> truncated(size);
  const StepOutputs outputs{.observation = {std::as_writable_bytes(std::span(observation))},
                            .people = people,
                            .reward = reward,
                            .terminated = terminated,
                            .truncated = truncated,
                            .cell_rewards = cell_rewards};
  const auto rate_over = [&](double seconds) {
    const auto start = Clock::now();
    double steps = 0;
    while (seconds_since(start) < seconds) {
      if (packed) rooms.nearest(mask);
      rooms.step(packed ? Action{PackedMask{mask}} : Action{Scores{scores}}, outputs);
      steps += static_cast<double>(size);
    }
    return steps / seconds_since(start);
  };
  rate_over(0.1);
  return rate_over(0.4);
}

void measure(benchmark::State& state, const RoomOptions& options, std::int64_t rooms,
             BenchPath path) {
  RoomsConfig config = make_config(options);
  config.rooms = rooms;
  if (!supported(config.simd)) return state.SkipWithError("this processor lacks that level");
  static std::map<std::tuple<std::string, std::int64_t, BenchPath>, double> baselines;
  double& baseline = baselines[{options.room, rooms, path}];
  if (baseline == 0) baseline = per_cell_rate(config, path);

  BenchLoop loop(config, path);
  loop.step();
  const auto start = Clock::now();
  while (state.KeepRunning()) loop.step();
  const double rate = static_cast<double>(state.iterations() * rooms) / seconds_since(start);
  state.counters["room_steps_per_s"] = rate;
  state.counters["cell_steps_per_s"] = rate * static_cast<double>(loop.rooms().cells());
  state.counters["x_per_cell"] = rate / baseline;
}

void add(std::string_view group, RoomOptions options, std::int64_t rooms, std::string_view simd,
         int threads) {
  options.device = "cpu";
  options.simd = simd;
  options.threads = threads;
  for (const BenchPath path : {BenchPath::packed, BenchPath::scores}) {
    const std::string name = std::format("{}/{}/{}/rooms:{}/{}/threads:{}", group,
                                         path == BenchPath::packed ? "packed" : "scores",
                                         options.room, rooms, simd, threads);
    benchmark::RegisterBenchmark(name.c_str(), measure, options, rooms, path)
        ->UseRealTime()
        ->Unit(benchmark::kMicrosecond);
  }
}

RoomOptions square(int side) {
  return {.room = std::format("obstacles:{0}x{0}", side), .density = 0.3};
}

[[maybe_unused]] const bool kRegistered = [] {
  for (const char* simd : {"avx512", "avx2", "portable"}) add("levels", {}, 4096, simd, 1);
  for (const int threads : {1, 2}) {
    add("threads", {}, 16384, "best", threads);
    add("threads", square(4096), 1, "best", threads);
  }
  for (const int side : {9, 12, 16, 19, 23, 32, 47, 63, 64, 101, 256, 517, 1024, 2049, 4096}) {
    add("sizes", square(side), std::max((1 << 18) / side / side, 1), "best", 1);
  }
  return true;
}();

}  // namespace
}  // namespace vacate
