// The floor-field crowd (Burstedde et al. 2001; Kirchner and Schadschneider 2002).
//
// A person picks their own cell, or an empty neighbour or exit, with the weight
// exp(-k_S * distance + k_D * trace). docs/crowds.md has the whole rule.
#pragma once

#include <memory>

#include "vacate/policy.hpp"

namespace vacate {

struct FloorFieldOptions {
  double k_s = 5;
  double k_d = 1;
  double diffusion = 0.3;
  double decay = 0.3;
  double friction = 0.88;
  double delay = 0;
  double delay_spread = 0;

  static void fields(auto& self, auto&& field) {
    field("k-s", self.k_s, "Floor field: the pull of the shortest way out");
    field("k-d", self.k_d, "Floor field: the pull of other people's trace");
    field("diffusion", self.diffusion, "Floor field: the share of a trace that spreads per step");
    field("decay", self.decay, "Floor field: the share of a trace that fades per step");
    field("friction", self.friction, "Crowds: chance that nobody gets a cell which several want");
    field("delay", self.delay, "Floor field: seconds before anyone starts");
    field("delay-spread", self.delay_spread,
          "Floor field: each person waits up to so many seconds more, uniformly");
  }
};

/// The defaults of both crowds are set for this many neighbours.
inline constexpr int kCrowdNeighbours = 8;

/// `config`, with a step limit that allows for friction and delay unless it has one.
RoomsConfig floor_field_config(RoomsConfig config, const FloorFieldOptions& options = {});

class FloorField {
 public:
  explicit FloorField(const FloorFieldOptions& options = {});
  FloorField(FloorField&& other) noexcept;
  FloorField& operator=(FloorField&& other) noexcept;
  ~FloorField();

  /// Everyone's wish for the next step, which will grant them all. It stays valid until the next
  /// call, and asking again before a step gives the same. The first call with a batch allocates;
  /// later ones only queue kernels, so a CUDA graph can capture them. A room that has restarted, or
  /// taken a step without asking, loses its trace. After `Rooms::set_state`, make a new crowd.
  Directions decide(const Rooms& rooms, Stream stream = nullptr);
  /// A packed plane of those who were still within their delay at the latest decision. It waits.
  [[nodiscard]] std::vector<std::uint64_t> not_started(std::int64_t room,
                                                       Stream stream = nullptr) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

Policy floor_field_policy(const FloorFieldOptions& options = {});

}  // namespace vacate
