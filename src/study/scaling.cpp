#include "vacate/study/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "base/check_range.hpp"
#include "study/scaling_point.hpp"
#include "vacate/base/output_file.hpp"
#include "vacate/error.hpp"
#include "vacate/evaluate.hpp"
#include "vacate/room_options.hpp"
#include "vacate/study/benchmark.hpp"

namespace vacate {
namespace {

using scaling::Point;
using scaling::Sweep;

/// Cells in a batch, which decide how many rooms of a given size it gets.
struct Budget {
  double stepping;
  double training;
  double most_training;  ///< beyond this one update takes seconds
  double evaluation;
};
constexpr Budget kCpuBudget{1 << 20, 1 << 13, 1 << 20, 1 << 19};
constexpr Budget kGpuBudget{1 << 27, 1 << 20, 1 << 24, 1 << 24};

/// The numbers of a list with commas between, in ascending order.
template <class T>
std::vector<T> numbers(const std::string& name, const std::string& list, T least, T most) {
  std::vector<T> values;
  for (const auto& word :
       std::views::split(list, ',') | std::ranges::to<std::vector<std::string>>()) {
    Option{name, &values.emplace_back()}.assign({&word, 1});
    check_range("--" + name, values.back(), least, most);
  }
  std::ranges::sort(values);
  return values;
}

void measure_stepping(Point& point, const RoomsConfig& config, double seconds) {
  const Rooms rooms(config);
  point.people = rooms.most_people();
  point.state_bytes = rooms.footprint().state;
  point.total_bytes = rooms.footprint().total();
  const auto rate = [&](BenchPath path) {
    return std::round(step_rate(config, path, seconds).cell_steps_per_s);
  };
  point.packed_cell_steps_per_s = rate(BenchPath::packed);
  point.scores_cell_steps_per_s = rate(BenchPath::scores);
}

void measure_evacuation(Point& point, const RoomsConfig& config, std::int64_t episodes,
                        const OnProgress& on_progress) {
  const Evaluation result = evaluate(config, nearest_policy(), {.episodes = episodes}, on_progress);
  point.episodes = episodes;
  point.cleared = result.cleared.mean;
  point.steps = result.steps.mean;
  if (episodes > 1) {
    point.steps_low = result.steps.low;
    point.steps_high = result.steps.high;
  }
  point.bound = result.bound.value().mean;
  point.bound_method = result.bound_method;
}

struct Scaling : ScalingOptions {
  TrainingRate training_rate;

  [[nodiscard]] RoomOptions room_of(int length, double share) const {
    RoomOptions options = room;
    options.room = std::format("{0}:{1}x{1}", style, length);
    options.density = share;
    return options;
  }

  [[nodiscard]] std::vector<Point> points(const Budget& budget) const {
    const auto filling = [&](int length) {
      return std::max(1.0, std::floor(budget.stepping / length / length));
    };
    std::vector<Point> all;
    for (const int length : numbers("sides", sides, 2, kMaxSide)) {
      all.push_back({Sweep::size, length, density, filling(length)});
    }
    for (const double share : numbers("densities", densities, 0.001, 1.0)) {
      all.push_back({Sweep::density, side, share, filling(side)});
    }
    for (const int rooms : numbers("batches", batches, 1, 1 << 30)) {
      all.push_back({Sweep::batch, side, density, rooms});
    }
    if (all.empty()) throw InputError("nothing to measure; give --sides, --densities or --batches");
    return all;
  }

  /// A figure that this machine cannot measure is left out, with the reason, and the study goes on.
  void measure(Point& point, const Budget& budget, const OnProgress& on_progress) const {
    const auto attempt = [&](const auto& measurement) {
      try {
        measurement();
      } catch (const InputError& refusal) {
        point.refusals.emplace_back(refusal.what());
      }
    };
    RoomsConfig config = make_config(room_of(static_cast<int>(*point.side), *point.density));
    config.rooms = std::llround(*point.rooms);
    attempt([&] { measure_stepping(point, config, seconds); });

    const double cells = *point.side * *point.side;
    const auto fitting = [&](double total) { return std::max<std::int64_t>(1, total / cells); };
    if (point.sweep != Sweep::batch) {
      const std::int64_t starts = std::min(episodes, fitting(budget.evaluation));
      attempt([&] { measure_evacuation(point, config, starts, on_progress); });
      config.rooms = fitting(budget.training);
    }
    if (!train) return;
    attempt([&] {
      if (static_cast<double>(config.rooms) * cells > budget.most_training) {
        throw InputError(std::format("training is timed on up to {} cells", budget.most_training));
      }
      point.transitions_per_s = training_rate(config, seconds);
      point.train_rooms = config.rooms;
    });
  }

  [[nodiscard]] Result run() const {
    if (seconds <= 0 || episodes < 1) throw InputError("--seconds and --episodes must be positive");
    const RoomsConfig base = announced_config(room_of(side, density));
    const Rooms checked(base);
    const Budget& budget = base.device.is_cuda() ? kGpuBudget : kCpuBudget;
    std::vector<Point> study = points(budget);
    const OutputFolder folder(out, "scale");

    ProgressBar bar("scaling");
    std::vector<Record> records;
    for (Point& point : study) {
      const OnProgress show = [&](double done) {
        bar.update((static_cast<double>(records.size()) + done) / static_cast<double>(study.size()),
                   point.name());
      };
      show(0);
      measure(point, budget, show);
      records.push_back(to_record(point));
      // After every point, so that a study that is interrupted keeps what it has.
      folder.save("scale.csv", to_csv(std::span(study).first(records.size())));
    }

    for (const Sweep sweep : {Sweep::size, Sweep::density, Sweep::batch}) {
      if (!std::ranges::contains(study, sweep, &Point::sweep)) continue;
      std::string caption = style;
      if (sweep != Sweep::size) caption += std::format(", {0}x{0}", side);
      if (sweep != Sweep::density) caption += std::format(", density {}", density);
      caption += std::format("; vacate {} on {}", version(), base.device.hardware());
      folder.save(std::format("{}.svg", name_of(sweep)), to_svg(study, sweep, caption));
    }
    const Record values = Record()
                              .set("folder", folder.name())
                              .set("points", records)
                              .set("unreachable", unreachable_cells(base));
    folder.save("scale.json", Record(values).merge(provenance(settings_of(*this), base)).json());
    return {base, values, std::format("{}saved in {}\n", to_table(study), folder.name())};
  }
};

}  // namespace

Result study_scaling(const ScalingOptions& options, const TrainingRate& training_rate) {
  return Scaling{options, training_rate}.run();
}

}  // namespace vacate
