// The paper's MDQN.
#include "learn/agents/mdqn.hpp"

#include "learn/architecture.hpp"

namespace vacate::learn {
namespace {

/// Selects A_1 ... A_p by the epsilon-p-greedy policy; the credit has the targets Y_i.
class Mdqn final : public AgentWithoutReplay {
 public:
  Mdqn(const Rooms& rooms, const TrainOptions& options, Credit credit, const Reads& reads)
      : AgentWithoutReplay(rooms, options, reads), credit_(std::move(credit)) {}

  TensorAction act(const Learner& learner) override {
    observe(learner.rooms, last_.before);
    inputs_ = credit_.inputs(last_.before, earlier_);
    q_ = learner.online(inputs_);
    TensorAction chosen =
        scores(learner.rooms, credit_.scores(q_.detach(), inputs_), learner.options.epsilon);
    std::get<Scores>(chosen.action).live_cell_epsilon =
        learner.cell_epsilon.const_data_ptr<double>();
    return chosen;
  }

  at::Tensor loss(const Learner& learner) override {
    Transition seen = last_;
    seen.before = std::exchange(inputs_, {});
    seen.after = credit_.inputs(last_.after, {});
    // In place, since a graph's next replay looks where this one did.
    if (!seen.after.is_same(last_.after)) {
      earlier_ = earlier_.defined() ? earlier_.copy_(seen.after) : seen.after.clone();
    }
    return credit_.loss(std::exchange(q_, {}), seen, learner.bootstrap);
  }

 private:
  Credit credit_;
  at::Tensor q_;        ///< the online network's output on `inputs_`
  at::Tensor inputs_;   ///< the network's for `last_.before`, from `act` until `loss`
  at::Tensor earlier_;  ///< those for the latest S', which is the next S unless a room restarts
};

}  // namespace

std::unique_ptr<Agent> make_mdqn(const Rooms& rooms, TrainOptions options, Credit credit) {
  const Mdqn::Reads all{&Transition::reward,       &Transition::terminated, &Transition::truncated,
                        &Transition::cell_rewards, &Transition::selected,   &Transition::moves};
  options.distances = credit.distances;
  return std::make_unique<Mdqn>(rooms, options, std::move(credit), all);
}

Recipe paper_settings() {
  return {{.train_episodes = 1300},
          {.credit = "shared",
           .network = "paper",
           .rooms = 1,
           .gamma = 0.9,
           .epsilon = 0.1,
           .cell_epsilon = 0,
           .target_every = 40,
           .optimizer = "adagrad",
           .rate = 0.01,
           .ramp = 0,
           .precision = "fp32"}};
}

AgentKind mdqn() {
  return {.name = "mdqn",
          .summary = "selects p cells a step",
          .paper = paper_settings(),
          .takes_credit = true,
          .outputs = [](const Rooms&, const TrainOptions& options) { return outputs_of(options); },
          .make =
              [](const Rooms& rooms, const Recipe& recipe) {
                const TrainOptions& options = recipe.training;
                const auto reads =
                    options.credit == "person"
                        ? Mdqn::Reads{&Transition::moves}
                        : Mdqn::Reads{&Transition::terminated, &Transition::cell_rewards,
                                      &Transition::selected};
                return std::make_unique<Mdqn>(rooms, options, make_credit(rooms, options), reads);
              },
          .greedy =
              [](const Network& network, const Rooms& rooms, const TrainOptions& options) {
                return greedy_policy(network, make_credit(rooms, options));
              }};
}

}  // namespace vacate::learn
