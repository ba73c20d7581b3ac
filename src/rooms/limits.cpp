#include "rooms/limits.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>

#include "base/check_range.hpp"
#include "base/cores.hpp"
#include "gpu.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

constexpr std::int64_t kMost = std::numeric_limits<std::int32_t>::max();
constexpr int kMostThreads = 1024;

void check_starts(const RoomsConfig& config, int rows, int cols) {
  if (config.people && config.density) {
    throw InputError("both people and density are set: give one of them");
  }
  check_range("people", config.people, config.zones.empty() ? 1 : 0, kMost);
  if (config.density && !(*config.density > 0 && *config.density <= 1)) {
    throw InputError(
        std::format("density is {}: it must be above 0 and at most 1", *config.density));
  }
  for (auto zone = config.zones.begin(); zone != config.zones.end(); ++zone) {
    const auto corners = [](const Zone& z) {
      return std::format("{},{} to {},{}", z.top, z.left, z.bottom, z.right);
    };
    if (zone->top < 0 || zone->left < 0 || zone->bottom >= rows || zone->right >= cols ||
        zone->top > zone->bottom || zone->left > zone->right) {
      throw InputError(std::format(
          "the zone {} is not a rectangle inside the plan: give its top left and bottom right "
          "corners, from 0,0 to {},{}",
          corners(*zone), rows - 1, cols - 1));
    }
    check_range("a zone's number of people", zone->people, 0, kMost);
    const auto other = std::find_if(config.zones.begin(), zone, [&](const Zone& z) {
      return z.top <= zone->bottom && zone->top <= z.bottom && z.left <= zone->right &&
             zone->left <= z.right;
    });
    if (other != zone) {
      throw InputError(std::format("the zones {} and {} overlap: give each cell to one zone",
                                   corners(*other), corners(*zone)));
    }
  }
}

void check_rewards(const Rewards& rewards) {
  for (const float value : {rewards.exit, rewards.move, rewards.nobody, rewards.blocked,
                            rewards.casualty.value_or(0)}) {
    if (!std::isfinite(value)) {
      throw InputError(std::format("a reward is {}: every reward must be a finite number", value));
    }
  }
}

Plan padded(const Plan& plan, int rows, int cols) {
  if (plan.rows() == rows && plan.cols() == cols) return plan;
  std::vector<Cell> cells(static_cast<std::size_t>(rows) * cols, Cell::wall);
  for (std::ptrdiff_t row = 0; row < plan.rows(); ++row) {
    std::copy_n(plan.cells().begin() + row * plan.cols(), plan.cols(), cells.begin() + row * cols);
  }
  return {rows, cols, std::move(cells), plan.name()};
}

}  // namespace

void check_present(Device device) {
  if (!device.is_cuda()) return;
  const int count = gpu::device_count();
  if (count == 0) {
    throw InputError(std::format("there is no GPU for {} ({}): use the device cpu or auto",
                                 device.name(), gpu::why_none()));
  }
  if (device.index < 0 || device.index >= count) {
    throw InputError(std::format("there is no GPU {}: this machine has cuda:0 to cuda:{}",
                                 device.name(), count - 1));
  }
  if (const std::string cause = gpu::why_unfit(device.index); !cause.empty())
    throw InputError(cause);
}

void refuse_memory(Device device, double bytes) {
  throw InputError(std::format(
      "this needs {:.1f} GB of memory and {} has {:.1f} GB free: use fewer or smaller rooms",
      bytes / 1e9, device.name(), static_cast<double>(device.free_memory()) / 1e9));
}

void require_memory(Device device, double bytes) {
  if (bytes > 1e8 && bytes > static_cast<double>(device.free_memory()))
    refuse_memory(device, bytes);
}

RoomsConfig resolve(RoomsConfig config) {
  if (config.plans.empty()) throw InputError("the batch has no plan: give it at least one");
  check_present(config.device);
  if (config.rooms > kMost) {
    throw InputError(std::format("{} rooms are too many for memory: a batch holds at most {}",
                                 config.rooms, kMost));
  }
  check_range("the number of rooms", config.rooms, 1, kMost);
  check_range("the last room's number", config.first_room + config.rooms - 1, 0,
              std::numeric_limits<std::uint32_t>::max());
  if (config.neighbours != 4 && config.neighbours != 8) {
    throw InputError(std::format("neighbours is {}: it must be 4 or 8", config.neighbours));
  }
  check_range("max-steps", config.max_steps, 1, kMost);
  check_range("ignitions", config.fire.ignitions, 0, kMost);
  check_range("the fire's spread", config.fire.spread, 0, 1);
  check_range("the smoke's spread", config.fire.smoke_spread, 0, 1);
  check_rewards(config.rewards);
  check_range("threads", config.threads, 0, kMostThreads);
  if (config.simd == Simd::best) config.simd = best_simd();
  if (!config.device.is_cuda() && !supported(config.simd)) {
    throw InputError(
        "this processor lacks the SIMD level, or this build does: use best, or ./run build for "
        "every level");
  }

  const int rows = std::ranges::max(config.plans, {}, &Plan::rows).rows();
  const int cols = std::ranges::max(config.plans, {}, &Plan::cols).cols();
  check_starts(config, rows, cols);
  // Each plan's cells and distances stay on the host.
  require_memory({}, 5.0 * rows * cols * static_cast<double>(config.plans.size()));
  for (Plan& plan : config.plans) plan = padded(plan, rows, cols);
  if (config.threads == 0) config.threads = default_threads();
  return config;
}

}  // namespace vacate
