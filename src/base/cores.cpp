#include "base/cores.hpp"

#include <omp.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <fstream>
#include <ranges>

#include "base/words.hpp"

namespace vacate {
namespace {

/// Version 2 of control groups has both numbers in one file. No limit reads `max`, or -1.
std::optional<double> quota_in(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? std::optional(quota / period) : std::nullopt;
}

}  // namespace

std::optional<double> cpu_quota(const std::filesystem::path& root) {
  std::optional<double> tightest;
  std::ifstream memberships(root / "proc/self/cgroup");
  for (std::string line; std::getline(memberships, line);) {
    std::string_view path = line;
    cut(path, ':');
    const std::string_view controllers = cut(path, ':');
    if (!controllers.empty() && !std::format(",{},", controllers).contains(",cpu,")) continue;
    // A container sees its own group at the top, whatever the path says.
    std::filesystem::path group = root / "sys/fs/cgroup" / controllers;
    for (const auto name : std::views::split(path, '/')) {
      group /= std::string_view(name);
      if (const auto quota = quota_in(group))
        tightest = std::min(*quota, tightest.value_or(*quota));
    }
  }
  return tightest;
}

int default_threads(Sharers sharers) {
  int threads = omp_get_num_procs() / std::max(sharers.of_cores, 1);
  // Rounded down: threads spin while they wait, and one that is throttled holds up the rest.
  static const std::optional<double> kQuota = cpu_quota();
  if (kQuota) threads = std::min(threads, static_cast<int>(*kQuota / sharers.of_quota));
  // Not OpenMP's own reading of it, which LibTorch overwrites.
  if (const char* levels = std::getenv("OMP_NUM_THREADS")) {
    std::string_view rest = levels;
    const int asked = number_in<int>(cut(rest, ',')).value_or(0);
    if (asked > 0) threads = std::min(threads, asked);
  }
  return std::max(threads, 1);
}

}  // namespace vacate
