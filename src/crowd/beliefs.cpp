// Exact inference, by one pass over the joint distribution of the seven nodes.
#include "vacate/bdi/beliefs.hpp"

#include <algorithm>
#include <format>
#include <numeric>

#include "crowd/tables.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

constexpr unsigned kNodes = kBeliefNodes.size();
constexpr unsigned kPerceived = 5;
constexpr unsigned kRisk = 5;
constexpr unsigned kTime = 6;
constexpr unsigned kWorlds = 2187;  // 3^7

void refuse_cycles(const crowd::Tables& tables) {
  std::array<bool, kNodes> rooted{};
  for (unsigned pass = 0; pass < kNodes; ++pass) {
    for (unsigned node = 0; node < kNodes; ++node) {
      rooted[node] = std::ranges::all_of(tables[node].given, [&](unsigned i) { return rooted[i]; });
    }
  }
  if (const auto* node = std::ranges::find(rooted, false); node != rooted.end()) {
    throw InputError(std::format("what \"{}\" is given leads round in a cycle: remove one link",
                                 kBeliefNodes[node - rooted.begin()]));
  }
}

double probability_of(const std::array<unsigned, kNodes>& levels, const crowd::Tables& tables) {
  double probability = 1;
  for (unsigned node = 0; node < kNodes; ++node) {
    unsigned row = 0;
    for (const unsigned given : tables[node].given) row = 3 * row + levels[given];
    probability *= tables[node].rows[row][levels[node]];
  }
  return probability;
}

[[noreturn]] void refuse_impossible(unsigned evidence) {
  std::string seen;
  for (unsigned node = 0; node < kPerceived; ++node) {
    const auto level = static_cast<unsigned>(Evidence::level(evidence, node));
    if (level == 3) continue;
    seen +=
        std::format("{}{} {}", seen.empty() ? "" : ", ", kBeliefNodes[node], kLevelNames[level]);
  }
  throw InputError(std::format(
      "the tables give \"{}\" the probability 0, but a person may see it: put a small number in "
      "place of the 0",
      seen));
}

}  // namespace

BeliefNetwork::BeliefNetwork() : BeliefNetwork(std::string(crowd::built_in_tables())) {}

BeliefNetwork::BeliefNetwork(std::string json)
    : text_(std::move(json)), posteriors_(Evidence::kKinds) {
  const crowd::Tables tables = crowd::parse_tables(text_);
  refuse_cycles(tables);
  for (unsigned world = 0; world < kWorlds; ++world) {
    std::array<unsigned, kNodes> levels{};
    for (unsigned node = 0, rest = world; node < kNodes; ++node, rest /= 3) levels[node] = rest % 3;
    const double probability = probability_of(levels, tables);
    // A world agrees with the evidence that hides any of its nodes.
    for (unsigned hidden = 0; hidden < 1U << kPerceived; ++hidden) {
      unsigned evidence = 0;
      for (unsigned node = 0; node < kPerceived; ++node) {
        evidence |= ((hidden >> node & 1U) != 0 ? 3 : levels[node]) << 2 * node;
      }
      posteriors_[evidence].risk[levels[kRisk]] += probability;
      posteriors_[evidence].time[levels[kTime]] += probability;
    }
  }
  // From the least that is seen, so that a refusal names no more than it must.
  for (unsigned evidence = Evidence::kKinds; evidence-- > 0;) {
    Belief& belief = posteriors_[evidence];
    const double total = std::accumulate(belief.risk.begin(), belief.risk.end(), 0.0);
    if (total <= 0) refuse_impossible(evidence);
    for (double& probability : belief.risk) probability /= total;
    for (double& probability : belief.time) probability /= total;
  }
}

}  // namespace vacate
