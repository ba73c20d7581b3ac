// The experiment of Skulimowski's paper, its two figures and its three claims. Link vacate::torch;
// this header needs no LibTorch.
#pragma once

#include "vacate/room_options.hpp"

namespace vacate {

struct PaperOptions {
  std::string out = "runs/experiment";
  bool resume = false;
  bool full = false;
  std::string seeds = "0-4";
  std::optional<std::int64_t> train_episodes;
  std::int64_t episodes = 100;
  RoomOptions room;

  static void fields(auto& self, auto&& field) {
    field("out", self.out, "The folder for the runs and the figures", Use::output());
    field("resume", self.resume, "Go on with the experiment in --out", Use::output());
    field("full", self.full, "The paper's own network, which takes a CPU days");
    field("seeds", self.seeds, "Train each agent once for each seed of this list");
    field("train-episodes", self.train_episodes, "Episodes of each run: 800, or 1300 with --full");
    field("episodes", self.episodes, "Starts to evaluate after each run");
    RoomOptions::fields(self.room, field);
  }
};

/// Ctrl-C or SIGTERM saves it and throws `Interrupted`.
Result repeat_the_paper(const PaperOptions& options);

}  // namespace vacate
