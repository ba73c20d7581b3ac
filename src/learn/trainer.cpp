#include "vacate/torch/trainer.hpp"

#include <ATen/Parallel.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <limits>
#include <utility>

#include "optimizer.hpp"
#include "repeater.hpp"
#include "vacate/error.hpp"
#include "vacate/torch/rooms.hpp"

namespace vacate {
namespace {

constexpr double kSecondsPerReport = 0.25;
/// Exploration falls in stages, because each change makes a GPU capture its graph again.
constexpr std::int64_t kUpdatesPerStage = 200;
static_assert(Trainer::kWarmUpdates > learn::Repeater::kEagerCalls, "the capture is not timed");

void check_trainable(const Rooms& rooms) {
  if (rooms.config().autoreset != Autoreset::same_step) {
    throw InputError("training needs rooms that restart at once; use Autoreset::same_step");
  }
  if (rooms.config().first_room + rooms.size() > kFirstEvaluationRoom) {
    throw InputError("these room numbers are kept for evaluation; lower first_room");
  }
}

void prepare_libtorch(const Rooms& rooms) {
  for (const at::Device device : {at::Device(at::kCPU), torch_device(rooms.device())}) {
    at::Generator generator = at::globalContext().defaultGenerator(device);
    const std::lock_guard lock(generator.mutex());
    generator.set_current_seed(rooms.config().seed);
  }
  if (rooms.device().is_cuda()) {
    at::globalContext().setBenchmarkCuDNN(true);
  } else {
    at::set_num_threads(rooms.config().threads);
  }
}

Transition empty_transition(const Rooms& rooms, at::ScalarType precision) {
  const auto empty = [&](at::IntArrayRef shape, at::ScalarType type) {
    return at::empty(shape, at::dtype(type).device(torch_device(rooms.device())));
  };
  const std::array per_cell{rooms.size(), rooms.cells()};
  return {.before = empty_observation(rooms, precision, at::MemoryFormat::ChannelsLast),
          .after = empty_observation(rooms, precision, at::MemoryFormat::ChannelsLast),
          .reward = empty(rooms.size(), at::kFloat),
          .terminated = empty(rooms.size(), at::kBool),
          .truncated = empty(rooms.size(), at::kBool),
          .cell_rewards = empty(per_cell, at::kFloat),
          .selected = empty(per_cell, at::kBool),
          .moves = empty(per_cell, at::kByte)};
}

Forward without_gradient(const Network& network, std::int64_t outputs) {
  return [network, outputs](const at::Tensor& observation) {
    const at::NoGradGuard guard;
    return network(observation, outputs);
  };
}

}  // namespace

class Trainer::Loop {
 public:
  Loop(Rooms& rooms, TrainOptions options, const std::function<Network()>& make, Credit credit)
      : rooms_(rooms),
        options_(std::move(options)),
        credit_(std::move(credit)),
        online_(make()),
        target_(make()) {
    if (&online_.module() == &target_.module()) {
      throw InputError("the online and target networks are one module; make a new one each time");
    }
    if (online_parameters_.values.numel() == 0) {
      throw InputError("the network has no parameters; register its layers with register_module");
    }
    target_parameters_.values.copy_(online_parameters_.values);
    // The target reads the online network's buffers, such as running means, and changes none.
    const auto buffers = online_.module().named_buffers();
    for (const auto& item : target_.module().named_buffers())
      item.value().set_data(buffers[item.key()]);
    target_.module().eval();
  }

  Metrics advance(std::int64_t count);
  Metrics run(const OnMetrics& on_metrics);

  [[nodiscard]] const Network& network() const { return online_; }
  [[nodiscard]] const Credit& credit() const { return credit_; }

 private:
  void update();
  void schedule_rate();
  void schedule_exploration();
  [[nodiscard]] double time_used() const;
  [[nodiscard]] double progress() const;
  [[nodiscard]] at::Tensor zero(at::ScalarType type) const {
    return at::zeros({}, at::dtype(type).device(device_));
  }

  Rooms& rooms_;
  TrainOptions options_;
  Credit credit_;
  Network online_;
  Network target_;
  at::Device device_ = torch_device(rooms_.device());
  learn::FlatParameters online_parameters_{online_.module(), device_, true};
  learn::FlatParameters target_parameters_{target_.module(), device_, false};
  learn::Optimizer optimizer_{options_, online_parameters_.values};
  Bootstrap bootstrap_{without_gradient(online_, credit_.outputs),
                       without_gradient(target_, credit_.outputs)};
  Transition last_ =
      empty_transition(rooms_, options_.precision == "bf16" ? at::kBFloat16 : at::kFloat);

  // What changes from one update to the next is on the device, where a graph's replay sees it.
  at::Tensor updates_ = zero(at::kLong);
  at::Tensor time_used_ = zero(at::kFloat);  ///< the share of `minutes`, as of the latest report
  at::Tensor rate_ = zero(at::kFloat);
  at::Tensor loss_sum_ = zero(at::kDouble);  ///< since that report; not finite if any loss was not

