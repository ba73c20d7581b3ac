// Prints a line for each kind of evidence: its five levels, then the posteriors of risk and time.

#include <print>

#include "vacate/bdi/beliefs.hpp"

int main(int argc, char** argv) {
  using namespace vacate;
  const BeliefNetwork network = argc > 1 ? BeliefNetwork::read(argv[1]) : BeliefNetwork();
  for (unsigned kind = 0; kind < Evidence::kKinds; ++kind) {
    const auto level = [&](unsigned node) { return Evidence::level(kind, node); };
    const Evidence seen{level(0), level(1), level(2), level(3), level(4)};
    for (const Reading each : {seen.fire, seen.smoke, seen.police, seen.crowd, seen.distance}) {
      std::print("{} ", kLevelNames[static_cast<std::size_t>(each)]);
    }
    const Belief& belief = network.infer(seen);
    for (const auto& node : {belief.risk, belief.time}) {
      for (const auto chance : node) std::print("{} ", chance);
    }
    std::println();
  }
}
