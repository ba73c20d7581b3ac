#include "vacate/study/benchmark.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <format>
#include <random>

#include "base/check_range.hpp"
#include "gpu.hpp"
#include "rooms/limits.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

/// Calls per second of `call`, which may only queue its work on the device.
template <class Call>
double calls_per_second(Device device, double seconds, Call call) {
  using Clock = std::chrono::steady_clock;
  const auto run_for = [&](double duration) {
    const auto start = Clock::now();
    double calls = 0;
    double elapsed = 0;
    // Each burst aims at half of the time left, so the host waits only a few times.
    for (std::int64_t burst = 1; elapsed < duration;) {
      for (std::int64_t i = 0; i < burst; ++i) call();
      device.synchronize();
      calls += static_cast<double>(burst);
      elapsed = std::chrono::duration<double>(Clock::now() - start).count();
      burst = 1 + std::llround(std::clamp((duration - elapsed) / elapsed / 2, 0.0, 4.0) * calls);
    }
    return calls / elapsed;
  };
  run_for(seconds / 4);
  return run_for(seconds);
}

}  // namespace

std::vector<float> bench_scores(const RoomsConfig& config) {
  const auto distances = config.plans.front().distances(config.neighbours);
  const std::size_t size = config.rooms * distances.size();
  require_memory({}, static_cast<double>(size * sizeof(float)));
  std::vector<float> scores(size);
  const auto wall = static_cast<float>(std::ranges::max(distances) + 2);
  std::minstd_rand random(config.seed + 1);
  for (auto score = scores.begin(); score != scores.end();) {
    for (const std::int32_t distance : distances) {
      const float noise = static_cast<float>(random()) * 0x1p-31F;
      *score++ = noise - (distance == kUnreachable ? wall : static_cast<float>(distance));
    }
  }
  return scores;
}

template <class T>
std::span<T> BenchLoop::add_buffer(std::int64_t per_room) {
  const auto size = static_cast<std::size_t>(rooms_.size() * per_room);
  bytes_ += size * sizeof(T);
  buffers_.push_back(allocate(rooms_.device(), size * sizeof(T)));
  return {static_cast<T*>(buffers_.back().get()), size};
}

template <class T>
std::span<const T> BenchLoop::add_action(const std::vector<T>& values) {
  const auto action = add_buffer<T>(std::ssize(values) / rooms_.size());
  copy_bytes(rooms_.device(), action.data(), values.data(), action.size_bytes(), nullptr);
  return action;
}

template <class T>
std::span<const T> BenchLoop::add_cycle(std::int64_t per_room, std::int64_t first,
                                        std::int64_t count) {
  std::vector<T> values(rooms_.size() * per_room);
  for (std::int64_t i = 0; i < std::ssize(values); ++i) {
    values[i] = static_cast<T>(first + i % count);
  }
  return add_action(values);
}

BenchLoop::BenchLoop(const RoomsConfig& config, const Workload& work) : rooms_(config) {
  const std::int64_t cells = rooms_.cells();
  const std::size_t seen = work.observation ? rooms_.observation_bytes(*work.observation) : 0;
  // The host hands out memory that it may not have, so the whole need is checked at once.
  const double per_cell = work.path == BenchPath::scores                                       ? 12
                          : work.path == BenchPath::mask || work.path == BenchPath::directions ? 2
                                                                                               : 0;
  require_memory(rooms_.device(),
                 static_cast<double>(seen) + per_cell * static_cast<double>(rooms_.size() * cells));

  outputs_.reward = add_buffer<float>(1);
  outputs_.terminated = add_buffer<std::uint8_t>(1);
  outputs_.truncated = add_buffer<std::uint8_t>(1);
  switch (work.path) {
    case BenchPath::packed:
      mask_ = add_buffer<std::uint64_t>(rooms_.words());
      outputs_.people = add_buffer<std::uint64_t>(rooms_.words());
      action_ = PackedMask{mask_};
      break;
    case BenchPath::scores:
      action_ = Scores{add_action(bench_scores(rooms_.config()))};
      outputs_.cell_rewards = add_buffer<float>(cells);
      break;
    case BenchPath::mask:
      action_ = Mask{add_cycle<std::uint8_t>(cells, 1, 1)};
      break;
    case BenchPath::cell:
      action_ = OneCell{add_cycle<std::int64_t>(1, 0, cells)};
      break;
    case BenchPath::directions:
      action_ = Directions{add_cycle<std::uint8_t>(cells, 0, config.neighbours + 1)};
      break;
    case BenchPath::policy:
      policy_ = work.policy;
      break;
  }
  if (work.observation) {
    outputs_.observation = {add_buffer<std::byte>(static_cast<std::int64_t>(seen) / rooms_.size()),
                            *work.observation, work.layout};
  }
}

void BenchLoop::step(Stream stream) {
  if (policy_) action_ = policy_(rooms_);
  if (!mask_.empty()) rooms_.nearest(mask_, stream);
  rooms_.step(action_, outputs_, stream);
}

StepRate step_rate(const RoomsConfig& config, const Workload& work, double seconds) {
  check_range("--seconds", seconds, 1e-6, 1e6);
  BenchLoop loop(config, work);
  const Rooms& rooms = loop.rooms();
  double steps = 0;
  if (rooms.device().is_cuda() && work.graph && work.path != BenchPath::policy) {
    constexpr int kStepsPerGraph = 32;
    const auto replay = gpu::capture(rooms.device().index, [&](Stream stream) {
      for (int step = 0; step < kStepsPerGraph; ++step) loop.step(stream);
    });
    steps = kStepsPerGraph * calls_per_second(rooms.device(), seconds, replay);
  } else {
    steps = calls_per_second(rooms.device(), seconds, [&] { loop.step(); });
  }
  const double room_steps = steps * static_cast<double>(rooms.size());
  return {room_steps, room_steps * static_cast<double>(rooms.cells()),
          steps * static_cast<double>(loop.bytes_per_step()), rooms.footprint()};
}

double copy_bandwidth(Device device) {
  const std::size_t bytes =
      std::min(std::size_t{device.is_cuda() ? 2048U : 256U} << 20U, device.free_memory() / 4);
  const auto from = allocate(device, bytes);
  const auto to = allocate(device, bytes);
  copy_bytes(device, from.get(), to.get(), bytes, nullptr);  // gives the source pages of its own
  return 2.0 * static_cast<double>(bytes) * calls_per_second(device, 0.2, [&] {
           copy_bytes(device, to.get(), from.get(), bytes, nullptr);
         });
}

}  // namespace vacate
