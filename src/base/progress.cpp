#include "vacate/base/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <format>
#include <utility>

namespace vacate {
namespace {

std::string duration_text(double seconds) {
  if (seconds < 100) return std::format("{:.0f} s", seconds);
  if (seconds < 6000) return std::format("{:.0f} min", seconds / 60);
  return std::format("{:.1f} h", seconds / 3600);
}

std::size_t terminal_columns() {
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  return size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)), terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() { clear(); }

// std::print would throw once the terminal has closed, before a run could save itself.
void ProgressBar::update(double done, std::string_view note) {
  const auto now = Clock::now();
  if (now - shown_ < std::chrono::milliseconds(terminal_ ? 200 : 10'000)) return;
  shown_ = now;

  done = std::clamp(done, 0.0, 1.0);
  const double elapsed = std::chrono::duration<double>(now - start_).count();
  std::string status = std::format("{:3.0f}%  {}", 100 * done, duration_text(elapsed));
  if (done > 0) status += std::format(", about {} left", duration_text(elapsed / done - elapsed));
  if (!note.empty()) status += std::format("  {}", note);
  if (!terminal_) {
    std::fputs(std::format("{} {}\n", label_, status).c_str(), stderr);
    return;
  }
  constexpr int kWidth = 16;
  const std::string filled(static_cast<std::size_t>(done * kWidth), '#');
  const std::string line = std::format("{} [{:.<{}}] {}", label_, filled, kWidth, status);
  // A line that wrapped could not be redrawn in place.
  std::fputs(std::format("\r{}\033[K", line.substr(0, terminal_columns() - 1)).c_str(), stderr);
  drawn_ = true;
}

void ProgressBar::clear() {
  if (std::exchange(drawn_, false)) std::fputs("\r\033[K", stderr);
}

}  // namespace vacate
