#include <ATen/Parallel.h>
#include <c10/core/Event.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <format>
#include <limits>
#include <utility>

#include "agent.hpp"
#include "arithmetic.hpp"
#include "checkpoint.hpp"
#include "optimizer.hpp"
#include "phase_clock.hpp"
#include "repeater.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

constexpr double kSecondsPerRound = 0.25;
/// Exploration falls in stages, so that a limit on episodes is looked at only between them.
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

at::Generator generator_of(at::Device device) {
  return at::globalContext().defaultGenerator(device);
}

void prepare_libtorch(const Rooms& rooms) {
  for (const at::Device device : {at::Device(at::kCPU), torch_device(rooms.device())}) {
    generator_of(device).set_current_seed(rooms.config().seed);
  }
  if (rooms.device().is_cuda()) {
    // Whatever LibTorch does outside a guard happens on its current device, at first GPU 0.
    c10::impl::VirtualGuardImpl(at::kCUDA).setDevice(torch_device(rooms.device()));
  } else {
    at::set_num_threads(rooms.config().threads);
  }
}

Slice slice_of(const Rooms& rooms, const Ranks& ranks) {
  const std::vector<std::int64_t> sizes = ranks.exchange(rooms.size());
  return {std::reduce(sizes.begin(), sizes.begin() + ranks.rank()), rooms.size(),
          std::reduce(sizes.begin(), sizes.end())};
}

Forward forward(const Network& network, std::int64_t outputs, bool gradient) {
  return [=](const at::Tensor& observation) {
    const at::AutoGradMode mode(gradient);
    return network(observation, outputs);
  };
}

/// Its name in safetensors.
std::string type_name(const at::Tensor& tensor) {
  const at::ScalarType type = tensor.scalar_type();
  if (type == at::kBool) return "BOOL";
  const char* kind = type == at::kBFloat16        ? "BF"
                     : tensor.is_floating_point() ? "F"
                     : tensor.is_signed()         ? "I"
                                                  : "U";
  return c10::str(kind, 8 * tensor.element_size());
}

Statistics& operator+=(Statistics& sum, const Statistics& more) {
  sum.episodes += more.episodes;
  sum.cleared += more.cleared;
  sum.steps += more.steps;
  sum.person_steps += more.person_steps;
  sum.evacuated += more.evacuated;
  sum.casualties += more.casualties;
  sum.reward += more.reward;
  return sum;
}

}  // namespace

class Trainer::Loop {
 public:
  Loop(Rooms& rooms, TrainOptions options, std::optional<std::int64_t> most_episodes,
       learn::Design design, Ranks ranks)
      : ranks_(std::move(ranks)),
        rooms_(rooms),
        options_(std::move(options)),
        most_episodes_(most_episodes),
        design_(std::move(design)) {
    if (&online_.module() == &target_.module()) {
      throw InputError("the online and target networks are one module; make a new one each time");
    }
    if (online_parameters_.values.numel() == 0) {
      throw InputError("the network has no parameters; register its layers with register_module");
    }
    // All ranks start from the first one's weights.
    if (ranks_.rank() > 0) online_parameters_.values.zero_();
    ranks_.sum(online_parameters_.values);
    target_parameters_.values.copy_(online_parameters_.values);
    // The target reads the online network's buffers, such as running means, and changes none.
    const auto buffers = online_.module().named_buffers();
    for (const auto& item : target_.module().named_buffers()) {
      item.value().set_data(buffers[item.key()]);
    }
    target_.module().eval();
  }

  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  /// The graphs must outlive their replays.
  ~Loop() {
    try {
      if (busy()) wait_for(queued_.back());
    } catch (const c10::Error&) {
      // The device has failed, and runs nothing.
    }
  }

  Metrics advance(std::int64_t count);
  Metrics round(bool keep_busy);
  [[nodiscard]] bool busy() const { return !queued_.empty(); }
  Checkpoint checkpoint();
  void restore(const Checkpoint& checkpoint);

  [[nodiscard]] const Metrics& metrics() const { return metrics_; }
  [[nodiscard]] const Network& network() const { return online_; }
  [[nodiscard]] Policy policy() const { return design_.greedy(online_); }

