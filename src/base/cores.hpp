// How many threads a process should run.
#pragma once

#include <filesystem>
#include <optional>

namespace vacate {

/// The processes, this one included, that divide its cores and its container's quota.
struct Sharers {
  int of_cores = 1;
  int of_quota = 1;
};

/// The least of `OMP_NUM_THREADS`, its share of the affinity mask and its share of the quota.
int default_threads(Sharers sharers = {});

/// The tightest limit, in cores, of this process's control group and those above it.
std::optional<double> cpu_quota(const std::filesystem::path& root = "/");

}  // namespace vacate