  double cell_epsilon_ = *options_.cell_epsilon;
  learn::Repeater repeater_{device_, options_.graph, [this] { update(); }};
  Metrics metrics_;
  Metrics untimed_;  ///< as of the last report that the throughput leaves out
};

/// The body of the paper's loop, for every room at once.
void Trainer::Loop::update() {
  // Select A_1 ... A_p by the epsilon-p-greedy policy derived from Q.
  observe(rooms_, last_.before);
  const at::Tensor q = online_(last_.before, credit_.outputs);
  const TensorAction action =
      scores(rooms_, credit_.scores(q.detach(), last_.before), options_.epsilon, cell_epsilon_);

  // Take them, and observe the rewards R_1 ... R_p and the next state S'.
  step(rooms_, action,
       {.final_observation = last_.after,
        .reward = last_.reward,
        .terminated = last_.terminated,
        .truncated = last_.truncated,
        .cell_rewards = last_.cell_rewards,
        .selected = last_.selected,
        .moves = last_.moves});

  // Find the targets Y_i, and perform a gradient descent step towards them.
  const at::Tensor loss = credit_.loss(q, last_, bootstrap_);
  loss_sum_.add_(loss.detach().reshape({}));
  online_parameters_.gradients.zero_();
  loss.backward();
  schedule_rate();
  optimizer_.step(online_parameters_, rate_);

  // Every so many updates, copy the online network to the target.
  const at::Tensor due = updates_.add_(1).remainder(*options_.target_every).eq(0);
  at::where_out(target_parameters_.values, due, online_parameters_.values,
                target_parameters_.values);
}

void Trainer::Loop::schedule_rate() {
  const at::Tensor done = updates_.to(at::kFloat);
  const at::Tensor progress =
      options_.updates ? time_used_.maximum(done / *options_.updates) : time_used_;
  const at::Tensor line =
      progress.clamp_max(1) * (*options_.final_rate - *options_.rate) + *options_.rate;
  at::mul_out(rate_, line, ((done + 1) / (options_.ramp + 1)).clamp_max(1));
}

void Trainer::Loop::schedule_exploration() {
  const double chance = std::lerp(*options_.cell_epsilon, *options_.final_cell_epsilon,
                                  std::min(1.0, progress() / options_.anneal));
  if (std::exchange(cell_epsilon_, chance) != chance) repeater_.recapture();
}

double Trainer::Loop::progress() const {
  const auto done = static_cast<double>(metrics_.updates);
  const double updates_used = options_.updates ? done / static_cast<double>(*options_.updates) : 0;
  return std::min(1.0, std::max(updates_used, time_used()));
}

double Trainer::Loop::time_used() const {
  return options_.minutes ? metrics_.seconds / (60 * *options_.minutes) : 0;
}

Metrics Trainer::Loop::advance(std::int64_t count) {
  if (count < 1) throw InputError(fmt::format("cannot make {} updates; ask for 1 or more", count));
  const auto start = std::chrono::steady_clock::now();
  const at::AutoGradMode gradients(true);
  time_used_.fill_(time_used());
  loss_sum_.zero_();
  const std::int64_t first = metrics_.updates;
  while (metrics_.updates < first + count) {
    const std::int64_t into_stage = metrics_.updates % kUpdatesPerStage;
    if (into_stage == 0) schedule_exploration();
    const std::int64_t times =
        std::min(first + count - metrics_.updates, kUpdatesPerStage - into_stage);
    repeater_.repeat(times);
    metrics_.updates += times;
  }

  metrics_.loss = loss_sum_.item<double>() / static_cast<double>(count);
  if (!std::isfinite(metrics_.loss)) {
    throw InputError(
        fmt::format("the loss stopped being finite between updates {} and {}; lower --rate (now "
                    "{}) or --gamma, "
                    "or use smaller rewards",
                    first + 1, metrics_.updates, *options_.rate));
  }
  metrics_.rate = rate_.item<double>();
  metrics_.episodes = rooms_.statistics(current_stream(rooms_.device()));
  rooms_.clear_statistics(current_stream(rooms_.device()));

  metrics_.transitions += count * rooms_.size();
  metrics_.seconds +=
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  metrics_.transitions_per_s = static_cast<double>(metrics_.transitions - untimed_.transitions) /
                               (metrics_.seconds - untimed_.seconds);
  if (first < kWarmUpdates) untimed_ = metrics_;
  metrics_.progress = progress();
  return metrics_;
}

Metrics Trainer::Loop::run(const OnMetrics& on_metrics) {
  const std::int64_t last = options_.updates.value_or(std::numeric_limits<std::int64_t>::max());
  std::int64_t count = 1;
  while (metrics_.progress < 1) {
    const double before = metrics_.seconds;
    advance(std::min(count, last - metrics_.updates));
    if (on_metrics) on_metrics(metrics_);
    if (metrics_.updates >= kWarmUpdates && metrics_.seconds - before < kSecondsPerReport / 2) {
      count *= 2;
    }
  }
  return metrics_;
}

Trainer::Trainer(Rooms& rooms, const TrainOptions& options, const std::function<Network()>& make,
                 Credit credit) {
  TrainOptions full = with_defaults(options, rooms.device());
  check_trainable(rooms);
  prepare_libtorch(rooms);
  loop_ = std::make_unique<Loop>(rooms, std::move(full), make, std::move(credit));
}

Trainer::~Trainer() = default;

Metrics Trainer::run(const OnMetrics& on_metrics) { return loop_->run(on_metrics); }
Metrics Trainer::update(std::int64_t count) { return loop_->advance(count); }
const Network& Trainer::network() const { return loop_->network(); }
Policy Trainer::policy() const { return greedy_policy(loop_->network(), loop_->credit()); }

}  // namespace vacate
