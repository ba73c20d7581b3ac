// The options by which users describe their rooms, in the words of the command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "vacate/config.hpp"
#include "vacate/options.hpp"

namespace vacate {

struct RoomOptions {
  std::string room = "paper";
  std::optional<std::int64_t> people;
  std::optional<double> density;
  std::optional<std::int64_t> max_steps;
  std::uint64_t seed = 0;
  std::string device = "auto";
  int threads = 0;

  static void fields(auto& self, auto&& field) {
    field("room", self.room, "A built-in room's name, or a plan's file");
    field("people", self.people, "People placed at random at each start");
    field("density", self.density, "The same, as a share of the floor");
    field("max-steps", self.max_steps, "Steps after which an episode is truncated");
    field("seed", self.seed, "Seed of every random draw");
    field("device", self.device, "auto, cpu, cuda or cuda:N");
    field("threads", self.threads, "CPU threads; 0 is all cores");
  }
};

/// Loads or generates the plans and resolves the device. The caller sets the number of rooms.
RoomsConfig make_config(const RoomOptions& options);

}  // namespace vacate
