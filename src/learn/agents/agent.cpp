#include "vacate/torch/agent.hpp"

#include <algorithm>

namespace vacate {

at::Tensor Learner::uniform(std::int64_t count) const {
  return at::rand({slice.total, count}, options_on(rooms, at::kFloat))
      .narrow(0, slice.first, slice.count);
}

at::Tensor Learner::epsilon_greedy(const at::Tensor& best, std::int64_t choices,
                                   const at::Tensor& epsilon) const {
  // One draw decides both whether and what.
  const at::Tensor draw = uniform(best.size(1));
  const at::Tensor any = (draw / epsilon).mul_(choices).clamp_max_(choices - 1).to(at::kLong);
  return any.where(draw < epsilon, best);
}

at::Tensor network_input(const Rooms& rooms, const TrainOptions& options) {
  return empty_observation(rooms, options.precision == "bf16" ? at::kBFloat16 : at::kFloat,
                           at::MemoryFormat::ChannelsLast, options.distances.value_or(false));
}

AgentWithoutReplay::AgentWithoutReplay(const Rooms& rooms, const TrainOptions& options,
                                       const Reads& reads)
    : last_{.before = network_input(rooms, options), .after = network_input(rooms, options)} {
  const auto make = [&](at::Tensor Transition::* member, at::IntArrayRef shape,
                        at::ScalarType type) {
    if (std::ranges::contains(reads, member))
      last_.*member = at::empty(shape, options_on(rooms, type));
  };
  const std::array per_cell{rooms.size(), rooms.cells()};
  make(&Transition::reward, rooms.size(), at::kFloat);
  make(&Transition::terminated, rooms.size(), at::kBool);
  make(&Transition::truncated, rooms.size(), at::kBool);
  make(&Transition::cell_rewards, per_cell, at::kFloat);
  make(&Transition::selected, per_cell, at::kBool);
  make(&Transition::moves, per_cell, at::kByte);
}

StepTensors AgentWithoutReplay::wanted() const {
  return {.final_observation = last_.after,
          .reward = last_.reward,
          .terminated = last_.terminated,
          .truncated = last_.truncated,
          .cell_rewards = last_.cell_rewards,
          .selected = last_.selected,
          .moves = last_.moves};
}

}  // namespace vacate
