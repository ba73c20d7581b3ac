// What `--policy` means, for the commands that run one.
#pragma once

#include <string>

#include "vacate/bdi.hpp"
#include "vacate/room_options.hpp"

namespace vacate::cli {

struct TrialOptions {
  std::string policy = "nearest";
  RoomOptions room;
  FloorFieldOptions floor_field;
  BdiOptions bdi;
  HabitOptions habits;

  static void fields(auto& self, auto&& field) {
    field("policy", self.policy,
          "nearest, random, floor-field, bdi, or the folder of a training run");
    RoomOptions::fields(self.room, field);
    FloorFieldOptions::fields(self.floor_field, field);
    BdiOptions::fields(self.bdi, [&](std::string_view name, auto& member, std::string_view help,
                                     Choices choices = {}) {
      // The floor field's option serves both.
      if (name != "friction") field(name, member, help, choices);
    });
    HabitOptions::fields(self.habits, field);
  }

  /// The crowds have defaults of their own for the rooms.
  void take_defaults();
};

/// A policy and the rooms to try it in.
struct Trial {
  RoomsConfig config;
  Policy policy;
};

/// Call it before printing or writing anything: a run's folder restarts the command in the program
/// that links LibTorch.
Trial make_trial(const TrialOptions& options);

}  // namespace vacate::cli
