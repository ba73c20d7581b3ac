// Turns Ctrl-C, SIGTERM and SIGHUP, for a scope, into a request that the work looks at when it can
// stop.
#pragma once

#include <atomic>
#include <csignal>

namespace vacate {

class StopRequest {
 public:
  StopRequest() {
    received = 0;
    // A second Ctrl-C ends the process at once. A second SIGTERM does not: a scheduler and
    // torchrun may each send one.
    listen(SIGINT, SA_RESETHAND, interrupt_);
    listen(SIGTERM, 0, terminate_);
    // nohup has asked for the work to go on.
    sigaction(SIGHUP, nullptr, &hang_up_);
    if (hang_up_.sa_handler != SIG_IGN) listen(SIGHUP, 0, hang_up_);
  }
  StopRequest(const StopRequest&) = delete;
  StopRequest& operator=(const StopRequest&) = delete;
  ~StopRequest() {
    sigaction(SIGINT, &interrupt_, nullptr);
    sigaction(SIGTERM, &terminate_, nullptr);
    sigaction(SIGHUP, &hang_up_, nullptr);
  }

  /// The signal that came, or 0.
  static int signal() { return received; }

 private:
  using Action = struct sigaction;

  static void listen(int number, unsigned flags, Action& previous) {
    Action action{};
    action.sa_handler = [](int signal) { received = signal; };
    action.sa_flags = static_cast<int>(flags | SA_RESTART);
    sigaction(number, &action, &previous);
  }

  static inline std::atomic<int> received = 0;
  Action interrupt_{};
  Action terminate_{};
  Action hang_up_{};
};

}  // namespace vacate
