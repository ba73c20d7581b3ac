// Speed, memory and evacuation time against room size, density and batch size.
#pragma once

#include <algorithm>
#include <array>
#include <functional>

#include "vacate/room_options.hpp"

namespace vacate {

struct ScalingOptions {
  std::optional<std::string> out;
  std::string style = "hall";
  std::string sides = "8,16,32,64,128,256,512,1024";
  std::string densities = "0.05,0.1,0.3,0.5,0.7,0.9";
  std::string batches = "1,8,64,512,4096";
  int side = 32;
  double density = kDefaultDensity;
  double seconds = 0.2;
  std::int64_t episodes = 100;
  bool train = true;
  RoomOptions room;

  static void fields(auto& self, auto&& field) {
    field("out", self.out, "A new folder for the CSV and the plots; by default runs/scale-N",
          Use::output());
    field("style", self.style, "The generated plans", Choices{"hall", "obstacles", "offices"});
    field("sides", self.sides, "Sides of the square rooms, at --density");
    field("densities", self.densities, "Densities, at --side");
    field("batches", self.batches, "Rooms in a batch, at --side and --density");
    field("side", self.side, "The side while density or batch size varies");
    field("density", self.density, "The density while side or batch size varies");
    field("seconds", self.seconds, "How long each rate is measured");
    field("episodes", self.episodes, "Starts behind each evacuation time; large rooms get fewer");
    field("train", self.train, "Measure training too");
    constexpr std::array kShared{"neighbours", "seed", "device", "threads", "simd"};
    RoomOptions::fields(self.room, [&](std::string_view name, auto& member, std::string_view help,
                                       const Use& use = {}) {
      if (std::ranges::contains(kShared, name)) field(name, member, help, use);
    });
  }
};

/// `training_throughput` of benchmark.hpp, which needs LibTorch. Without `train` it is not called.
using TrainingRate = std::function<double(const RoomsConfig&, double seconds)>;

/// Saves a table and charts in `options.out`.
Result study_scaling(const ScalingOptions& options, const TrainingRate& training_rate);

}  // namespace vacate
