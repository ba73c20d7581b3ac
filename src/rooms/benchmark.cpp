#include "vacate/benchmark.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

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
  if (size * sizeof(float) > Device{}.free_memory()) {
    refuse_memory({}, static_cast<double>(size * sizeof(float)));
  }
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

BenchLoop::BenchLoop(const RoomsConfig& config, BenchPath path) : rooms_(config) {
  outputs_.reward = add_buffer<float>(1);
  outputs_.terminated = add_buffer<std::uint8_t>(1);
  outputs_.truncated = add_buffer<std::uint8_t>(1);
  if (path == BenchPath::packed) {
    mask_ = add_buffer<std::uint64_t>(rooms_.words());
    outputs_.people = add_buffer<std::uint64_t>(rooms_.words());
    action_ = PackedMask{mask_};
    return;
  }
  // The host hands out memory that it may not have, so the whole need is checked at once.
  const double need = 4.0 * (rooms_.planes() + 3) * static_cast<double>(rooms_.size()) *
                      static_cast<double>(rooms_.cells());
  if (need > static_cast<double>(rooms_.device().free_memory())) {
    refuse_memory(rooms_.device(), need);
  }
  const auto scores = add_buffer<float>(rooms_.cells());
  copy_bytes(rooms_.device(), scores.data(), bench_scores(rooms_.config()).data(),
             scores.size_bytes(), nullptr);
  action_ = Scores{scores};
  outputs_.cell_rewards = add_buffer<float>(rooms_.cells());
  outputs_.observation = {
      std::as_writable_bytes(add_buffer<float>(rooms_.planes() * rooms_.cells()))};
}

void BenchLoop::step(Stream stream) {
  if (!mask_.empty()) rooms_.nearest(mask_, stream);
  rooms_.step(action_, outputs_, stream);
}

StepRate step_rate(const RoomsConfig& config, BenchPath path, double seconds) {
  if (!std::isfinite(seconds) || seconds <= 0) {
    throw InputError(fmt::format("seconds is {}: it must be above 0", seconds));
  }
  BenchLoop loop(config, path);
  const Rooms& rooms = loop.rooms();
  const double steps = calls_per_second(rooms.device(), seconds, [&] { loop.step(); });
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