 private:
  using Clock = std::chrono::steady_clock;
  /// What a rank has to say about some updates.
  struct Tally {
    double loss;  ///< their sum
    double rate;
    Statistics episodes;
    double seconds;  ///< the host adds this
  };
  /// Updates that are on their way through the device.
  struct Queued {
    std::int64_t updates;
    Clock::time_point since;
    at::Tensor tally;  ///< a Tally on the host, once `done` has passed
    c10::Event done;
  };

  void update(bool timed);
  void queue(std::int64_t count);
  void wait_for(const Queued& queued) const;
  void collect();
  Metrics report(const std::function<void()>& collect_updates);
  void require_idle() const;
  void schedule_rate();
  void start_stage();
  void sum_up();
  [[nodiscard]] double share_used() const;
  [[nodiscard]] double episodes_used() const;
  [[nodiscard]] double progress(std::int64_t updates) const;
  std::map<std::string, at::Tensor> memory();
  [[nodiscard]] at::Tensor zero(at::ScalarType type) const {
    return at::zeros({}, at::dtype(type).device(device_));
  }

  Ranks ranks_;  ///< outlives the graph that holds its kernels
  Rooms& rooms_;
  TrainOptions options_;
  std::optional<std::int64_t> most_episodes_;
  learn::Design design_;
  learn::Agent& agent_ = *design_.agent;
  Network online_ = design_.make();
  Network target_ = design_.make();
  at::Device device_ = torch_device(rooms_.device());
  learn::FlatParameters online_parameters_{online_.module(), device_, true};
  learn::FlatParameters target_parameters_{target_.module(), device_, false};
  learn::Optimizer optimizer_{options_, online_parameters_.values};

  // What changes from one update to the next is on the device, where a graph's replay sees it.
  at::Tensor updates_ = zero(at::kLong);
  at::Tensor share_used_ = zero(at::kFloat);  ///< `share_used()`, as the host last saw it
  at::Tensor rate_ = zero(at::kFloat);
  at::Tensor tally_ =
      at::zeros(sizeof(Tally) / sizeof(double), at::dtype(at::kDouble).device(device_));
  at::Tensor loss_sum_ = tally_[0];  ///< not finite if any loss was not

  learn::Learner learner_{.rooms = rooms_,
                          .slice = slice_of(rooms_, ranks_),
                          .options = options_,
                          .online = forward(online_, agent_.outputs(), true),
                          .bootstrap = {forward(online_, agent_.outputs(), false),
                                        forward(target_, agent_.outputs(), false)},
                          .updates = updates_,
                          .cell_epsilon = zero(at::kDouble).fill_(*options_.cell_epsilon)};
  learn::PhaseClock clock_{rooms_.device()};
  learn::Repeater repeater_{device_, options_.graph, [this](bool last) { update(last); }};

  std::deque<Queued> queued_;
  std::int64_t queued_updates_ = 0;  ///< since the run began
  Clock::time_point collected_;      ///< when the latest were seen to be done
  learn::PhaseClock::Shares shares_{};
  Metrics metrics_;                ///< of those that have been collected
  std::int64_t first_update_ = 0;  ///< of this process
  std::int64_t round_updates_ = 1;
  double staged_episodes_ = 0;  ///< `episodes_used()` when the stage began
  // What the throughput leaves out.
  std::int64_t untimed_updates_ = 0;
  double untimed_seconds_ = 0;
};

/// The body of the paper's loop, for every room at once.
void Trainer::Loop::update(bool timed) {
  // Select the actions by the epsilon-greedy policy derived from Q.
  clock_.start(timed);
  const TensorAction action = agent_.act(learner_);
  clock_.lap();

  // Take them, and observe the rewards and the next state S'.
  step(rooms_, action, agent_.wanted());
  clock_.lap();

  // Find the targets Y. Each rank's loss counts as much as its share of the rooms.
  at::Tensor loss = agent_.loss(learner_);
  if (const Slice& slice = learner_.slice; slice.count < slice.total) {
    loss = loss * (static_cast<double>(slice.count) / static_cast<double>(slice.total));
  }
  loss_sum_.add_(loss.detach().reshape({}));
  clock_.lap();

  // Perform a gradient descent step towards them.
  online_parameters_.gradients.zero_();
  loss.backward();
  clock_.lap();
  ranks_.sum(online_parameters_.gradients);
  clock_.lap();
  schedule_rate();
  optimizer_.step(online_parameters_, rate_);

  // Every so many updates, copy the online network to the target. Only a CPU can branch on that.
  const at::Tensor due = updates_.add_(1).remainder(*options_.target_every).eq(0);
  if (!due.is_cpu() || due.item<bool>()) {
    at::where_out(target_parameters_.values, due, online_parameters_.values,
                  target_parameters_.values);
  }
  clock_.lap();
}

