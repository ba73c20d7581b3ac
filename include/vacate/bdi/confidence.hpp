// How a BDI person's confidence moves, and what they learn from it (Lee and Son, section 2.2).
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>

#include "vacate/bdi/beliefs.hpp"

namespace vacate {

/// The confidence index falls in one of four equal bins, each with its upper edge.
inline constexpr int kStates = 4;
/// Actions are numbered from 0, so the paper's V, which changes nothing, is 4.
inline constexpr int kActions = 9;
inline constexpr int kNeutralAction = 4;
inline constexpr std::array<std::string_view, kActions> kActionNames{"I",  "II",  "III",  "IV", "V",
                                                                     "VI", "VII", "VIII", "IX"};

/// A number for each state and action.
using QMatrix = std::array<std::array<double, kActions>, kStates>;

/// A positive factor after an action: I to IV move 90, 70, 50 and 30% of high to low, and VI to IX
/// move 30, 50, 70 and 90% of low to high.
Distribution reshape(Distribution factor, int action);
/// m: the expected score, with low 1, medium 3 and high 5.
double expected_score(const Distribution& factor);
/// Equation 2, in the single precision in which a crowd computes it.
float next_confidence(float confidence, float deviation, float alpha);
/// From 0 to 3.
int confidence_state(float confidence);

/// What one planning teaches about the action of the planning before.
struct Lesson {
  float reward = 0;  ///< the change in confidence
  std::uint8_t state = 0;
  std::uint8_t action = 0;
  std::uint8_t next_state = 0;
  bool taught = false;  ///< otherwise the learner did not plan in this step

  bool operator==(const Lesson&) const = default;
};

/// Equation 1.
void take_lesson(QMatrix& q, const Lesson& lesson, double rate, double gamma);
/// Rows that sum to 1. A row with a negative entry has its minimum subtracted first, and a row of
/// equal entries becomes uniform.
QMatrix normalised(QMatrix q);

/// How people choose among the actions.
enum class Choice : std::uint8_t {
  none,     ///< always V: no learning
  greedy,   ///< the largest entry of the row, and any of equals
  softmax,  ///< the paper's: in proportion to the normalised row
  random    ///< uniformly, as in training
};
inline constexpr std::array<std::string_view, 4> kChoiceNames{"none", "greedy", "softmax",
                                                              "random"};

/// The probability of each action in each state.
QMatrix action_odds(Choice choice, const QMatrix& q = {});

/// The `q_matrix` of a JSON file, such as the result of `vacate bdi`.
QMatrix read_q_matrix(const std::filesystem::path& file);

}  // namespace vacate
