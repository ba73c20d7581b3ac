// Progress of long work, on standard error.
#pragma once

#include <chrono>
#include <functional>
#include <string>
#include <string_view>

namespace vacate {

/// Is told the share of the work that is done, from 0 to 1.
using OnProgress = std::function<void(double)>;

/// A bar with an estimate of the time left. On a terminal it is redrawn in place and erased at the
/// end; elsewhere it is a line every ten seconds. Short work prints nothing.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  /// Cheap enough to call at every step. `done` is from 0 to 1; `note` follows the bar.
  void update(double done, std::string_view note = {});
  /// Erases the bar, so that other text can be printed.
  void clear();

 private:
  using Clock = std::chrono::steady_clock;

  std::string label_;
  bool terminal_;
  bool drawn_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point shown_ = start_;
};

}  // namespace vacate