void Trainer::Loop::schedule_rate() {
  const at::Tensor done = updates_.to(at::kFloat);
  const at::Tensor progress =
      options_.updates ? share_used_.maximum(done / *options_.updates) : share_used_;
  const at::Tensor line =
      progress.clamp_max(1) * (*options_.final_rate - *options_.rate) + *options_.rate;
  at::mul_out(rate_, line, ((done + 1) / (options_.ramp + 1)).clamp_max(1));
}

void Trainer::Loop::start_stage() {
  staged_episodes_ = episodes_used();
  const double chance = std::lerp(*options_.cell_epsilon, *options_.final_cell_epsilon,
                                  std::min(1.0, progress(queued_updates_) / options_.anneal));
  learner_.cell_epsilon.fill_(chance);
}

double Trainer::Loop::progress(std::int64_t updates) const {
  const auto done = static_cast<double>(updates);
  const double updates_used = options_.updates ? done / static_cast<double>(*options_.updates) : 0;
  return std::min(1.0, std::max(updates_used, share_used()));
}

/// Of the limits on time and episodes. Episodes count by stages, so that the schedule does not
/// depend on where the reports fall.
double Trainer::Loop::share_used() const {
  const double time = options_.minutes ? metrics_.seconds / (60 * *options_.minutes) : 0;
  return std::max(time, staged_episodes_);
}

double Trainer::Loop::episodes_used() const {
  if (!most_episodes_) return 0;
  return static_cast<double>(metrics_.all_episodes) / static_cast<double>(*most_episodes_);
}

/// Puts so many updates on the stream, and behind them the copy of their tally to the host.
void Trainer::Loop::queue(std::int64_t count) {
  const at::AutoGradMode gradients(true);
  const auto arithmetic = learn::Arithmetic::for_training(options_.precision == "bf16");
  const Clock::time_point since = Clock::now();
  loss_sum_.zero_();
  ranks_.watch([&] {
    for (const std::int64_t last = queued_updates_ + count; queued_updates_ < last;) {
      const std::int64_t into_stage = queued_updates_ % kUpdatesPerStage;
      if (into_stage == 0) start_stage();
      share_used_.fill_(share_used());
      const std::int64_t times = std::min(last - queued_updates_, kUpdatesPerStage - into_stage);
      repeater_.repeat(times);
      queued_updates_ += times;
    }
  });
  tally_[1].copy_(rate_);
  rooms_.take_statistics(&static_cast<Tally*>(tally_.data_ptr())->episodes,
                         current_stream(rooms_.device()));
  Queued& queued = queued_.emplace_back(
      count, since, tally_.to(at::kCPU, at::kDouble, /*non_blocking=*/true, /*copy=*/true),
      c10::Event(device_.type()));
  if (device_.is_cuda())
    queued.done.record(c10::impl::VirtualGuardImpl(at::kCUDA).getStream(device_));
}

void Trainer::Loop::wait_for(const Queued& queued) const {
  if (device_.is_cuda()) ranks_.watch([&] { queued.done.synchronize(); });
}

/// Waits for the oldest of the queued updates alone, and adds them to the report under way.
void Trainer::Loop::collect() {
  const Queued oldest = std::move(queued_.front());
  queued_.pop_front();
  wait_for(oldest);
  Tally mine = *static_cast<const Tally*>(oldest.tally.const_data_ptr());
  const Clock::time_point began = std::max(oldest.since, collected_);
  collected_ = Clock::now();
  mine.seconds = std::chrono::duration<double>(collected_ - began).count();

  const std::vector<Tally> tallies = ranks_.exchange(mine);
  for (const Tally& tally : tallies) {
    metrics_.loss += tally.loss;
    metrics_.episodes += tally.episodes;
    metrics_.all_episodes += tally.episodes.episodes;
  }
  // All ranks go by one clock, so that they take the same decisions.
  const double seconds = std::ranges::max(tallies, {}, &Tally::seconds).seconds;
  if (!busy()) shares_ = clock_.take_shares();
  for (std::size_t i = 0; i < shares_.size(); ++i) metrics_.phases.at(i) += shares_.at(i) * seconds;
  metrics_.seconds += seconds;
  metrics_.updates += oldest.updates;
  metrics_.rate = mine.rate;
}

