// The paper's two agents, and independent Q-learning.
#include <ATen/Parallel.h>
#include <c10/core/StreamGuard.h>

#include <format>

#include "agent.hpp"
#include "arithmetic.hpp"
#include "vacate/error.hpp"
#include "vacate/run_folder.hpp"

namespace vacate {
namespace learn {
namespace {

constexpr std::int64_t kPeoplePlane = 2;

at::TensorOptions on(const Rooms& rooms, at::ScalarType type) {
  return at::dtype(type).device(torch_device(rooms.device()));
}

at::Tensor network_input(const Rooms& rooms, const TrainOptions& options) {
  return empty_observation(rooms, options.precision == "bf16" ? at::kBFloat16 : at::kFloat,
                           at::MemoryFormat::ChannelsLast);
}

/// [N, count] in [0, 1). Every rank draws for all rooms, so a room's numbers are the same whatever
/// the ranks.
at::Tensor uniform(const Learner& learner, std::int64_t count) {
  const auto [first, mine, total] = learner.slice;
  return at::rand({total, count}, on(learner.rooms, at::kFloat)).narrow(0, first, mine);
}

/// `best`, or with chance `epsilon`, a number or a tensor, any of so many choices. One draw decides
/// both.
template <class Chance>
at::Tensor epsilon_greedy(const Learner& learner, const at::Tensor& best, std::int64_t choices,
                          const Chance& epsilon) {
  if constexpr (std::is_arithmetic_v<Chance>) {
    if (epsilon == 0) return best;
  }
  const at::Tensor draw = uniform(learner, best.size(1));
  const at::Tensor any = (draw / epsilon).mul_(choices).clamp_max_(choices - 1).to(at::kLong);
  return any.where(draw < epsilon, best);
}

/// The members of a `Transition`, beside the two states, that a loss reads. The step writes no
/// others.
using Reads = std::vector<at::Tensor Transition::*>;

/// An agent that learns from each transition once, as it happens.
class WithoutReplay : public Agent {
 public:
  WithoutReplay(const Rooms& rooms, const TrainOptions& options, const Reads& reads)
      : last_{.before = network_input(rooms, options), .after = network_input(rooms, options)} {
    const auto make = [&](at::Tensor Transition::* member, at::IntArrayRef shape,
                          at::ScalarType type) {
      if (std::ranges::contains(reads, member)) last_.*member = at::empty(shape, on(rooms, type));
    };
    const std::array per_cell{rooms.size(), rooms.cells()};
    make(&Transition::reward, rooms.size(), at::kFloat);
    make(&Transition::terminated, rooms.size(), at::kBool);
    make(&Transition::truncated, rooms.size(), at::kBool);
    make(&Transition::cell_rewards, per_cell, at::kFloat);
    make(&Transition::selected, per_cell, at::kBool);
    make(&Transition::moves, per_cell, at::kByte);
  }

  [[nodiscard]] StepTensors wanted() const override {
    return {.final_observation = last_.after,
            .reward = last_.reward,
            .terminated = last_.terminated,
            .truncated = last_.truncated,
            .cell_rewards = last_.cell_rewards,
            .selected = last_.selected,
            .moves = last_.moves};
  }

 protected:
  Transition last_;
  at::Tensor q_;  ///< the online network's output on `last_.before`, from `act` until `loss`
};

/// Selects A_1 ... A_p by the epsilon-p-greedy policy; the credit has the targets Y_i.
class Mdqn final : public WithoutReplay {
 public:
  Mdqn(const Rooms& rooms, const TrainOptions& options, Credit credit, const Reads& reads)
      : WithoutReplay(rooms, options, reads), credit_(std::move(credit)) {}

  [[nodiscard]] std::int64_t outputs() const override { return credit_.outputs; }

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
  at::Tensor inputs_;   ///< the network's for `last_.before`, from `act` until `loss`
  at::Tensor earlier_;  ///< those for the latest S', which is the next S unless a room restarts
};

/// Each person is a learner whose actions are the directions, and all share one network. For a
/// person who wished for a and went from cell i to cell j,
///   Y = r + gamma * Q_target(S', j, argmax_b Q_online(S', j, b)), or r once they have left or
///   died.
class IndependentQ final : public WithoutReplay {
 public:
  IndependentQ(const Rooms& rooms, const TrainOptions& options)
      : WithoutReplay(rooms, options,
                      {&Transition::cell_rewards, &Transition::selected, &Transition::moves}),
        wishes_(1 + rooms.config().neighbours),
        cells_(at::arange(rooms.cells(), on(rooms, at::kLong))) {
    std::vector<std::int64_t> strides{0};
    for (const auto [row, col] : kDirections) strides.push_back(row * rooms.cols() + col);
    strides_ = at::tensor(strides, on(rooms, at::kLong));
  }

  [[nodiscard]] std::int64_t outputs() const override { return wishes_; }

