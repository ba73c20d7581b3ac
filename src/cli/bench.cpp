// `vacate bench`: the step rate of one path.
#include <fmt/format.h>

#include <algorithm>

#include "frame/command.hpp"
#include "vacate/benchmark.hpp"

namespace vacate::cli {
namespace {

struct Bench {
  static constexpr std::string_view kName = "bench";
  static constexpr std::string_view kSummary = "Measure how fast rooms step, restarts included";

  RoomOptions room;
  std::string path = "packed";
  std::optional<std::int64_t> rooms;
  double seconds = 1;

  static void fields(auto& self, auto&& field) {
    RoomOptions::fields(self.room, field);
    field("path", self.path,
          "packed: nearest's mask in, packed people out; scores: float scores in, float "
          "observation and cell rewards out",
          Choices{"packed", "scores"});
    field("rooms", self.rooms, "Rooms in the batch; by default enough to keep the device busy");
    field("seconds", self.seconds, "How long to measure");
  }

  [[nodiscard]] Result run() const {
    RoomsConfig config = announced_config(room);
    const Plan& plan = config.plans.front();
    const std::int64_t busy_cells = std::int64_t{1} << (config.device.is_cuda() ? 28 : 20);
    config.rooms =
        rooms.value_or(std::max<std::int64_t>(busy_cells / plan.rows() / plan.cols(), 1));

    const StepRate rate =
        step_rate(config, path == "packed" ? BenchPath::packed : BenchPath::scores, seconds);
    const double copy = copy_bandwidth(config.device);
    return {config,
            Record()
                .set("rooms", config.rooms)
                .set("room_steps_per_s", rate.room_steps_per_s)
                .set("cell_steps_per_s", rate.cell_steps_per_s)
                .set("bytes_per_s", rate.bytes_per_s)
                .set("copy_bytes_per_s", copy)
                .set("state_bytes", rate.footprint.state)
                .set("total_bytes", rate.footprint.total()),
            fmt::format("{} path, {} rooms of {}x{} on {}\n"
                        "  {:.4g} room-steps/s, {:.4g} cell-steps/s\n"
                        "  {:.1f} GB/s of actions and results; a plain copy moves {:.1f} GB/s\n",
                        path, config.rooms, plan.rows(), plan.cols(), config.device.hardware(),
                        rate.room_steps_per_s, rate.cell_steps_per_s, rate.bytes_per_s / 1e9,
                        copy / 1e9)};
  }
};

const Registration<Bench> kBench;

}  // namespace
}  // namespace vacate::cli