void Trainer::Loop::require_idle() const {
  if (busy()) throw InputError("updates are under way; call round() without keep_busy first");
}

/// Works out the metrics that follow from the others.
void Trainer::Loop::sum_up() {
  const std::int64_t rooms = learner_.slice.total;
  metrics_.transitions = metrics_.updates * rooms;
  const std::int64_t timed = metrics_.updates - untimed_updates_;
  metrics_.transitions_per_s =
      timed > 0 ? static_cast<double>(timed * rooms) / (metrics_.seconds - untimed_seconds_)
                : static_cast<double>(metrics_.transitions) / metrics_.seconds;
  metrics_.progress = std::clamp(episodes_used(), progress(metrics_.updates), 1.0);
}

Metrics Trainer::Loop::report(const std::function<void()>& collect_updates) {
  const Metrics before = metrics_;
  metrics_.loss = 0;
  metrics_.episodes = {};
  metrics_.phases = {};
  collect_updates();

  const std::int64_t made = metrics_.updates - before.updates;
  metrics_.loss /= static_cast<double>(made);
  if (!std::isfinite(metrics_.loss)) {
    throw InputError(
        std::format("the loss stopped being finite between updates {} and {}; lower --rate (now "
                    "{}) or --gamma, or use smaller rewards",
                    before.updates + 1, metrics_.updates, *options_.rate));
  }
  if (before.updates < first_update_ + kWarmUpdates) {
    untimed_updates_ += made;
    untimed_seconds_ += metrics_.seconds - before.seconds;
  }
  sum_up();
  return metrics_;
}

Metrics Trainer::Loop::advance(std::int64_t count) {
  if (count < 1) throw InputError(std::format("cannot make {} updates; ask for 1 or more", count));
  require_idle();
  return report([&] {
    const std::int64_t last = metrics_.updates + count;
    do {
      std::int64_t times = last - metrics_.updates;
      if (most_episodes_) {
        // An update ends at most one episode in each room, so this stops at the very update.
        const std::int64_t safe = (*most_episodes_ - metrics_.all_episodes) / learner_.slice.total;
        const std::int64_t in_stage = kUpdatesPerStage - metrics_.updates % kUpdatesPerStage;
        times = std::clamp<std::int64_t>(safe, 1, std::min(times, in_stage));
      }
      queue(times);
      collect();
    } while (metrics_.updates < last && episodes_used() < 1);
  });
}

Metrics Trainer::Loop::round(bool keep_busy) {
  const std::int64_t last = options_.updates.value_or(std::numeric_limits<std::int64_t>::max());
  const auto next_round = [&] { return std::min(round_updates_, last - queued_updates_); };
  const Metrics before = metrics_;
  // Nothing is queued ahead that a limit on episodes or time might have ruled out.
  const bool ahead =
      keep_busy && !most_episodes_ && before.updates >= first_update_ + kWarmUpdates &&
      (!options_.minutes || before.seconds + 2 * kSecondsPerRound < 60 * *options_.minutes);
  if (busy() || (ahead && next_round() > 0)) {
    report([&] {
      if (!busy()) queue(next_round());
      if (ahead && next_round() > 0) queue(next_round());
      collect();
    });
  } else {
    advance(next_round());
  }
  if (metrics_.updates >= first_update_ + kWarmUpdates &&
      metrics_.updates - before.updates == round_updates_ &&
      metrics_.seconds - before.seconds < kSecondsPerRound / 2) {
    round_updates_ *= 2;
  }
  return metrics_;
}

