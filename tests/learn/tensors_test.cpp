// Tensors in and out of the rooms, and the credits' targets against values worked out by hand.
#include <ATen/ATen.h>
#include <c10/core/StreamGuard.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include "evaluate/routes/routes.hpp"
#include "fixtures.hpp"
#include "vacate/evaluate.hpp"
#include "vacate/torch/network.hpp"
#include "vacate/torch/rooms.hpp"

namespace vacate {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;
using Values = std::vector<float>;

Values values(const at::Tensor& tensor) {
  const at::Tensor flat = tensor.detach().to(at::kCPU, at::kFloat).contiguous();
  return {flat.data_ptr<float>(), flat.data_ptr<float>() + flat.numel()};
}

at::Tensor row(const Values& cells, at::ScalarType type = at::kFloat) {
  return at::tensor(cells).to(type).unsqueeze(0);
}

StepTensors every_output(const Rooms& rooms) {
  const auto empty = [&](at::IntArrayRef shape, at::ScalarType type) {
    return at::empty(shape, at::dtype(type).device(torch_device(rooms.device())));
  };
  const std::int64_t n = rooms.size();
  return {.observation = empty_observation(rooms),
          .final_observation = empty_observation(rooms, at::kFloat, at::MemoryFormat::ChannelsLast),
          .people = empty({n, rooms.words()}, at::kLong),
          .reward = empty(n, at::kFloat),
          .terminated = empty(n, at::kBool),
          .truncated = empty(n, at::kBool),
          .cell_rewards = empty({n, rooms.cells()}, at::kFloat),
          .selected = empty({n, rooms.cells()}, at::kBool),
          .moves = empty({n, rooms.cells()}, at::kByte)};
}

TEST(Tensors, AStepWritesEveryOutput) {
  RoomsConfig config = drawn("EP.P");
  config.max_steps = 1;
  Rooms rooms(config);
  const StepTensors out = every_output(rooms);
  step(rooms, scores(rooms, row({2, 0, 1, 0})), out);

  EXPECT_THAT(values(out.final_observation), ElementsAre(0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 1, 0));
  EXPECT_THAT(values(out.observation), ElementsAre(0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 1));
  EXPECT_THAT(values(out.people), ElementsAre(0b1010));
  EXPECT_THAT(values(out.reward), ElementsAre(0));
  EXPECT_THAT(values(out.terminated), ElementsAre(0));
  EXPECT_THAT(values(out.truncated), ElementsAre(1));
  EXPECT_THAT(values(out.cell_rewards), ElementsAre(1, 0, -1, 0));
  EXPECT_THAT(values(out.selected), ElementsAre(1, 0, 1, 0));
  EXPECT_THAT(values(out.moves), ElementsAre(0, 4, 0, 4));
}

TEST(Tensors, EveryActionFormMovesThePerson) {
  Rooms rooms(drawn("E.P"));
  const at::Tensor nearest = at::empty({1, 1}, at::kLong);
  select_nearest(rooms, nearest);
  for (const TensorAction& action :
       {scores(rooms, row({0, 1, 0}).view({1, 1, 3})), mask(rooms, row({0, 1, 0}, at::kBool)),
        mask(rooms, row({0, 7, 0}, at::kByte)), packed_mask(rooms, nearest),
        one_cell(rooms, at::ones(1, at::kLong)), directions(rooms, row({0, 0, 4}, at::kByte))}) {
    reset(rooms);
    step(rooms, action);
    EXPECT_THAT(rooms.state().people, ElementsAre(0b010)) << "form " << action.action.index();
  }
}

TEST(Tensors, AnActionIsTheTensorsOwnMemory) {
  const Rooms rooms(drawn("E.P"));
  const at::Tensor second_row = at::zeros({2, 3}).narrow(0, 1, 1);
  EXPECT_EQ(std::get<Scores>(scores(rooms, second_row).action).values.data(),
            second_row.data_ptr());
}

TEST(Tensors, ChosenRoomsRestartAndRandomSelectsPCells) {
  Rooms rooms(paper_room(2));
  reset(rooms, at::tensor({0, 1}).to(at::kBool));
  EXPECT_THAT(rooms.state().episode, ElementsAre(0, 1));

  const StepTensors out = every_output(rooms);
  const at::Tensor cells = at::empty({2, 1}, at::kLong);
  select_random(rooms, cells);
  step(rooms, packed_mask(rooms, cells), out);
  EXPECT_THAT(values(out.selected.sum(1)), ElementsAre(18, 18));
}

TEST(Tensors, EveryObservationFormatShowsTheSameRooms) {
  Rooms rooms(paper_room(3));
  const at::Tensor words = empty_observation(rooms, at::kLong);
  observe(rooms, words);
  const Values bits = values(words.bitwise_right_shift(at::arange(64)).bitwise_and(1));
  for (const at::ScalarType type : {at::kByte, at::kBFloat16, at::kFloat}) {
    for (const auto layout : {at::MemoryFormat::Contiguous, at::MemoryFormat::ChannelsLast}) {
      const at::Tensor observation = empty_observation(rooms, type, layout);
      observe(rooms, observation);
      EXPECT_EQ(values(observation), bits) << type << ' ' << layout;
    }
  }
}

TEST(Tensors, AWrongTensorIsRefusedAndNothingSteps) {
  Rooms rooms(paper_room(64));
  const State before = rooms.state();
  const at::Tensor good = at::zeros({64, 64});
  EXPECT_THAT([&] { scores(rooms, at::zeros({64, 63})); }, refused_with("it needs [64, 64]"));
  EXPECT_THAT([&] { scores(rooms, good.to(at::kDouble)); }, refused_with("it needs Float"));
  EXPECT_THAT([&] { scores(rooms, good.to(at::kMeta)); }, refused_with("it needs cpu"));
  EXPECT_THAT([&] { scores(rooms, good.t()); }, refused_with("contiguous"));
  EXPECT_THAT([&] { scores(rooms, good.to_sparse()); }, refused_with("dense"));
  EXPECT_THAT([&] { scores(rooms, {}); }, refused_with("undefined"));
  EXPECT_THAT([&] { mask(rooms, good); }, refused_with("it needs Bool or Byte"));

  const auto step_into = [&](const StepTensors& out) {
    return [&rooms, good, out] { step(rooms, scores(rooms, good), out); };
  };
  EXPECT_THAT(step_into({.reward = at::zeros(1).expand(64)}), refused_with("reward is not"));
  EXPECT_THAT(step_into({.reward = at::zeros(64).requires_grad_()}), refused_with("detach"));
  EXPECT_THAT(step_into({.observation = at::zeros({64, 8, 8, 3})}), refused_with("[64, 3, 8, 8]"));
  EXPECT_THAT(step_into({.observation = empty_observation(rooms).transpose(2, 3)}),
              refused_with("contiguous"));
  EXPECT_EQ(rooms.state(), before);
}

TEST(Tensors, OverwritingWhatAGradientNeedsIsCaught) {
  Rooms rooms(drawn("E.P"));
  const at::Tensor observation = empty_observation(rooms);
  observe(rooms, observation);
  const at::Tensor loss = (observation * at::ones({}).requires_grad_()).sum();
  observe(rooms, observation);
  EXPECT_THROW(loss.backward(), c10::Error);
}

TEST_F(OnGpu, TensorsOnASideStreamMatchTheCpu) {
  Rooms host(paper_room(1000));
  Rooms rooms(paper_room(1000, gpu));
  const at::Tensor all_scores = at::randn({20, 1000, 64});
  const StepTensors expected = every_output(host);
  for (const at::Tensor& each : all_scores.unbind()) step(host, scores(host, each), expected);

  const at::Device device = torch_device(gpu);
  const c10::StreamGuard side(
      c10::impl::VirtualGuardImpl(at::kCUDA).getStreamFromGlobalPool(device));
  ASSERT_NE(current_stream(gpu), nullptr);
  const StepTensors out = every_output(rooms);
  const at::Tensor delay = at::zeros({1 << 26}, device);
  const at::Tensor late = at::zeros({1000, 64}, device);
  for (const at::Tensor& each : all_scores.to(device).unbind()) {
    // A step on any other stream would read `late` before this copy.
    delay.add_(1);
    late.copy_(each);
    step(rooms, scores(rooms, late), out);
  }
  EXPECT_EQ(values(out.observation), values(expected.observation));
  EXPECT_EQ(values(out.cell_rewards), values(expected.cell_rewards));
  EXPECT_THAT([&] { scores(rooms, all_scores[0]); }, refused_with("it needs cuda"));
}

/// Takes one step, with gamma 0.5, and returns minus the loss's gradient, [N, outputs, C], where
/// every output is `level`. For a squared error that is each error times its weight in the mean.
///
/// The target network gives cell c the value -(c + 1) * people, so that S, S' and a restarted room
/// all differ. The online network's best cell is 1.
at::Tensor pull(const RoomsConfig& config, TrainOptions options, const at::Tensor& selected,
                float level = 0) {
  Rooms rooms(config);
  options.gamma = 0.5;
  const Credit credit = make_credit(rooms, options);
  const at::Tensor before = empty_observation(rooms);
  observe(rooms, before);
  const StepTensors out = every_output(rooms);
  step(rooms, mask(rooms, selected.to(at::kBool)), out);

  const at::Tensor cell = at::arange(rooms.cells(), at::kFloat);
  const Bootstrap networks{
      .online =
          [&](const at::Tensor& x) { return cell.eq(1).to(at::kFloat).repeat({x.size(0), 1, 1}); },
      .target =
          [&](const at::Tensor& x) {
            const at::Tensor people = x.select(1, 2).sum({1, 2}).view({-1, 1, 1});
            return at::constant_pad_nd(-(cell + 1) * people, {0, 0, 0, credit.outputs - 1}, 99);
          }};
  const at::Tensor output =
      at::full({rooms.size(), credit.outputs, rooms.cells()}, level).requires_grad_();
  const Transition transition{credit.inputs(before, {}),
                              credit.inputs(out.final_observation, {}),
                              out.reward,
                              out.terminated,
                              out.truncated,
                              out.cell_rewards,
                              out.selected,
                              out.moves};
  credit.loss(output, transition, networks).backward();
  return -output.grad();
}

const TrainOptions kPlain{.distances = false, .huber = 1e9};
const TrainOptions kRouted{.routes = true, .progress = 1, .huber = 1e9};
const TrainOptions kShared{.credit = "shared"};

auto near(const Values& expected) { return Pointwise(FloatNear(1e-5), expected); }

/// The same step, in the middle of an episode and as its last before the limit.
std::vector<RoomsConfig> under_way_and_truncated(std::string_view plan) {
  std::vector<RoomsConfig> configs(2, drawn(plan));
  configs[1].max_steps = 1;
  return configs;
}

TEST(PersonCredit, TargetsOfLeavingMovingAndStaying) {
  // Every output is 1, and two people are left after the step.
  //                  y                     y - value    y - value - stay - gain if moved
  //   1 leaves       1                      0           -2
  //   3 moves to 2   -1 + 0.5 * -6 = -4    -5           -7
  //   4 stays        -1 + 0.5 * -10 = -6   -7           -8
  for (const RoomsConfig& config : under_way_and_truncated("EP.PP")) {
    const at::Tensor errors = 3 * pull(config, kPlain, row({1, 0, 1, 0, 0}), 1)[0];
    EXPECT_THAT(values(errors[0]), near({0, 0, 0, -5, -7}));
    EXPECT_THAT(values(errors[1]), near({0, -2, 0, -7, -8}));
    EXPECT_THAT(values(errors[2]), near({-2, 0, -7, 0, 0}));
  }
}

TEST(PersonCredit, ProgressIsPartOfTheRewardAndOfTheGain) {
  //                  y                        y - progress
  //   1 leaves       1 + 1 = 2                 1
  //   3 stays        -1 + 0.5 * -8 = -5       -5
  //   4 backs to 5   -1 - 1 + 0.5 * -12 = -8  -7
  for (const RoomsConfig& config : under_way_and_truncated("EP.PP.")) {
    const at::Tensor errors = 3 * pull(config, kRouted, row({1, 0, 0, 0, 0, 1}))[0];
    EXPECT_THAT(values(errors[0]), near({0, 2, 0, -5, -8, 0}));
    EXPECT_THAT(values(errors[1]), near({0, 1, 0, -5, -7, 0}));
    EXPECT_THAT(values(errors[2]), near({1, 0, 0, 0, 0, -7}));
  }
}

TEST(PersonCredit, TheLastToLeaveGetsNoBootstrapEvenAlongADiagonal) {
  RoomsConfig config = drawn("E.\n.P");
  config.neighbours = 8;
  EXPECT_THAT(values(pull(config, kPlain, row({1, 0, 0, 0}))),
              near({0, 0, 0, 1, /*stay*/ 0, 0, 0, 1, /*gain*/ 1, 0, 0, 0}));
}

TEST(PersonCredit, ACasualtyIsChargedAndGetsNoBootstrap) {
  // Person 3 stays and burns: y = -2 - 50. Person 1 stays and lives: y = -2 + 0.5 * -2.
  RoomsConfig config = drawn("EP.P*");
  config.fire.spread = 1;
  config.rewards = {.nobody = -2, .casualty = -50};
  EXPECT_THAT(values(2 * pull(config, kPlain, row({0, 0, 0, 0, 0}))[0][0]),
              near({0, -3, 0, -52, 0}));
}

TEST(PersonCredit, HuberLimitsTheGradient) {
  EXPECT_THAT(values(3 * pull(drawn("EP.PP"), {.distances = false, .huber = 5},
                              row({1, 0, 1, 0, 0}))[0][0]),
              near({0, 1, 0, -4, -5}));
}

TEST(PersonCredit, ScoresAreGainsOnJustTheCellsThatSomeoneCanEnter) {
  for (const int neighbours : {4, 8}) {
    // Room c selects cell c alone, which shows whether anyone can enter it.
    RoomsConfig config = drawn("E....P\n#P*...\n..#...\n.P..#P\nE...E.", 30);
    config.neighbours = neighbours;
    Rooms rooms(config);
    const at::Tensor before = empty_observation(rooms);
    observe(rooms, before);
    const StepTensors out = every_output(rooms);
    step(rooms, one_cell(rooms, at::arange(30)), out);

    const at::Tensor output = at::randn({30, 3, 30});
    const at::Tensor gain = output.select(1, 2);
    EXPECT_EQ(values(make_credit(rooms, kPlain).scores(output, before)),
              values(gain * out.moves.any(1)));
    const Credit routed = make_credit(rooms, kRouted);
    const at::Tensor inputs = routed.inputs(before, {});
    EXPECT_EQ(
        values(routed.scores(output, inputs)),
        values((gain + inputs.select(1, route_plane::progress).flatten(1)) * out.moves.any(1)));
  }
}

TEST(PersonCredit, TheLossIsTheHuberMeanAndTensorsOfAnotherShapeAreRefused) {
  Rooms rooms(drawn("EP.P"));
  const Credit credit = make_credit(rooms, {.distances = false, .gamma = 0.5});
  const at::Tensor before = empty_observation(rooms);
  observe(rooms, before);
  const StepTensors out = every_output(rooms);
  step(rooms, mask(rooms, row({1, 0, 0, 0}, at::kBool)), out);
  const Transition transition{.before = before, .after = out.final_observation, .moves = out.moves};
  const Forward low = [](const at::Tensor&) { return at::full({1, 3, 4}, -6.0); };
  // Each person's two errors are y: 1, which costs 0.5, and -1 - 3, which costs 3.5.
  const at::Tensor output = at::zeros({1, 3, 4});
  EXPECT_FLOAT_EQ(credit.loss(output, transition, {low, low}).item<float>(), 4);
  EXPECT_THAT([&] { credit.loss(output.narrow(2, 0, 3), transition, {low, low}); },
              refused_with("[N, 3, C]"));
  EXPECT_THAT([&] { make_credit(rooms, {}).loss(output, transition, {low, low}); },
              refused_with("Credit::inputs"));
}

TEST(RoutePlanes, AnyLayoutGivesThePlanesAndOtherTensorsAreRefused) {
  Rooms rooms(drawn("E.P\n#.."));
  for (const auto layout : {at::MemoryFormat::Contiguous, at::MemoryFormat::ChannelsLast}) {
    const at::Tensor observation = empty_observation(rooms, at::kFloat, layout);
    observe(rooms, observation);
    EXPECT_THAT(values(route_planes(observation, 4).select(1, route_plane::progress)),
                ElementsAre(0, 1, 0, 0, 0, -1));
  }
  EXPECT_THAT([&] { route_planes(empty_observation(rooms, at::kByte), 4); },
              refused_with("float32 or bfloat16"));
  EXPECT_THAT([] { route_planes(at::zeros({1, 3, 2, 2}), 4, at::zeros({1, 8, 2, 1})); },
              refused_with("the same rooms"));
  EXPECT_THAT([] { route_planes(at::zeros({1, 4, 2, 2}), 4); }, refused_with("3 or 5 planes"));
}

/// Gives every move a gain far below staying, or no number at all.
struct Sluggard : torch::nn::Module {
  double gain;
  explicit Sluggard(double gain) : gain(gain) {}
  [[nodiscard]] at::Tensor forward(const at::Tensor& x) const {
    return at::full({x.size(0), 3, x.size(2), x.size(3)}, gain, x.options());
  }
};

TEST(Fallback, ClearsEveryRoomWhateverTheNetworkAndIsCounted) {
  const RoomsConfig config = paper_room();
  const auto tried = [&](double gain, bool fallback) {
    const Credit credit = make_credit(Rooms(config), {.routes = true, .fallback = fallback});
    return evaluate(config, greedy_policy(std::make_shared<Sluggard>(gain), credit),
                    {.episodes = 5});
  };
  const Evaluation alone = tried(-9, false);
  EXPECT_EQ(alone.evacuated.mean, 0);
  EXPECT_FALSE(alone.fallback);
  for (const double gain : {-9.0, std::nan("")}) {
    const Evaluation helped = tried(gain, true);
    EXPECT_EQ(helped.cleared.mean, 1);
    EXPECT_EQ(helped.fallback, 1);
  }
  EXPECT_LT(tried(0, true).fallback, 0.05);
}

TEST(SharedCredit, TargetsUseTheOnlineChoiceAndTheTargetsValue) {
  // Q_target(S', 1) = -4, so Y = R - 2. The gradient of a mean of three squares is 2/3 of each.
  for (const RoomsConfig& config : under_way_and_truncated("EP.PP")) {
    EXPECT_THAT(values(1.5 * pull(config, kShared, row({1, 0, 1, 0, 1}))),
                near({-1, 0, -3, 0, -3}));
  }
}

TEST(SharedCredit, TerminationEndsTheBootstrap) {
  Rooms rooms(drawn("EP", 2));
  const Credit credit = make_credit(rooms, {.credit = "shared", .gamma = 0.5});
  const StepTensors out = every_output(rooms);
  step(rooms, mask(rooms, at::eye(2).to(at::kBool)), out);
  const Forward ten = [](const at::Tensor&) { return at::full({2, 1, 2}, 10.0); };
  // Room 0 ends: Y = 1. Room 1 does not: Y = -1 + 0.5 * 10.
  const at::Tensor loss = credit.loss(
      at::zeros({2, 1, 2}),
      {.terminated = out.terminated, .cell_rewards = out.cell_rewards, .selected = out.selected},
      {ten, ten});
  EXPECT_FLOAT_EQ(loss.item<float>(), (1 * 1 + 4 * 4) / 2.0F);
}

TEST(SharedCredit, EachRoomWeighsTheSameHoweverManyCellsItSelects) {
  // Nobody moves, so Y = -1 + 0.5 * -2 everywhere. The third room selects nothing.
  const at::Tensor selected = at::tensor({1, 0, 0, 1, 0, 1, 0, 0, 0}).view({3, 3});
  EXPECT_THAT(values(1.5 * pull(drawn("E.P", 3), kShared, selected)),
              near({-2, 0, 0, -1, 0, -1, 0, 0, 0}));
}

}  // namespace
}  // namespace vacate
