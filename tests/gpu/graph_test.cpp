// Steps replayed from a CUDA graph have the same history as steps on the CPU.
#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include "vacate/benchmark.hpp"
#include "vacate/generate.hpp"

namespace vacate {
namespace {

struct Size {
  int side;
  int rooms;
};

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

    cudaStream_t stream = nullptr;
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
    replayed.step(stream);
    ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
    ASSERT_EQ(cudaGraphInstantiate(&executable, graph), cudaSuccess);
    for (int step = 0; step < 25; ++step) {
      ASSERT_EQ(cudaGraphLaunch(executable, stream), cudaSuccess);
      expected.step();
    }
    EXPECT_TRUE(replayed.rooms().state(stream) == expected.rooms().state());
    const Statistics statistics = replayed.rooms().statistics(stream);
    EXPECT_EQ(statistics, expected.rooms().statistics());
    EXPECT_GE(statistics.episodes, 2 * rooms);
    cudaGraphExecDestroy(executable);
    cudaGraphDestroy(graph);
    cudaStreamDestroy(stream);
  }
}

// Large enough to fill a GPU: blocks step several rounds of rooms, and teams have many blocks.
INSTANTIATE_TEST_SUITE_P(, Graph,
                         testing::Values(Size{8, 2'000'003}, Size{21, 100'001}, Size{64, 9'001},
                                         Size{700, 37}, Size{5'001, 1}),
                         [](const auto& size) { return "side" + std::to_string(size.param.side); });

}  // namespace
}  // namespace vacate
