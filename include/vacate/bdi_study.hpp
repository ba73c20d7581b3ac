// Lee and Son's experiment: learn a Q matrix over many evacuations, then test crowds that use it.
#pragma once

#include <cstdint>
#include <string>
#include <utility>
#include <vector>

#include "vacate/bdi.hpp"
#include "vacate/evaluate.hpp"

namespace vacate {

struct StudyOptions {
  double rate = 0.7;
  double gamma = 0.5;
  int training = 200;
  int tests = 100;
  int learners = 100;
  bool sweep = false;

  static void fields(auto& self, auto&& field) {
    field("rate", self.rate, "The learning rate");
    field("gamma", self.gamma, "The discount");
    field("training", self.training, "Replications to learn from, one after another");
    field("tests", self.tests, "Replications for each way of choosing actions");
    field("learners", self.learners, "People who each learn a matrix; the paper has 1");
    field("sweep", self.sweep, "Also try alpha, rate and gamma at 0.3, 0.5, 0.7 and 0.9 each");
  }
};

/// Confidence is looked at every so many steps, from step 0.
inline constexpr int kConfidenceSteps = 5;

/// The test replications of a crowd in which everyone chooses actions in one way.
struct CrowdTest {
  Evaluation evaluation;
  /// Per look, over the replications. Those who have left or died keep their last value.
  std::vector<Estimate> confidence;
  /// Per look, the standard deviation between the people of a room, averaged over the replications.
  std::vector<double> spread;
};

struct StudySetting {
  double alpha = 0;
  double rate = 0;
  double gamma = 0;
  std::array<std::int64_t, kStates> lessons{};  ///< of all learners, by state
  QMatrix q_matrix{};                           ///< the learners' mean, normalised
  QMatrix first_q_matrix{};                     ///< that of the first learner alone, normalised
  /// By `Choice`: none, greedy and softmax, the last two with `q_matrix`.
  std::array<CrowdTest, 3> tests;
};

struct Study {
  StudySetting chosen;              ///< the one that the options give
  std::vector<StudySetting> sweep;  ///< empty, or 64: by alpha, then rate, then gamma
};

/// Refuses what `run_study` would, at no cost. `config` comes from `bdi_config`.
void check_study(const RoomsConfig& config, const BdiModel& model, const StudyOptions& options);
/// Training replication i is room number i, and test i is start i of an evaluation. The result is
/// the same on every device and for any number of threads. `on_progress` is called on this thread.
Study run_study(const RoomsConfig& config, const BdiModel& model, const StudyOptions& options = {},
                const OnProgress& on_progress = {});

/// The keys of `vacate bdi --json`.
Record to_record(const Study& study);
/// Tables for a person to read.
std::string describe(const Study& study);
/// The names and texts of its CSV files and SVG plots.
std::vector<std::pair<std::string, std::string>> to_files(const Study& study);

}  // namespace vacate
