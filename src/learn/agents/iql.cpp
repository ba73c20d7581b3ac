// Independent Q-learning.
#include "evaluate/routes/routes.hpp"
#include "vacate/torch/agent.hpp"

namespace vacate::learn {
namespace {

/// Each person is a learner whose actions are the directions, and all share one network. For a
/// person who wished for a and went from cell i to cell j,
///   Y = r + gamma * Q_target(S', j, argmax_b Q_online(S', j, b)), or r once they have left or
///   died.
class IndependentQ final : public AgentWithoutReplay {
 public:
  IndependentQ(const Rooms& rooms, const TrainOptions& options)
      : AgentWithoutReplay(rooms, options,
                           {&Transition::cell_rewards, &Transition::selected, &Transition::moves}),
        wishes_(1 + rooms.config().neighbours),
        cells_(at::arange(rooms.cells(), options_on(rooms, at::kLong))) {
    std::vector<std::int64_t> strides;
    for (int code = 0; code < wishes_; ++code) strides.push_back(index_change(code, rooms.cols()));
    strides_ = at::tensor(strides, options_on(rooms, at::kLong));
  }

  TensorAction act(const Learner& learner) override {
    observe(learner.rooms, last_.before);
    const at::Tensor q = learner.online(last_.before);
    const at::Tensor wish = learner.epsilon_greedy(best(q.detach()), wishes_, learner.cell_epsilon);
    q_ = q.gather(1, wish.unsqueeze(1)).squeeze(1);
    return directions(learner.rooms, wish.to(at::kByte).contiguous());
  }

  at::Tensor loss(const Learner& learner) override {
    const at::Tensor j = cells_ + strides_.take(last_.moves.to(at::kLong));
    const at::Tensor choice = best(learner.bootstrap.online(last_.after)).unsqueeze(1);
    const at::Tensor next = learner.bootstrap.target(last_.after).gather(1, choice).squeeze(1);
    const at::Tensor inside = last_.after.select(1, route_plane::people).flatten(1);
    // A casualty is charged to the cell in which they died.
    const at::Tensor r = last_.cell_rewards + last_.cell_rewards.gather(1, j) * last_.moves.ne(0);
    const at::Tensor y = r.add((next * inside).gather(1, j), *learner.options.gamma);

    const at::Tensor errors =
        at::huber_loss(std::exchange(q_, {}), y, at::Reduction::None, *learner.options.huber);
    const at::Tensor people = last_.selected.to(at::kFloat);
    return ((errors * people).sum(1) / people.sum(1).clamp_min(1)).mean();
  }

  /// [N, C] from [N, wishes, C]. On a CPU, `max` finds the index much faster than `argmax`.
  static at::Tensor best(const at::Tensor& q) { return std::get<1>(q.max(1)); }

 private:
  at::Tensor q_;  ///< of the wishes, from `act` until `loss`
  std::int64_t wishes_;
  at::Tensor cells_;    ///< int64 [C], each cell's index
  at::Tensor strides_;  ///< int64 [wishes], j - i for each code in `moves`
};

}  // namespace

AgentKind iql() {
  const auto wishes = [](const Rooms& rooms, const TrainOptions&) {
    return 1 + rooms.config().neighbours;
  };
  return {.name = "iql",
          .summary = "lets each person pick a direction",
          .outputs = wishes,
          .make =
              [](const Rooms& rooms, const Recipe& recipe) {
                return std::make_unique<IndependentQ>(rooms, recipe.training);
              },
          .greedy =
              [=](const Network& network, const Rooms& rooms, const TrainOptions& options) {
                const auto best = [](const at::Tensor& q) {
                  return IndependentQ::best(q).to(at::kByte);
                };
                return greedy_policy(network, wishes(rooms, options), best, directions);
              }};
}

}  // namespace vacate::learn
