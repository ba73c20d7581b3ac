// Times the phases of updates: on a CPU all of them, and on a GPU the latest, by events that a CUDA
// graph records again at each replay.
#pragma once

#include <array>
#include <chrono>
#include <numeric>
#include <utility>
#include <vector>

#include "vacate/device.hpp"
#include "vacate/trainer.hpp"

#ifdef VACATE_TORCH_CUDA
#include <c10/cuda/CUDAEvent.h>
#endif

namespace vacate::learn {

class PhaseClock {
 public:
  using Shares = std::array<double, kPhases.size()>;

  explicit PhaseClock([[maybe_unused]] Device device) {
#ifdef VACATE_TORCH_CUDA
    while (device.is_cuda() && events_.size() <= kPhases.size()) {
      events_.emplace_back(cudaEventExternal);
    }
#endif
  }

  /// Events keep a graph's kernels apart, so an update that is not `timed` records none.
  void start(bool timed) {
    timed_ = timed;
    phase_ = 0;
    mark();
  }

  /// Ends the next of `kPhases`.
  void lap() {
    const Clock::time_point began = marked_;
    ++phase_;
    mark();
    times_.at(phase_ - 1) += std::chrono::duration<double>(marked_ - began).count();
  }

  /// Since the previous call. The updates must have finished.
  Shares take_shares() {
    Shares shares = std::exchange(times_, {});
#ifdef VACATE_TORCH_CUDA
    for (std::size_t i = 1; i < events_.size(); ++i) {
      shares.at(i - 1) = events_[i - 1].elapsed_time(events_[i]);
    }
#endif
    const double whole = std::reduce(shares.begin(), shares.end());
    for (double& share : shares) share /= whole;
    return shares;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void mark() {
    marked_ = Clock::now();
#ifdef VACATE_TORCH_CUDA
    if (timed_ && !events_.empty()) events_[phase_].record();
#endif
  }

  bool timed_ = false;
  std::size_t phase_ = 0;
  Clock::time_point marked_;
  Shares times_{};
#ifdef VACATE_TORCH_CUDA
  std::vector<c10::cuda::CUDAEvent> events_;
#endif
};

}  // namespace vacate::learn
