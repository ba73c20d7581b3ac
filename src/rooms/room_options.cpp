#include "vacate/room_options.hpp"

#include <cmath>
#include <filesystem>
#include <format>
#include <limits>
#include <print>

#include "base/words.hpp"
#include "plan/draft.hpp"
#include "vacate/error.hpp"
#include "vacate/generate.hpp"
#include "vacate/plan_edits.hpp"
#include "vacate/plan_file.hpp"

namespace vacate {
namespace {

namespace fs = std::filesystem;

struct BuiltIn {
  std::string_view name;
  Plan (*make)();
  std::int64_t people;
};
constexpr std::array<BuiltIn, 3> kBuiltIn{
    {{"paper", paper_plan, 18}, {"lopsided", lopsided_plan, 50}, {"site", site_plan, 501}}};

const BuiltIn* built_in(std::string_view name) {
  const auto* found = std::ranges::find(kBuiltIn, name, &BuiltIn::name);
  return found == kBuiltIn.end() ? nullptr : found;
}

bool is_on_disk(const fs::path& path) {
  std::error_code unreadable;
  return fs::exists(path, unreadable);
}

/// Gathers the plans that `--room` names.
class Pool {
 public:
  explicit Pool(const RoomOptions& options) : options_(options) {}

  std::vector<Plan> gather() && {
    if (options_.pool < 1) {
      throw InputError(std::format("--pool is {}: it must be at least 1", options_.pool));
    }
    // A file's own name may have a comma in it.
    std::string_view list = options_.room;
    if (is_on_disk(list)) {
      add(list);
    } else {
      do {
        add(trim(cut(list, ',')));
      } while (!list.empty());
    }
    if (options_.pool > 1 && !generated_) {
      throw InputError(
          "--pool counts generated plans, as in --room offices:64x64; for a pool of files, give "
          "--room a folder or a list with commas between");
    }
    return std::move(plans_);
  }

 private:
  void add(std::string_view name) {
    std::string_view size = name;
    const auto* style = std::ranges::find(kPlanStyles, cut(size, ':'));
    if (const BuiltIn* room = built_in(name)) {
      plans_.push_back(room->make());
    } else if (is_on_disk(name)) {
      add_files(name);
    } else if (style != kPlanStyles.end()) {
      add_generated(static_cast<PlanStyle>(style - kPlanStyles.begin()), size);
    } else {
      throw InputError(
          std::format("--room '{}' is not a file or a folder. The other rooms are paper, lopsided, "
                      "site, and hall, "
                      "obstacles or offices with a size, as in offices:64x64",
                      name));
    }
  }

  /// A folder gives its files in the order of their names, without the hidden ones.
  void add_files(const fs::path& path) {
    std::error_code error;
    std::vector<fs::path> files;
    if (!fs::is_directory(path, error)) files.push_back(path);
    for (const fs::directory_entry& entry : fs::directory_iterator(path, error)) {
      if (entry.is_regular_file(error) && !entry.path().filename().string().starts_with('.')) {
        files.push_back(entry.path());
      }
    }
    if (files.empty()) {
      throw InputError(
          std::format("no file can be read in the folder {}: put plans there", path.string()));
    }
    std::ranges::sort(files);
    for (const fs::path& file : files) {
      plans_.push_back(
          read_plan(file, {options_.legend, options_.metres_per_pixel, file != options_.room}));
    }
  }

  void add_generated(PlanStyle style, std::string_view size) {
    const std::size_t times = size.find_first_of("xX");
    const std::optional<int> rows = number_in<int>(size.substr(0, times));
    const std::optional<int> cols =
        times == std::string_view::npos ? rows : number_in<int>(size.substr(times + 1));
    if (!rows || !cols) {
      throw InputError(std::format("--room {0} needs a size, ROWSxCOLS, as in {0}:64x64",
                                   kPlanStyles[static_cast<std::size_t>(style)]));
    }
    plan::check_size(*rows, *cols);
    // A byte and a distance for each cell, and the plan's own bookkeeping.
    const double bytes = (5.0 * *rows * *cols + 256) * options_.pool;
    const auto free = static_cast<double>(Device{}.free_memory());
    if (bytes > free) {
      throw InputError(std::format(
          "{} plans of {}x{} need {:.1f} GB, and {:.1f} GB are free: lower --pool or the size",
          options_.pool, *rows, *cols, bytes / 1e9, free / 1e9));
    }
    for (int i = 0; i < options_.pool; ++i) {
      plans_.push_back(generate_plan(style, *rows, *cols,
                                     options_.plan_seed.value_or(options_.seed),
                                     static_cast<std::uint32_t>(plans_.size())));
    }
    generated_ = true;
  }

