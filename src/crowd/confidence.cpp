#include "vacate/bdi/confidence.hpp"

#include <algorithm>
#include <numeric>

#include "base/check_range.hpp"
#include "crowd/ground.hpp"
#include "crowd/rules/bdi_view.hpp"

namespace vacate {

Distribution reshape(Distribution factor, int action) {
  constexpr std::array<double, kActions> kShares{0.9, 0.7, 0.5, 0.3, 0, 0.3, 0.5, 0.7, 0.9};
  check_range("--action", action, 0, kActions - 1);
  auto& [low, medium, high] = factor;
  const double raised = kShares[action] * (action < kNeutralAction ? -high : low);
  high += raised;
  low -= raised;
  return factor;
}

double expected_score(const Distribution& factor) {
  return factor[0] + 3 * factor[1] + 5 * factor[2];
}

float next_confidence(float confidence, float deviation, float alpha) {
  return crowd::moved_confidence(confidence, std::clamp(deviation, 0.0F, 64.0F), alpha);
}

int confidence_state(float confidence) { return crowd::state_of(confidence); }

void take_lesson(QMatrix& q, const Lesson& lesson, double rate, double gamma) {
  const double best = std::ranges::max(q.at(lesson.next_state));
  double& value = q.at(lesson.state).at(lesson.action);
  value = (1 - rate) * value + rate * (lesson.reward + gamma * best);
}

QMatrix normalised(QMatrix q) {
  for (auto& row : q) {
    const auto [least, most] = std::ranges::minmax(row);
    for (double& value : row) value = least == most ? 1 : value - std::min(least, 0.0);
    const double sum = std::accumulate(row.begin(), row.end(), 0.0);
    for (double& value : row) value /= sum;
  }
  return q;
}

QMatrix action_odds(Choice choice, const QMatrix& q) {
  if (choice == Choice::softmax) return normalised(q);
  if (choice == Choice::random) return normalised({});
  QMatrix odds{};
  for (int state = 0; state < kStates; ++state) {
    const double best = std::ranges::max(q[state]);
    for (int action = 0; action < kActions; ++action) {
      const bool taken =
          choice == Choice::greedy ? q[state][action] == best : action == kNeutralAction;
      odds[state][action] = taken ? 1 : 0;
    }
  }
  return normalised(odds);
}

}  // namespace vacate
