// Reading, generating and searching square plans; an item is a cell.
#include <benchmark/benchmark.h>

#include "vacate/generate.hpp"
#include "vacate/plan_file.hpp"

namespace vacate {
namespace {

Plan square(const benchmark::State& state, PlanStyle style) {
  const int side = static_cast<int>(state.range(0));
  return generate_plan(style, side, side, 0);
}

void count_cells(benchmark::State& state) {
  state.SetItemsProcessed(state.iterations() * state.range(0) * state.range(0));
}

void plan_generate(benchmark::State& state, PlanStyle style) {
  for ([[maybe_unused]] auto run : state) benchmark::DoNotOptimize(square(state, style));
  count_cells(state);
}

void plan_read(benchmark::State& state, std::string_view separator) {
  const std::string text = plan_text(square(state, PlanStyle::obstacles), separator);
  for ([[maybe_unused]] auto run : state) benchmark::DoNotOptimize(decode_plan(text));
  count_cells(state);
}

void plan_distances(benchmark::State& state, PlanStyle style, int neighbours) {
  for ([[maybe_unused]] auto run : state) {
    // A plan keeps its distances, so each run needs a new one.
    state.PauseTiming();
    const Plan plan = square(state, style);
    state.ResumeTiming();
    benchmark::DoNotOptimize(plan.distances(neighbours).data());
  }
  count_cells(state);
}

void sides(benchmark::internal::Benchmark* family) {
  family->Arg(64)->Arg(4096)->Unit(benchmark::kMillisecond);
}

BENCHMARK_CAPTURE(plan_generate, hall, PlanStyle::hall)->Apply(sides);
BENCHMARK_CAPTURE(plan_generate, obstacles, PlanStyle::obstacles)->Apply(sides);
BENCHMARK_CAPTURE(plan_generate, offices, PlanStyle::offices)->Apply(sides);
BENCHMARK_CAPTURE(plan_read, text, "")->Apply(sides);
BENCHMARK_CAPTURE(plan_read, csv, ",")->Apply(sides);
BENCHMARK_CAPTURE(plan_distances, hall_4, PlanStyle::hall, 4)->Apply(sides);
BENCHMARK_CAPTURE(plan_distances, hall_8, PlanStyle::hall, 8)->Apply(sides);
BENCHMARK_CAPTURE(plan_distances, obstacles_4, PlanStyle::obstacles, 4)->Apply(sides);
BENCHMARK_CAPTURE(plan_distances, obstacles_8, PlanStyle::obstacles, 8)->Apply(sides);

}  // namespace
}  // namespace vacate