  TensorAction act(const Learner& learner) override {
    observe(learner.rooms, last_.before);
    const at::Tensor q = learner.online(last_.before);
    const at::Tensor wish =
        epsilon_greedy(learner, best(q.detach()), wishes_, learner.cell_epsilon);
    q_ = q.gather(1, wish.unsqueeze(1)).squeeze(1);
    return directions(learner.rooms, wish.to(at::kByte).contiguous());
  }

  at::Tensor loss(const Learner& learner) override {
    const at::Tensor j = cells_ + strides_.take(last_.moves.to(at::kLong));
    const at::Tensor choice = best(learner.bootstrap.online(last_.after)).unsqueeze(1);
    const at::Tensor next = learner.bootstrap.target(last_.after).gather(1, choice).squeeze(1);
    const at::Tensor inside = last_.after.select(1, kPeoplePlane).flatten(1);
    // A casualty is charged to the cell in which they died.
    const at::Tensor r = last_.cell_rewards + last_.cell_rewards.gather(1, j) * last_.moves.ne(0);
    const at::Tensor y = r.add((next * inside).gather(1, j), *learner.options.gamma);

    const at::Tensor errors =
        at::huber_loss(std::exchange(q_, {}), y, at::Reduction::None, learner.options.huber);
    const at::Tensor people = last_.selected.to(at::kFloat);
    return ((errors * people).sum(1) / people.sum(1).clamp_min(1)).mean();
  }

  /// [N, C] from [N, wishes, C]. On a CPU, `max` finds the index much faster than `argmax`.
  static at::Tensor best(const at::Tensor& q) { return std::get<1>(q.max(1)); }

 private:
  std::int64_t wishes_;
  at::Tensor cells_;    ///< int64 [C], each cell's index
  at::Tensor strides_;  ///< int64 [9], j - i for each code in `moves`
};

/// One cell a step, and double DQN on transitions drawn from each room's latest:
///   Y = R + gamma * Q_target(S', argmax_a Q_online(S', a)), or R if the room is empty.
class Dqn final : public Agent {
 public:
  Dqn(const Rooms& rooms, const Recipe& recipe)
      : replay_(*recipe.agent.replay),
        batch_(*recipe.agent.batch),
        observation_(network_input(rooms, recipe.training)),
        first_rows_(at::arange(rooms.size(), on(rooms, at::kLong)).mul_(replay_).unsqueeze(1)) {
    const auto field = [&](const at::Tensor& latest) {
      std::vector<std::int64_t> shape = latest.sizes().vec();
      shape.insert(shape.begin() + 1, replay_);
      return Field{latest, at::zeros(shape, latest.options())};
    };
    before_ = field(empty_observation(rooms, at::kLong));
    after_ = field(empty_observation(rooms, at::kLong));
    cell_ = field(at::empty(rooms.size(), on(rooms, at::kLong)));
    reward_ = field(at::empty(rooms.size(), on(rooms, at::kFloat)));
    terminated_ = field(at::empty(rooms.size(), on(rooms, at::kBool)));
    const at::Tensor bytes = at::arange(256, on(rooms, at::kLong)).unsqueeze(1);
    bits_ = bytes.bitwise_right_shift(at::arange(8, bytes.options()))
                .bitwise_and(1)
                .to(observation_.scalar_type());
  }

  [[nodiscard]] std::int64_t outputs() const override { return 1; }

  TensorAction act(const Learner& learner) override {
    observe(learner.rooms, before_.latest);
    observe(learner.rooms, observation_);
    const at::Tensor best = learner.bootstrap.online(observation_).argmax(2);
    cell_.latest.copy_(
        epsilon_greedy(learner, best, learner.rooms.cells(), learner.options.epsilon).squeeze(1));
    return one_cell(learner.rooms, cell_.latest);
  }

  [[nodiscard]] StepTensors wanted() const override {
    return {.final_observation = after_.latest,
            .reward = reward_.latest,
            .terminated = terminated_.latest};
  }

  at::Tensor loss(const Learner& learner) override {
    const at::Tensor oldest = learner.updates.remainder(replay_).view(1);
    for (const Field* field : {&before_, &after_, &cell_, &reward_, &terminated_}) {
      field->ring.index_copy_(1, oldest, field->latest.unsqueeze(1));
    }
    const at::Tensor newest = learner.updates.clamp_max(replay_ - 1);
    const at::Tensor places = (uniform(learner, batch_) * (newest + 1)).to(at::kLong);
    const at::Tensor rows = (places.minimum(newest) + first_rows_).flatten();
    const auto drawn = [&](const Field& field) {
      return field.ring.flatten(0, 1).index_select(0, rows);
    };

    const at::Tensor after = unpacked(drawn(after_));
    const at::Tensor best = learner.bootstrap.online(after).argmax(2, true);
    const at::Tensor next = learner.bootstrap.target(after).gather(2, best).flatten();
    const at::Tensor y =
        drawn(reward_).add_(next.masked_fill(drawn(terminated_), 0), *learner.options.gamma);
    const at::Tensor q = learner.online(unpacked(drawn(before_)));
    return at::mse_loss(q.gather(2, drawn(cell_).view({-1, 1, 1})).flatten(), y);
  }

