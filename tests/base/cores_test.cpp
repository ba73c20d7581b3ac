#include "base/cores.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace vacate {
namespace {

/// The quota on a machine that has just these files.
std::optional<double> quota_with(std::initializer_list<std::pair<const char*, const char*>> files) {
  const auto root =
      std::filesystem::path(testing::TempDir()) / ("cores" + std::to_string(getpid()));
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((root / name).parent_path());
    std::ofstream(root / name) << text << '\n';
  }
  const std::optional<double> quota = cpu_quota(root);
  std::filesystem::remove_all(root);
  return quota;
}

TEST(CpuQuota, IsTheTightestOfTheGroupAndThoseAboveIt) {
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/job/step/task"},
                        {"sys/fs/cgroup/job/cpu.max", "800000 100000"},
                        {"sys/fs/cgroup/job/step/cpu.max", "250000 100000"},
                        {"sys/fs/cgroup/job/step/task/cpu.max", "max 100000"},
                        {"sys/fs/cgroup/other/cpu.max", "100000 100000"}}),
            2.5);
}

TEST(CpuQuota, IsFoundAtTheTopInAContainer) {
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "0::/"}, {"sys/fs/cgroup/cpu.max", "50000 100000"}}),
            0.5);
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "5:cpuset:/docker/1\n4:cpu,cpuacct:/docker/1"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "300000"},
                        {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000"}}),
            3);
}

TEST(CpuQuota, IsEmptyWithoutALimit) {
  EXPECT_EQ(quota_with({}), std::nullopt);
  EXPECT_EQ(quota_with({{"proc/self/cgroup", "4:cpu:/"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1"},
                        {"sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000"}}),
            std::nullopt);
}

}  // namespace
}  // namespace vacate
