#include "study/jobs.hpp"

#include <omp.h>

#include <atomic>
#include <exception>
#include <utility>

#include "base/cores.hpp"

namespace vacate::crowd {

void run_jobs(std::size_t count, RoomsConfig config, const Job& job,
              const OnProgress& on_progress) {
  struct Abandoned : std::exception {};
  const std::size_t cores = config.threads > 0 ? config.threads : default_threads();
  const bool side_by_side = !config.device.is_cuda() && cores > 1 && count >= 2 * cores;
  if (side_by_side) config.threads = 1;

  std::atomic<double> done = 0;
  std::atomic<bool> failed = false;
  std::exception_ptr failure;
  const auto attempt = [&](std::size_t index, bool reports) {
    if (failed) return;
    double before = 0;
    try {
      job(index, config, [&](double share) {
        const double total = done += share - std::exchange(before, share);
        if (failed) throw Abandoned();
        if (reports) on_progress(total / static_cast<double>(count));
      });
    } catch (...) {
      if (!failed.exchange(true)) failure = std::current_exception();
    }
  };
  if (side_by_side) {
#pragma omp parallel for num_threads(cores) schedule(dynamic)
    for (std::size_t index = 0; index < count; ++index) attempt(index, omp_get_thread_num() == 0);
  } else {
    // Inside a region, even of one thread, the rooms would start new threads at every step.
    for (std::size_t index = 0; index < count; ++index) attempt(index, true);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace vacate::crowd
