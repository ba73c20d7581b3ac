// The launcher must catch the faults that it is there for.
#include <gtest/gtest.h>

#include <array>
#include <numeric>

#include "launch.cuh"

namespace vacate::gpu {
namespace {

void launch_one_block(void (*kernel)(unsigned*), unsigned* out) {
  launch(kernel, {.blocks = 1, .threads = 64, .shared_bytes = 64 * sizeof(unsigned)}, nullptr, out);
}

unsigned* shared_numbers() { return reinterpret_cast<unsigned*>(shared_memory()); }

template <bool kBarrier>
void reverse(unsigned* out) {
  shared_numbers()[threadIdx.x] = threadIdx.x;
  if (kBarrier) __syncthreads();
  out[threadIdx.x] = shared_numbers()[63 - threadIdx.x];
}

TEST(Launcher, AMissingBarrierChangesTheResult) {
  std::vector<unsigned> expected(64);
  std::iota(expected.rbegin(), expected.rend(), 0U);
  std::vector<unsigned> out(64);
  launch_one_block(reverse<true>, out.data());
  EXPECT_EQ(out, expected);
  launch_one_block(reverse<false>, out.data());
  EXPECT_NE(out, expected);
}

TEST(Launcher, AShuffleThatPartOfAWarpMissesIsAnError) {
  std::vector<unsigned> out(64);
  const auto kernel = [](unsigned* to) {
    if (threadIdx.x != 5) to[threadIdx.x] = __shfl_sync(kAllLanes, threadIdx.x, 0);
  };
  EXPECT_THROW(launch_one_block(kernel, out.data()), DeviceError);
}

TEST(LauncherDeathTest, OverflowsOfGlobalSharedAndLocalMemoryAreCaught) {
  std::vector<unsigned> out(64, 4);
  const auto global = [](unsigned* to) { to[threadIdx.x + 1] = 1; };
  EXPECT_DEATH(launch_one_block(global, out.data()), "heap-buffer-overflow");
  const auto shared = [](unsigned* /*to*/) { shared_numbers()[threadIdx.x + 1] = 1; };
  EXPECT_DEATH(launch_one_block(shared, out.data()), "heap-buffer-overflow");
  const auto local = [](unsigned* index) {
    std::array<unsigned, 4> numbers{};
    volatile unsigned* volatile first = numbers.data();
    __syncthreads();
    first[*index] = 1;
  };
  EXPECT_DEATH(launch_one_block(local, out.data()), "stack-buffer-overflow");
}

TEST(LauncherDeathTest, AMisalignedAccessIsCaught) {
  std::vector<unsigned> out(64);
  const auto kernel = [](unsigned* to) { *reinterpret_cast<std::uint64_t*>(to + 1) = 1; };
  EXPECT_DEATH(launch_one_block(kernel, out.data()), "misaligned");
}

}  // namespace
}  // namespace vacate::gpu
