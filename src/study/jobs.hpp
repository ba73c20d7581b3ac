// Independent jobs, each with batches of its own, spread over the cores.
#pragma once

#include <cstddef>
#include <functional>

#include "vacate/base/progress.hpp"
#include "vacate/config.hpp"

namespace vacate::crowd {

/// Does job number `index` with rooms made from `config`, and tells its own progress.
using Job = std::function<void(std::size_t index, const RoomsConfig& config,
                               const OnProgress& on_progress)>;

/// With enough jobs each thread takes whole ones; else they take turns and share the threads, or
/// the GPU. `on_progress` is called on this thread alone. The first exception stops all jobs.
void run_jobs(std::size_t count, RoomsConfig config, const Job& job, const OnProgress& on_progress);

}  // namespace vacate::crowd