  [[nodiscard]] std::map<std::string, at::Tensor> memory() const override {
    return {{"replay.before", before_.ring},
            {"replay.after", after_.ring},
            {"replay.cell", cell_.ring},
            {"replay.reward", reward_.ring},
            {"replay.terminated", terminated_.ring}};
  }

 private:
  struct Field {
    at::Tensor latest;  ///< [N, ...]
    at::Tensor ring;    ///< [N, replay, ...]
  };

  /// From packed observations [B, P, K] to the network's.
  [[nodiscard]] at::Tensor unpacked(const at::Tensor& words) const {
    const std::int64_t rows = observation_.size(2);
    const std::int64_t cols = observation_.size(3);
    return at::embedding(bits_, words.view(at::kByte).to(at::kInt))
        .flatten(2)
        .narrow(2, 0, rows * cols)
        .unflatten(2, {rows, cols})
        .contiguous(at::MemoryFormat::ChannelsLast);
  }

  std::int64_t replay_;
  std::int64_t batch_;
  at::Tensor observation_;
  at::Tensor first_rows_;  ///< int64 [N, 1], where each room's ring starts
  at::Tensor bits_;        ///< [256, 8], each byte's
  Field before_, after_, cell_, reward_, terminated_;
};

/// The policy that gives a network's outputs to `choose`.
Policy greedy(Network network, std::int64_t outputs,
              TensorAction (*choose)(const Rooms&, const at::Tensor& q)) {
  return [network = std::move(network), outputs, choose,
          latest = TensorAction()](Rooms& rooms) mutable {
    const c10::StreamGuard stream(c10::Stream(c10::Stream::DEFAULT, torch_device(rooms.device())));
    const at::NoGradGuard no_gradient;
    const auto arithmetic = Arithmetic::for_evaluation();
    const at::Tensor observation = network_input(rooms, {});
    observe(rooms, observation);
    latest = choose(rooms, network(observation, outputs));
    return latest.action;
  };
}

/// A design without its agent, which is all that a saved run needs.
Design network_design(const Rooms& rooms, const Recipe& recipe) {
  const TrainOptions& options = recipe.training;
  if (recipe.agent.agent == "mdqn") {
    return {.make = [&rooms, options] { return make_network(rooms, options); },
            .greedy = [credit = make_credit(rooms, options)](
                          const Network& network) { return greedy_policy(network, credit); }};
  }
  const bool dqn = recipe.agent.agent == "dqn";
  const std::int64_t outputs = dqn ? 1 : 1 + rooms.config().neighbours;
  const auto best_cell = [](const Rooms& batch, const at::Tensor& q) {
    return one_cell(batch, q.flatten(1).argmax(1));
  };
  const auto best_wishes = [](const Rooms& batch, const at::Tensor& q) {
    return directions(batch, IndependentQ::best(q).to(at::kByte).contiguous());
  };
  return {.make = [&rooms, options, outputs] { return make_network(rooms, options, outputs); },
          .greedy =
              [=](const Network& network) {
                return greedy(network, outputs, dqn ? +best_cell : +best_wishes);
              }};
}

}  // namespace

Design own_design(const Rooms& rooms, const TrainOptions& options, std::function<Network()> make,
                  Credit credit) {
  const Reads all{&Transition::reward,       &Transition::terminated, &Transition::truncated,
                  &Transition::cell_rewards, &Transition::selected,   &Transition::moves};
  auto agent = std::make_unique<Mdqn>(rooms, options, credit, all);
  return {std::move(agent), std::move(make), [credit = std::move(credit)](const Network& network) {
            return greedy_policy(network, credit);
          }};
}

Design built_in_design(const Rooms& rooms, const Recipe& recipe) {
  Design design = network_design(rooms, recipe);
  const TrainOptions& options = recipe.training;
  if (recipe.agent.agent == "dqn") {
    design.agent = std::make_unique<Dqn>(rooms, recipe);
  } else if (recipe.agent.agent == "iql") {
    design.agent = std::make_unique<IndependentQ>(rooms, options);
  } else {
    const Reads reads =
        options.credit == "person"
            ? Reads{&Transition::moves}
            : Reads{&Transition::terminated, &Transition::cell_rewards, &Transition::selected};
    design.agent = std::make_unique<Mdqn>(rooms, options, make_credit(rooms, options), reads);
  }
  return design;
}

}  // namespace learn

Policy load_policy(const std::filesystem::path& folder, const RoomsConfig& config) {
  const SavedRun run = read_run(folder);
  const Rooms room = training_rooms(config, {.count = 1});
  at::set_num_threads(room.config().threads);
  try {
    const learn::Design design = learn::network_design(room, run.recipe);
    const Network network = design.make();
    network.load(run.weights);
    network.module().to(torch_device(config.device));
    return design.greedy(network);
  } catch (const InputError& error) {
    throw InputError(std::format(
        "the network in {} does not fit these rooms ({}); add --config {} for the rooms that it "
        "was trained on. Only --network conv fits other sizes, and fire must stay on or off",
        folder.string(), error.what(), (folder / kSettingsFile).string()));
  }
}

}  // namespace vacate
