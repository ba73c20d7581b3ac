// Steps replayed from a CUDA graph have the same history as steps on the CPU.
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include "vacate/bdi.hpp"
#include "vacate/generate.hpp"
#include "vacate/study/benchmark.hpp"

namespace vacate {
namespace {

struct Size {
  int side;
  int rooms;
};

constexpr int kSteps = 25;

/// Captures `step(stream)` once, replays it `kSteps` times, and waits.
void replay(const std::function<void(Stream)>& step) {
  cudaStream_t stream = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t executable = nullptr;
  ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  step(stream);
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiate(&executable, graph), cudaSuccess);
  for (int i = 0; i < kSteps; ++i) ASSERT_EQ(cudaGraphLaunch(executable, stream), cudaSuccess);
  ASSERT_EQ(cudaStreamSynchronize(stream), cudaSuccess);
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
  cudaStreamDestroy(stream);
}

class Graph : public testing::TestWithParam<Size> {};

TEST_P(Graph, ReplayMatchesTheCpu) {
  const Device gpu = Device::parse("auto");
  if (!gpu.is_cuda()) GTEST_SKIP() << "there is no GPU";
  const auto [side, rooms] = GetParam();
  for (const BenchPath path : {BenchPath::packed, BenchPath::scores}) {
    RoomsConfig config{.plans = {generate_plan(PlanStyle::obstacles, side, side, 1)},
                       .rooms = rooms,
                       .density = 0.3,
                       .max_steps = 11};
    BenchLoop expected(config, path);
    config.device = gpu;
    BenchLoop replayed(config, path);

    replay([&](Stream stream) { replayed.step(stream); });
    for (int step = 0; step < kSteps; ++step) expected.step();
    EXPECT_TRUE(replayed.rooms().state() == expected.rooms().state());
    const Statistics statistics = replayed.rooms().statistics();
    EXPECT_EQ(statistics, expected.rooms().statistics());
    EXPECT_GE(statistics.episodes, 2 * rooms);
  }
}

TEST(CrowdGraph, ReplayMatchesTheCpu) {
  const Device gpu = Device::parse("auto");
  if (!gpu.is_cuda()) GTEST_SKIP() << "there is no GPU";
  const auto compare = [&](auto on_cpu, auto on_gpu) {
    RoomsConfig config = bdi_config(
        {.plans = {site_plan()}, .rooms = 1001, .people = 501, .neighbours = 8, .max_steps = 17},
        BdiModel());
    Rooms expected(config);
    config.device = gpu;
    Rooms replayed(config);
    on_gpu.decide(replayed);
    replay([&](Stream stream) { replayed.step(on_gpu.decide(replayed, stream), {}, stream); });
    for (int step = 0; step < kSteps; ++step) expected.step(on_cpu.decide(expected));
    EXPECT_TRUE(replayed.state() == expected.state());
  };
  compare(FloorField(), FloorField());
  compare(BdiCrowd(BdiModel()), BdiCrowd(BdiModel()));
}

// Large enough to fill a GPU: blocks step several rounds of rooms, and teams have many blocks.
INSTANTIATE_TEST_SUITE_P(, Graph,
                         testing::Values(Size{8, 2'000'003}, Size{21, 100'001}, Size{64, 9'001},
                                         Size{700, 37}, Size{5'001, 1}),
                         [](const auto& size) { return "side" + std::to_string(size.param.side); });

}  // namespace
}  // namespace vacate
