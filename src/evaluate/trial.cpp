#include "vacate/trial.hpp"

#include <filesystem>
#include <format>
#include <print>

#include "vacate/error.hpp"
#include "vacate/evaluate.hpp"

namespace vacate {

namespace {

/// Names the options that were changed, if the policy makes no use of them.
template <class Options>
void warn_unless(bool used, const Options& given, std::string_view policy) {
  if (used) return;
  const Record settings = settings_of(given);
  const Record defaults = settings_of(Options{});
  for (const auto& [name, value] : settings.entries()) {
    if (Record(defaults).set(name, value).json() == defaults.json()) continue;
    std::println(stderr, "vacate: --{} has no effect without --policy {}", name, policy);
  }
}

}  // namespace

PolicyMaker floor_field_maker(const FloorFieldOptions& options) {
  static_cast<void>(FloorField(options));  // refuses bad options now
  return {[=](const RoomsConfig& /*config*/) { return floor_field_policy(options); },
          [](RoomOptions& room, bool /*has_room*/) { room.neighbours = kCrowdNeighbours; },
          [=](RoomsConfig config) { return floor_field_config(std::move(config), options); }};
}

PolicyMaker bdi_maker(const BdiModel& model, const Habits& habits) {
  return {[=](const RoomsConfig& /*config*/) { return bdi_policy(model, habits); },
          [](RoomOptions& room, bool /*has_room*/) {
            room.neighbours = kCrowdNeighbours;
            room.room = "site";
          },
          [=](RoomsConfig config) { return bdi_config(std::move(config), model); }};
}

PolicyMaker find_policy(const TrialOptions& options, const RunLoader& load_run) {
  const std::string& name = options.policy;
  if (name == "nearest") return {[](const RoomsConfig& /*config*/) { return nearest_policy(); }};
  if (name == "random") return {[](const RoomsConfig& /*config*/) { return random_policy(); }};
  if (name == "floor-field") return floor_field_maker(options.floor_field);
  if (name == "bdi") {
    BdiOptions crowd = options.bdi;
    crowd.friction = options.floor_field.friction;
    return bdi_maker(BdiModel(crowd), make_habits(options.habits));
  }
  // Users may have runs of the last two names.
  std::error_code unknown;
  if (name == "routes" && !std::filesystem::exists("routes/settings.json", unknown)) {
    return {[](const RoomsConfig& /*config*/) { return routes_policy(); }};
  }
  if (name == kGeneralPolicy || std::filesystem::is_directory(name, unknown)) return load_run(name);
  throw InputError(
      std::format("--policy takes nearest, routes, general, random, floor-field, bdi or a folder "
                  "that 'vacate train' wrote, not '{}'",
                  name));
}

Trial make_trial(const TrialOptions& options, const RunLoader& load_run) {
  const PolicyMaker maker = find_policy(options, load_run);
  const RoomsConfig config = maker.prepare(announced_config(options.room));
  const bool bdi = options.policy == "bdi";
  FloorFieldOptions floor_field = options.floor_field;
  if (bdi) floor_field.friction = FloorFieldOptions{}.friction;
  warn_unless(options.policy == "floor-field", floor_field, "floor-field");
  warn_unless(bdi, options.bdi, "bdi");
  warn_unless(bdi, options.habits, "bdi");
  return {config, maker.make(config)};
}

}  // namespace vacate
