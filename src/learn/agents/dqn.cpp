// The paper's DQN.
#include <format>

#include "base/check_range.hpp"
#include "learn/agents/mdqn.hpp"

namespace vacate::learn {
namespace {

/// One cell a step, and double DQN on transitions drawn from each room's latest:
///   Y = R + gamma * Q_target(S', argmax_a Q_online(S', a)), or R if the room is empty.
class Dqn final : public Agent {
 public:
  Dqn(const Rooms& rooms, const Recipe& recipe)
      : replay_(*recipe.agent.replay),
        batch_(*recipe.agent.batch),
        epsilon_(at::full({}, recipe.training.epsilon, options_on(rooms, at::kDouble))),
        observation_(network_input(rooms, recipe.training)),
        first_rows_(
            at::arange(rooms.size(), options_on(rooms, at::kLong)).mul_(replay_).unsqueeze(1)) {
    const auto field = [&](const at::Tensor& latest) {
      std::vector<std::int64_t> shape = latest.sizes().vec();
      shape.insert(shape.begin() + 1, replay_);
      return Field{latest, at::zeros(shape, latest.options())};
    };
    before_ = field(empty_observation(rooms, at::kLong));
    after_ = field(empty_observation(rooms, at::kLong));
    cell_ = field(at::empty(rooms.size(), options_on(rooms, at::kLong)));
    reward_ = field(at::empty(rooms.size(), options_on(rooms, at::kFloat)));
    terminated_ = field(at::empty(rooms.size(), options_on(rooms, at::kBool)));
    const at::Tensor bytes = at::arange(256, options_on(rooms, at::kLong)).unsqueeze(1);
    bits_ = bytes.bitwise_right_shift(at::arange(8, bytes.options()))
                .bitwise_and(1)
                .to(observation_.scalar_type());
  }

  TensorAction act(const Learner& learner) override {
    observe(learner.rooms, before_.latest);
    observe(learner.rooms, observation_);
    const at::Tensor best = learner.bootstrap.online(observation_).argmax(2);
    cell_.latest.copy_(learner.epsilon_greedy(best, learner.rooms.cells(), epsilon_).squeeze(1));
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
    const at::Tensor places = (learner.uniform(batch_) * (newest + 1)).to(at::kLong);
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
  at::Tensor epsilon_;
  at::Tensor observation_;
  at::Tensor first_rows_;  ///< int64 [N, 1], where each room's ring starts
  at::Tensor bits_;        ///< [256, 8], each byte's
  Field before_, after_, cell_, reward_, terminated_;
};

void size_replay(Recipe& recipe, const RoomsConfig& config) {
  AgentOptions& options = recipe.agent;
  check_range("--replay", options.replay, 1, 1 << 24);  // a float32 draw must reach every place
  check_range("--batch", options.batch, 1, 1 << 20);
  const std::int64_t rooms = *recipe.training.rooms;
  options.replay = options.replay.value_or(500);
  options.batch = options.batch.value_or(4);

  TrainOptions replayed = recipe.training;
  replayed.rooms = std::min<std::int64_t>(rooms * *options.batch, kFirstEvaluationRoom);
  try {
    sized_for(replayed, config);
  } catch (const InputError&) {
    throw InputError(std::format(
        "replaying {} transitions from each of {} rooms does not fit {}; lower --batch or --rooms",
        *options.batch, rooms, config.device.name()));
  }

  RoomsConfig one = config;
  one.rooms = 1;
  // Two states, a cell, a reward and a flag; a checkpoint makes three more copies for a moment.
  const auto transition = 2 * Rooms(one).observation_bytes(Format::packed) + 13;
  const double bytes =
      4 * static_cast<double>(transition) * static_cast<double>(rooms * *options.replay);
  const auto free =
      static_cast<double>(std::min(config.device.free_memory(), Device().free_memory()));
  if (bytes > free) {
    constexpr double kGiB = 1 << 30;
    throw InputError(std::format(
        "a replay of {} transitions for each of {} rooms needs about {:.1f} GiB, and {:.1f} GiB "
        "are free; lower --replay or --rooms",
        *options.replay, rooms, bytes / kGiB, free / kGiB));
  }
}

}  // namespace

AgentKind dqn() {
  Recipe paper = paper_settings();
  paper.agent.replay = 500;
  paper.agent.batch = 100;
  return {.name = "dqn",
          .summary = "selects one",
          .defaults = {.credit = "shared", .epsilon = 0.1, .cell_epsilon = 0},
          .paper = paper,
          .takes_replay = true,
          .one_cell = true,
          .outputs = [](const Rooms&, const TrainOptions&) { return 1; },
          .make = [](const Rooms& rooms,
                     const Recipe& recipe) { return std::make_unique<Dqn>(rooms, recipe); },
          .greedy =
              [](const Network& network, const Rooms&, const TrainOptions&) {
                const auto best = [](const at::Tensor& q) { return q.flatten(1).argmax(1); };
                return greedy_policy(network, 1, best, one_cell);
              },
          .size = size_replay};
}

}  // namespace vacate::learn
