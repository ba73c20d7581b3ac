// The scaling study's table, as a program reads it.
#include "study/scaling_point.hpp"

#include <gmock/gmock.h>

#include <array>

namespace vacate::scaling {
namespace {

TEST(ScalingCsv, WritesRoundCountsInFull) {
  const std::array points{Point{.sweep = Sweep::batch, .side = 8, .density = 0.3, .rooms = 1e5}};
  EXPECT_THAT(to_csv(points), testing::HasSubstr("\nbatch,8,0.3,100000,,"));
}

}  // namespace
}  // namespace vacate::scaling