  const RoomOptions& options_;
  std::vector<Plan> plans_;
  bool generated_ = false;
};

/// For options that place nobody: the drawn people, a built-in room's own number, or a density.
void choose_default_start(RoomsConfig& config, std::string_view room) {
  const auto has_people = [](const Plan& plan) {
    return std::ranges::find(plan.cells(), Cell::person) != plan.cells().end();
  };
  const auto bare = std::ranges::find_if_not(config.plans, has_people);
  if (bare == config.plans.end()) return;
  if (const BuiltIn* known = built_in(room)) {
    config.people = known->people;
  } else if (config.plans.size() == 1 || std::ranges::none_of(config.plans, has_people)) {
    config.density = kDefaultDensity;
  } else {
    throw InputError(std::format(
        "some plans of the pool have people drawn in them and {} has none: give --people or "
        "--density",
        bare->name()));
  }
}

float reward(std::string_view name, double value) {
  if (!std::isfinite(value) || std::abs(value) > std::numeric_limits<float>::max()) {
    throw InputError(std::format("--reward-{} is {}: it must fit a 32-bit float", name, value));
  }
  return static_cast<float>(value);
}

Simd parse_simd(std::string_view name) {
  if (name == "best") return Simd::best;
  if (name == "avx512") return Simd::avx512;
  if (name == "avx2") return Simd::avx2;
  if (name == "portable") return Simd::portable;
  throw InputError(std::format("--simd takes best, avx512, avx2 or portable, not '{}'", name));
}

}  // namespace

RoomsConfig make_config(const RoomOptions& options, std::vector<Plan> plans) {
  RoomsConfig config;
  config.people = options.people;
  config.density = options.density;
  for (const std::string& zone : options.zones) config.zones.push_back(parse_zone(zone));
  config.neighbours = options.neighbours;
  config.fire = options.fire;
  config.rewards = {reward("exit", options.reward_exit), reward("move", options.reward_move),
                    reward("nobody", options.reward_nobody),
                    reward("blocked", options.reward_blocked)};
  if (options.reward_casualty)
    config.rewards.casualty = reward("casualty", *options.reward_casualty);
  config.max_steps = options.max_steps;
  config.seed = options.seed;
  config.device = Device::parse(options.device);
  config.threads = options.threads;
  config.simd = parse_simd(options.simd);

  config.plans = plans.empty() ? Pool(options).gather() : std::move(plans);
  for (Plan& plan : config.plans) {
    try {
      plan =
          close_exits(add_exits(plan, options.exits), options.closed_exits, options.allow_sealed);
      if (options.wall_outside) plan = wall_outside(plan);
    } catch (const InputError& error) {
      throw InputError(std::format("{}: {}", plan.name(), error.what()));
    }
  }
  if (!config.people && !config.density && config.zones.empty()) {
    choose_default_start(config, options.room);
  }
  return config;
}

RoomOptions room_options_of(const RoomsConfig& config) {
  RoomOptions options{.people = config.people,
                      .density = config.density,
                      .neighbours = config.neighbours,
                      .fire = config.fire,
                      .reward_exit = config.rewards.exit,
                      .reward_move = config.rewards.move,
                      .reward_nobody = config.rewards.nobody,
                      .reward_blocked = config.rewards.blocked,
                      .reward_casualty = config.rewards.casualty,
                      .max_steps = config.max_steps,
                      .seed = config.seed,
                      .device = config.device.name(),
                      .threads = config.threads};
  for (const auto& [top, left, bottom, right, people] : config.zones) {
    options.zones.push_back(std::format("{},{}:{},{}={}", top, left, bottom, right, people));
  }
  return options;
}

std::int64_t unreachable_cells(const RoomsConfig& config) {
  std::int64_t cells = 0;
  for (const Plan& plan : config.plans) cells += take_census(plan, config.neighbours).unreachable;
  return cells;
}

bool generates_plans(const RoomOptions& options) {
  return !is_on_disk(options.room) && std::ranges::any_of(kPlanStyles, [&](std::string_view style) {
    return options.room.contains(std::format("{}:", style));
  });
}

RoomsConfig announced_config(const RoomOptions& options) {
  RoomsConfig config = make_config(options);
  if (options.device == "auto") {
    std::println(stderr, "device: {} ({})", config.device.name(), config.device.hardware());
  }
  return config;
}

}  // namespace vacate
