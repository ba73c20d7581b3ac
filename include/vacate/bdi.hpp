// A crowd of people who perceive, plan, and gain or lose confidence (Lee and Son).
// docs/crowds.md has the rules, and says which are the paper's.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "vacate/base/options.hpp"
#include "vacate/bdi/confidence.hpp"
#include "vacate/floor_field.hpp"

namespace vacate {

/// People weigh a route to every exit, so a plan may have at most so many.
inline constexpr int kMostBdiExits = 64;

struct BdiOptions {
  double alpha = 0.5;
  double first_confidence = 0.5;
  std::string deviation = "reshaped";
  std::optional<std::string> beliefs;

  double novices = 0.5;
  int police = 6;
  std::vector<std::string> posts;
  std::optional<std::string> bomb;
  double blast = 1.2;

  double least_speed = 0.6;
  double most_speed = 1;
  int least_horizon = 4;
  int most_horizon = 20;
  double friction = FloorFieldOptions{}.friction;

  double sight = 10;
  double smoke_sight = 1.2;
  double earshot = 4;
  double follow = 2;
  double medium_distance = 10;
  double high_distance = 25;
  double medium_crowd = 0.7;
  double high_crowd = 2;

  static void fields(auto& self, auto&& field) {
    field("alpha", self.alpha, "BDI: how far one prediction moves confidence");
    field("first-confidence", self.first_confidence, "BDI: confidence at the start");
    field("deviation", self.deviation,
          "BDI: whether a prediction meets the next belief reshaped by the same action, or raw",
          Choices{"reshaped", "raw"});
    field("beliefs", self.beliefs, "BDI: a JSON file of the belief network's tables", Use::input());
    field("novices", self.novices, "BDI: chance that a person is a novice, and not a commuter");
    field("police", self.police, "BDI: officers, at random posts");
    field("post", self.posts, "BDI: an officer's post, ROW,COL, in place of the random ones");
    field("bomb", self.bomb, "BDI: ROW,COL or none; by default the middle, if nothing else burns");
    field("blast", self.blast, "BDI: metres around the bomb that burn from the start");
    field("least-speed", self.least_speed, "BDI: chance of moving in a step at confidence 0");
    field("most-speed", self.most_speed, "BDI: the same at confidence 1");
    field("least-horizon", self.least_horizon, "BDI: steps planned ahead at confidence 0");
    field("most-horizon", self.most_horizon, "BDI: the same at confidence 1");
    field("friction", self.friction, "Crowds: chance that nobody gets a cell which several want");
    field("sight", self.sight, "BDI: metres within which a novice notices an exit");
    field("smoke-sight", self.smoke_sight, "BDI: metres of smoke that people see through");
    field("earshot", self.earshot, "BDI: metres within which an officer is heard");
    field("follow", self.follow, "BDI: metres within which a lost novice finds someone to follow");
    field("medium-distance", self.medium_distance, "BDI: metres from which a route is medium");
    field("high-distance", self.high_distance, "BDI: metres from which it is long");
    field("medium-crowd", self.medium_crowd, "BDI: people per square metre of a medium crowd");
    field("high-crowd", self.high_crowd, "BDI: the same for a dense one");
  }
};

/// Options that have been checked, and the network that they name.
struct BdiModel {
  explicit BdiModel(BdiOptions given = {});

  BdiOptions options;
  BeliefNetwork beliefs;
};

/// `config`, with the bomb's fire drawn into its plans, and a step limit that allows for friction
/// and slow walkers unless it has one.
RoomsConfig bdi_config(RoomsConfig config, const BdiModel& model);

/// Who reshapes their beliefs, and how.
struct Habits {
  QMatrix odds = action_odds(Choice::none);
  /// So many people of each room, drawn at random, follow `odds` and report their lessons; the rest
  /// reshape nothing. With 0 everyone follows `odds`, and nobody reports.
  int learners = 0;
};

/// A whole crowd's habits, in the words of the command line.
struct HabitOptions {
  std::optional<std::string> q_matrix;
  std::string choice = "greedy";

  static void fields(auto& self, auto&& field) {
    field("q-matrix", self.q_matrix,
          "BDI: the result.json of 'vacate bdi', for people who have learnt", Use::input());
    field("choice", self.choice, "BDI: how they choose actions from that matrix",
          Choices{"greedy", "softmax"});
  }
};

/// Without a matrix nobody reshapes a belief.
Habits make_habits(const HabitOptions& options);

struct BdiPerson {
  std::uint32_t cell = 0;  ///< where they are, or were last
  bool inside = false;
  bool novice = false;
  int exit = 0;  ///< the one that they intend, as `find_exits` orders them
  float confidence = 0;

  bool operator==(const BdiPerson&) const = default;
};

class BdiCrowd {
 public:
  explicit BdiCrowd(const BdiModel& model, const Habits& habits = {});
  BdiCrowd(BdiCrowd&& other) noexcept;
  BdiCrowd& operator=(BdiCrowd&& other) noexcept;
  ~BdiCrowd();

  /// As `FloorField::decide`. The crowd takes its people to have moved as they wished, so step the
  /// rooms with this action. A room that has restarted, or taken a step without asking, gets new
  /// people.
  Directions decide(const Rooms& rooms, Stream stream = nullptr);

  // These describe the last `decide`, and wait for the stream.
  /// [N, most people] in the order of the cells where they started. Those who have gone keep their
  /// last value, and places that nobody fills hold NaN.
  [[nodiscard]] std::vector<float> confidence(Stream stream = nullptr) const;
  /// [N, learners]
  [[nodiscard]] std::vector<Lesson> lessons(Stream stream = nullptr) const;
  [[nodiscard]] std::vector<BdiPerson> people(std::int64_t room, Stream stream = nullptr) const;
  /// The cells of the officers whose posts have not burnt.
  [[nodiscard]] std::vector<std::uint32_t> posts(std::int64_t room, Stream stream = nullptr) const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

Policy bdi_policy(const BdiModel& model, const Habits& habits = {});

}  // namespace vacate
