#include "vacate/torch/credit.hpp"

#include <ATen/TensorOperators.h>
#include <ATen/core/Reduction.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/constant_pad_nd.h>
#include <ATen/ops/huber_loss.h>
#include <ATen/ops/tensor.h>

#include "architecture.hpp"
#include "vacate/torch/rooms.hpp"

namespace vacate {
namespace {

enum Plane : std::uint8_t { kWalls, kExits, kPeople, kFire };

/// Float32 [N, C].
at::Tensor plane(const at::Tensor& observation, Plane which) {
  return observation.select(1, which).flatten(1).to(at::kFloat);
}

/// The mean over the cells that count ([N, C] of 0 and 1) in each room, then over the rooms.
at::Tensor mean_by_room(const at::Tensor& errors, const at::Tensor& counts) {
  const at::Tensor weights = counts / (counts.sum(1, true).clamp_min(1) * counts.size(0));
  return (errors * weights).sum();
}

/// The paper's: Y_i = R_i + gamma * Q_target(S', argmax_a Q_online(S', a)) for each selected cell.
Credit shared_credit(double gamma) {
  return {
      .scores = [](const at::Tensor& q, const at::Tensor&) { return q.squeeze(1).contiguous(); },
      .loss =
          [gamma](const at::Tensor& q, const Transition& step, const Bootstrap& networks) {
            const at::Tensor best = networks.online(step.after).squeeze(1).argmax(1, true);
            const at::Tensor next = networks.target(step.after).squeeze(1).gather(1, best);
            const at::Tensor y =
                step.cell_rewards.add(next.masked_fill(step.terminated.unsqueeze(1), 0), gamma);
            return mean_by_room((q.squeeze(1) - y).square(), step.selected.to(at::kFloat));
          }};
}

/// Float32 [N, C]: 1 on the open cells that some person could step into.
at::Tensor enterable(const at::Tensor& observation, int neighbours) {
  const std::int64_t rows = observation.size(2);
  const std::int64_t cols = observation.size(3);
  const at::Tensor people = observation.select(1, kPeople);
  const at::Tensor not_wall = observation.select(1, kWalls).neg().add_(1);
  const auto framed = [](const at::Tensor& grid) {
    return at::constant_pad_nd(grid, {1, 1, 1, 1});
  };
  const auto beside = [&](const at::Tensor& frame, int row, int col) {
    return frame.narrow(1, 1 + row, rows).narrow(2, 1 + col, cols);
  };

  const at::Tensor people_frame = framed(people);
  const at::Tensor not_wall_frame = neighbours > 4 ? framed(not_wall) : at::Tensor();
  at::Tensor candidates;
  for (const auto [row, col] : std::span(kDirections).first(neighbours)) {
    at::Tensor person = beside(people_frame, row, col);
    if (row != 0 && col != 0) {
      person = person * beside(not_wall_frame, row, 0) * beside(not_wall_frame, 0, col);
    }
    candidates = candidates.defined() ? candidates + person : person;
  }
  at::Tensor open = not_wall - people;
  if (observation.size(1) > kFire) open -= observation.select(1, kFire);
  return open.minimum(candidates).flatten(1).to(at::kFloat);
}

enum Output : std::uint8_t { kValue, kStay, kGain };

/// For a person who went from cell i to cell j:
///   y = r + gamma * value_target(S', j), the value being 0 once they have left or died
///   value(S, i)                       is fitted to  y
///   stay(S, i) + gain(S, j) if moved  is fitted to  y - value_target(S, i)
struct PersonLoss {
  double gamma;
  double huber;
  Rewards rewards;
  at::Tensor cells;    ///< int64 [C], each cell's index
  at::Tensor strides;  ///< int64 [9], j - i for each code in `moves`

  at::Tensor operator()(const at::Tensor& output, const Transition& step,
                        const Bootstrap& networks) const {
    const at::Tensor j = cells + strides.take(step.moves.to(at::kLong));
    const at::Tensor moved = step.moves.ne(0).to(at::kFloat);
    const at::Tensor left = plane(step.before, kExits).gather(1, j);
    const at::Tensor inside = plane(step.after, kPeople).gather(1, j);
    const at::Tensor died = (left + inside).neg_().add_(1);
    const at::Tensor r = moved.mul(rewards.move - rewards.nobody)
                             .add_(rewards.nobody)
                             .add_(left, rewards.exit - rewards.move)
                             .add_(died, *rewards.casualty);

    // One pass of the target network serves both states.
    const auto values =
        networks.target(at::cat({step.before, step.after})).select(1, kValue).chunk(2);
    const at::Tensor y = r.addcmul(inside, values[1].gather(1, j), gamma);

    const auto heads = output.unbind(1);
    const at::Tensor advantage = heads[kStay] + moved * heads[kGain].gather(1, j);
    const at::Tensor errors = at::huber_loss(heads[kValue], y, at::Reduction::None, huber) +
                              at::huber_loss(advantage, y - values[0], at::Reduction::None, huber);
    return mean_by_room(errors, plane(step.before, kPeople));
  }
};

Credit person_credit(const Rooms& rooms, double gamma, double huber) {
  const at::TensorOptions index = at::dtype(at::kLong).device(torch_device(rooms.device()));
  std::vector<std::int64_t> strides{0};
  for (const auto [row, col] : kDirections) strides.push_back(row * rooms.cols() + col);
  Rewards rewards = rooms.config().rewards;
  rewards.casualty = rooms.casualty_reward();
  return {.scores =
              [neighbours = rooms.config().neighbours](const at::Tensor& output,
                                                       const at::Tensor& observation) {
                return (output.select(1, kGain) * enterable(observation, neighbours)).contiguous();
              },
          .loss = PersonLoss{gamma, huber, rewards, at::arange(rooms.cells(), index),
                             at::tensor(strides, index)}};
}

}  // namespace

Credit make_credit(const Rooms& rooms, const TrainOptions& options) {
  const TrainOptions full = with_defaults(options, rooms.device());
  Credit credit = full.credit == "person" ? person_credit(rooms, *full.gamma, full.huber)
                                          : shared_credit(*full.gamma);
  credit.outputs = learn::outputs_of(full);
  return credit;
}

}  // namespace vacate
