// The one place where a name becomes a policy, and the rooms to try it in.
#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "vacate/bdi.hpp"
#include "vacate/room_options.hpp"

namespace vacate {

/// A policy before it has met its rooms.
struct PolicyMaker {
  std::function<Policy(const RoomsConfig&)> make;
  /// A crowd or a saved run has defaults of its own for the room options. Set those that were given
  /// before this, and again after it; `has_room` says whether `room` was one.
  std::function<void(RoomOptions&, bool has_room)> take_defaults = [](RoomOptions&, bool) {};
  /// A crowd may add to the config.
  std::function<RoomsConfig(RoomsConfig)> prepare = std::identity{};
};

PolicyMaker floor_field_maker(const FloorFieldOptions& options);
PolicyMaker bdi_maker(const BdiModel& model, const Habits& habits);
/// Stands for the run that comes with the library, unless the working folder has one so named.
inline constexpr std::string_view kGeneralPolicy = "general";
/// For that, or the folder of a training run: `saved_policy` of run_folder.hpp, which needs
/// LibTorch.
using RunLoader = std::function<PolicyMaker(const std::filesystem::path& folder)>;

struct TrialOptions {
  std::string policy = "nearest";
  RoomOptions room;
  FloorFieldOptions floor_field;
  BdiOptions bdi;
  HabitOptions habits;

  static void fields(auto& self, auto&& field) {
    field("policy", self.policy,
          "nearest, routes, general (a trained network for any plan), random, floor-field, bdi, or "
          "the folder of a training run",
          Use::input({"nearest", "routes", "general", "random", "floor-field", "bdi"}));
    RoomOptions::fields(self.room, field);
    FloorFieldOptions::fields(self.floor_field, field);
    BdiOptions::fields(self.bdi, [&](std::string_view name, auto& member, std::string_view help,
                                     const Use& use = {}) {
      // The floor field's option serves both.
      if (name != "friction") field(name, member, help, use);
    });
    HabitOptions::fields(self.habits, field);
  }
};

/// What `options.policy` names.
PolicyMaker find_policy(const TrialOptions& options, const RunLoader& load_run);

/// A policy and the rooms to try it in.
struct Trial {
  RoomsConfig config;
  Policy policy;
};

/// Says on standard error which of the options that were changed have no effect on this policy.
Trial make_trial(const TrialOptions& options, const RunLoader& load_run);

}  // namespace vacate
