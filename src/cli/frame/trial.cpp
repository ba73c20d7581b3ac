#include "frame/trial.hpp"

#include <filesystem>
#include <format>
#include <print>

#include "frame/command.hpp"
#include "libtorch/libtorch.hpp"
#include "vacate/error.hpp"

namespace vacate::cli {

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

Trial choose_trial(const TrialOptions& options) {
  if (options.policy == "floor-field") {
    return {floor_field_config(announced_config(options.room), options.floor_field),
            floor_field_policy(options.floor_field)};
  }
  if (options.policy == "bdi") {
    BdiOptions crowd = options.bdi;
    crowd.friction = options.floor_field.friction;
    const BdiModel model(crowd);
    const Habits habits = make_habits(options.habits);
    return {bdi_config(announced_config(options.room), model), bdi_policy(model, habits)};
  }
  if (options.policy == "nearest") return {announced_config(options.room), nearest_policy()};
  if (options.policy == "random") return {announced_config(options.room), random_policy()};
  std::error_code unreadable;
  if (std::filesystem::is_directory(options.policy, unreadable)) {
    const LibTorch torch = libtorch();
    const RoomsConfig config = announced_config(options.room);
    return {config, torch.load_policy(options.policy, config)};
  }
  throw InputError(
      std::format("--policy takes nearest, random, floor-field, bdi or a folder that 'vacate "
                  "train' wrote, not '{}'",
                  options.policy));
}

}  // namespace

void TrialOptions::take_defaults() {
  if (policy == "floor-field" || policy == "bdi") room.neighbours = kCrowdNeighbours;
  if (policy == "bdi") room.room = "site";
}

Trial make_trial(const TrialOptions& options) {
  Trial trial = choose_trial(options);
  const bool bdi = options.policy == "bdi";
  FloorFieldOptions floor_field = options.floor_field;
  if (bdi) floor_field.friction = FloorFieldOptions{}.friction;
  warn_unless(options.policy == "floor-field", floor_field, "floor-field");
  warn_unless(bdi, options.bdi, "bdi");
  warn_unless(bdi, options.habits, "bdi");
  return trial;
}

}  // namespace vacate::cli