/// All that lasts, but for the rooms and the random generator. The tensors are the loop's own.
std::map<std::string, at::Tensor> Trainer::Loop::memory() {
  const auto view = []<class T>(T& number) {
    return at::from_blob(&number, {}, c10::CppTypeToScalarType<T>::value);
  };
  std::map<std::string, at::Tensor> all{{"online", online_parameters_.values},
                                        {"target", target_parameters_.values},
                                        {"updates", updates_},
                                        {"episodes", view(metrics_.all_episodes)},
                                        {"staged_episodes", view(staged_episodes_)},
                                        {"seconds", view(metrics_.seconds)},
                                        {"untimed_updates", view(untimed_updates_)},
                                        {"untimed_seconds", view(untimed_seconds_)},
                                        {"cell_epsilon", learner_.cell_epsilon}};
  for (const auto& [name, tensor] : optimizer_.memory()) all["optimizer/" + name] = tensor;
  for (const auto& item : online_.module().named_buffers()) {
    all["buffers/" + item.key()] = item.value();
  }
  for (const auto& [name, tensor] : agent_.memory()) all[c10::str(learn::kPerRoom, name)] = tensor;
  return all;
}

Checkpoint Trainer::Loop::checkpoint() {
  require_idle();
  std::map<std::string, at::Tensor> tensors = memory();
  tensors[c10::str("generator/", device_.type())] = generator_of(device_).get_state();
  Checkpoint mine;
  for (const auto& [name, tensor] : tensors) {
    const at::Tensor host = tensor.cpu().contiguous();
    mine[name] = {type_name(host), host.sizes().vec(),
                  std::string(static_cast<const char*>(host.const_data_ptr()), host.nbytes())};
  }
  learn::put_state(mine, rooms_.state(current_stream(rooms_.device())));
  return learn::join(std::move(mine), ranks_);
}

void Trainer::Loop::restore(const Checkpoint& checkpoint) {
  require_idle();
  const auto stored = [&](const std::string& name, const at::Tensor& like) {
    at::Tensor host = at::empty(like.sizes(), like.scalar_type());
    learn::take_bytes(checkpoint, name, type_name(like), like.sizes().vec(), learner_.slice)
        .copy(static_cast<char*>(host.data_ptr()), host.nbytes());
    return host;
  };
  for (const auto& [name, tensor] : memory()) tensor.copy_(stored(name, tensor));
  // A CPU and a GPU have different generators; after a move, the new one starts from the seed.
  if (const std::string name = c10::str("generator/", device_.type()); checkpoint.contains(name)) {
    at::Generator generator = generator_of(device_);
    generator.set_state(stored(name, generator.get_state()));
  }
  const Stream stream = current_stream(rooms_.device());
  rooms_.set_state(learn::take_state(checkpoint, learner_.slice, rooms_.state(stream)), stream);
  first_update_ = queued_updates_ = metrics_.updates = updates_.item<std::int64_t>();
  sum_up();
}

Trainer::Trainer(Rooms& rooms, const Recipe& recipe, const Ranks& ranks) {
  check_trainable(rooms);
  Recipe full = recipe;
  full.training.rooms = rooms.size();
  full = sized_recipe(full, rooms.config());
  prepare_libtorch(rooms);
  loop_ = std::make_unique<Loop>(rooms, full.training, full.agent.train_episodes,
                                 learn::built_in_design(rooms, full), ranks);
}

Trainer::Trainer(Rooms& rooms, const TrainOptions& options, const std::function<Network()>& make,
                 Credit credit, const Ranks& ranks) {
  const TrainOptions full = with_defaults(options, rooms.device());
  check_trainable(rooms);
  prepare_libtorch(rooms);
  loop_ = std::make_unique<Loop>(rooms, full, std::nullopt,
                                 learn::own_design(rooms, full, make, std::move(credit)), ranks);
}

Trainer::~Trainer() = default;

Metrics Trainer::run(const OnMetrics& on_metrics) {
  while (metrics().progress < 1) {
    round(!on_metrics);
    if (on_metrics) on_metrics(metrics());
  }
  return metrics();
}

Metrics Trainer::update(std::int64_t count) { return loop_->advance(count); }
Metrics Trainer::round(bool keep_busy) { return loop_->round(keep_busy); }
bool Trainer::busy() const { return loop_->busy(); }
Checkpoint Trainer::checkpoint() { return loop_->checkpoint(); }
void Trainer::restore(const Checkpoint& checkpoint) { loop_->restore(checkpoint); }
const Metrics& Trainer::metrics() const { return loop_->metrics(); }
Weights Trainer::weights() const { return network().weights(); }
const Network& Trainer::network() const { return loop_->network(); }
Policy Trainer::policy() const { return loop_->policy(); }

}  // namespace vacate
