#pragma once

#include "vacate/torch/agent.hpp"

namespace vacate::learn {

/// MDQN with a user's credit, whose loss may read all of a `Transition`.
std::unique_ptr<Agent> make_mdqn(const Rooms& rooms, TrainOptions options, Credit credit);
/// The settings of the paper, which its DQN shares.
Recipe paper_settings();

}  // namespace vacate::learn
