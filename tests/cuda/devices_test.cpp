// Which GPU is chosen, what runs on it, and that no other is touched.
#include <gmock/gmock.h>

#include "toolkit.cuh"
#include "vacate/error.hpp"
#include "vacate/study/benchmark.hpp"
#include "vacate/train/options.hpp"

namespace vacate {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

/// This program says that it has machine code for sm_80, sm_90 and sm_120, and PTX for the last.
class Devices : public testing::Test {
 protected:
  void TearDown() override { machine = {}; }

  host_cuda::Machine& machine = host_cuda::machine();
};

TEST_F(Devices, MachineCodeServesItsOwnGeneration) {
  for (const int capability : {80, 86, 89, 90, 120, 121}) {
    machine.capabilities[0] = capability;
    EXPECT_EQ(Device::parse("auto").name(), "cuda:0") << capability;
  }
}

TEST_F(Devices, OneWithoutCodeIsPassedOverOrRefusedWithTheRemedy) {
  machine.capabilities = {100, 90};
  EXPECT_EQ(Device::parse("auto").name(), "cuda:1");
  const auto remedy = ThrowsMessage<InputError>(HasSubstr("CUDAARCHS=100"));
  EXPECT_THAT([] { Device::parse("cuda"); }, remedy);
  EXPECT_THAT([] { Rooms({.plans = {paper_plan()}, .people = 1, .device = {Device::Kind::cuda}}); },
              remedy);

  machine.capabilities = {100, 75};
  testing::internal::CaptureStderr();
  EXPECT_EQ(Device::parse("auto").name(), "cpu");
  EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr("CUDAARCHS=100"));
}

TEST_F(Devices, PtxNeedsADriverAsNewAsTheCompiler) {
  machine.capabilities[0] = 130;
  EXPECT_THROW(Device::parse("cuda"), InputError);
  machine.driver = CUDART_VERSION;
  EXPECT_EQ(Device::parse("cuda").name(), "cuda:0");
}

TEST_F(Devices, Bfloat16IsTheDefaultOnlyWhereTheHardwareHasIt) {
  machine.capabilities = {75, 80};
  const Device turing{Device::Kind::cuda, 0};
  EXPECT_EQ(with_defaults({}, turing).precision, "fp32");
  EXPECT_EQ(with_defaults({}, {Device::Kind::cuda, 1}).precision, "bf16");
  EXPECT_THAT([&] { with_defaults({.precision = "bf16"}, turing); },
              ThrowsMessage<InputError>(HasSubstr("--precision fp32")));
}

TEST_F(Devices, WorkOnTheSecondOpensNoContextOnTheFirst) {
  host_cuda::calls() = {};
  EXPECT_TRUE(Device::parse("auto").is_cuda());
  {
    const Device second = Device::parse("cuda:1");
    BenchLoop loop({.plans = {paper_plan()}, .people = 3, .device = second}, BenchPath::scores);
    loop.step();
    second.follow_other_streams(nullptr);
    EXPECT_EQ(loop.rooms().state().step[0], 1);
  }
  EXPECT_THAT(host_cuda::calls().contexts, testing::ElementsAre(1));
}

}  // namespace
}  // namespace vacate
