// `vacate bench`: the step rate of one path.

#include <algorithm>
#include <format>

#include "frame/command.hpp"
#include "libtorch/libtorch.hpp"
#include "vacate/error.hpp"
#include "vacate/study/benchmark.hpp"
#include "vacate/trial.hpp"

namespace vacate::cli {
namespace {

// In the order of their enumerations; training comes after those.
const Choices kPaths{"packed", "scores", "mask", "cell", "directions", "policy", "training"};
const Choices kFormats{"packed", "uint8", "bfloat16", "float32"};

const Choices kOfTheNetwork{"credit", "distances", "routes",    "network",
                            "width",  "depth",     "optimizer", "precision"};

template <class Enum>
Enum chosen(Choices choices, std::string_view name) {
  return static_cast<Enum>(std::ranges::find(choices, name) - choices.begin());
}

struct Bench {
  static constexpr std::string_view kName = "bench";
  static constexpr std::string_view kSummary = "Measure how fast rooms step, restarts included";

  TrialOptions trial;
  std::string path = "packed";
  std::optional<std::string> observation;
  std::string layout = "nchw";
  TrainOptions training;
  std::optional<std::int64_t> rooms;
  double seconds = 1;
  bool copy = true;
  bool graph = true;

  static void fields(auto& self, auto&& field) {
    TrialOptions::fields(self.trial, field);
    field("path", self.path,
          "packed: nearest's mask in, packed people out; scores: float scores in, float "
          "observation and cell rewards out; mask, cell, directions: that action in; policy: that "
          "of --policy; training: an update, beside its network's passes alone",
          kPaths);
    TrainOptions::fields(self.training, [&](std::string_view name, auto&&... rest) {
      if (std::ranges::contains(kOfTheNetwork, name)) field(name, rest...);
    });
    field("observation", self.observation, "The type of the observation that each step writes",
          kFormats);
    field("layout", self.layout, "Whether it has its planes first or last",
          Choices{"nchw", "nhwc"});
    field("rooms", self.rooms, "Rooms in the batch; by default enough to keep the device busy");
    field("seconds", self.seconds, "How long to measure");
    field("copy", self.copy, "Measure a plain copy too, for comparison");
    field("graph", self.graph, "On a GPU, replay the steps or updates from a CUDA graph");
  }

  void take_defaults(bool has_room) {
    find_policy(trial, load_run).take_defaults(trial.room, has_room);
  }

  [[nodiscard]] Result time_training() const {
    const LibTorch torch = libtorch();
    const RoomsConfig config = announced_config(trial.room);
    TrainOptions options = training;
    options.rooms = rooms;
    options.graph = graph;
    const UpdateCost cost = torch.update_cost(config, options, seconds);
    const double rate = static_cast<double>(cost.rooms) / cost.update;
    const double ratio = cost.update / (cost.forward_backward + cost.bootstrap);
    return {config,
            Record()
                .set("rooms", cost.rooms)
                .set("transitions_per_s", rate)
                .set("update_seconds", cost.update)
                .set("forward_backward_seconds", cost.forward_backward)
                .set("bootstrap_seconds", cost.bootstrap)
                .set("update_over_passes", ratio),
            std::format(
                "training on {} rooms on {}\n"
                "  {:.4g} transitions/s; an update takes {:.3f} ms, {:.2f} times its passes\n"
                "  alone, forward and backward take {:.3f} ms and the target network {:.3f} ms\n",
                cost.rooms, config.device.hardware(), rate, 1e3 * cost.update, ratio,
                1e3 * cost.forward_backward, 1e3 * cost.bootstrap)};
  }

  [[nodiscard]] Result run() const {
    if (path != "policy" && trial.policy != TrialOptions{}.policy) {
      throw InputError(std::format("the {} path has actions of its own: add --path policy", path));
    }
    if (path == "training") return time_training();
    Workload work(chosen<BenchPath>(kPaths, path));
    auto [config, policy] = make_trial(trial, load_run);
    work.policy = policy;
    work.graph = graph;
    if (observation) work.observation = chosen<Format>(kFormats, *observation);
    if (layout == "nhwc") work.layout = Layout::channels_last;
    const Plan& plan = config.plans.front();
    const std::int64_t busy_cells = std::int64_t{1} << (config.device.is_cuda() ? 28 : 20);
    config.rooms =
        rooms.value_or(std::max<std::int64_t>(busy_cells / plan.rows() / plan.cols(), 1));

    const StepRate rate = step_rate(config, work, seconds);
    Result result{
        config,
        Record()
            .set("rooms", config.rooms)
            .set("room_steps_per_s", rate.room_steps_per_s)
            .set("cell_steps_per_s", rate.cell_steps_per_s)
            .set("bytes_per_s", rate.bytes_per_s)
            .set("state_bytes", rate.footprint.state)
            .set("total_bytes", rate.footprint.total()),
        std::format("{} path, {} rooms of {}x{} on {}\n"
                    "  {:.4g} room-steps/s, {:.4g} cell-steps/s\n"
                    "  {:.1f} GB/s of actions and results\n",
                    path, config.rooms, plan.rows(), plan.cols(), config.device.hardware(),
                    rate.room_steps_per_s, rate.cell_steps_per_s, rate.bytes_per_s / 1e9)};
    if (copy) {
      const double bandwidth = copy_bandwidth(config.device);
      result.values.set("copy_bytes_per_s", bandwidth);
      result.text += std::format("  {:.1f} GB/s in a plain copy\n", bandwidth / 1e9);
    }
    return result;
  }
};

const Registration<Bench> kBench;

}  // namespace
}  // namespace vacate::cli
