// What `--policy` means, for the commands that run one.
#pragma once

#include <string>

#include "vacate/policy.hpp"
#include "vacate/room_options.hpp"

namespace vacate::cli {

struct TrialOptions {
  std::string policy = "nearest";
  RoomOptions room;

  static void fields(auto& self, auto&& field) {
    field("policy", self.policy, "nearest, random, or the folder of a training run");
    RoomOptions::fields(self.room, field);
  }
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
