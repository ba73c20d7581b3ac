// The trainer's rounds of updates: their limits, metrics and checkpoints.
#include <ATen/Parallel.h>
#include <c10/core/Event.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <deque>
#include <format>
#include <limits>
#include <utility>

#include "learn/agents/mdqn.hpp"
#include "learn/architecture.hpp"
#include "learn/arithmetic.hpp"
#include "learn/checkpoint.hpp"
#include "learn/repeater.hpp"
#include "learn/update.hpp"
#include "rules/backend.hpp"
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

}  // namespace

class Trainer::Loop {
 public:
  Loop(Rooms& rooms, TrainOptions options, std::optional<std::int64_t> most_episodes,
       learn::Design design, Ranks ranks)
      : ranks_(std::move(ranks)),
        rooms_(rooms),
        options_(std::move(options)),
        most_episodes_(most_episodes),
        update_(rooms, options_, std::move(design), ranks_) {}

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
  [[nodiscard]] const Network& network() const { return update_.network(); }
  [[nodiscard]] Policy policy() const { return update_.policy(); }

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

  void queue(std::int64_t count);
  void wait_for(const Queued& queued) const;
  void collect();
  Metrics report(const std::function<void()>& collect_updates);
  void require_idle() const;
  void start_stage();
  void sum_up();
  [[nodiscard]] double share_used() const;
  [[nodiscard]] double episodes_used() const;
  [[nodiscard]] double progress(std::int64_t updates) const;
  std::map<std::string, at::Tensor> memory();

  Ranks ranks_;  ///< outlives the graph that holds its kernels
  Rooms& rooms_;
  TrainOptions options_;
  std::optional<std::int64_t> most_episodes_;
  at::Device device_ = torch_device(rooms_.device());
  learn::Update update_;
  at::Tensor tally_ = at::zeros(sizeof(Tally) / sizeof(double), options_on(rooms_, at::kDouble));
  learn::Repeater repeater_{device_, options_.graph, [this](bool last) { update_(last); }};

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

void Trainer::Loop::start_stage() {
  staged_episodes_ = episodes_used();
  const double chance = std::lerp(*options_.cell_epsilon, *options_.final_cell_epsilon,
                                  std::min(1.0, progress(queued_updates_) / options_.anneal));
  update_.learner.cell_epsilon.fill_(chance);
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
  update_.loss_sum.zero_();
  ranks_.watch([&] {
    for (const std::int64_t last = queued_updates_ + count; queued_updates_ < last;) {
      const std::int64_t into_stage = queued_updates_ % kUpdatesPerStage;
      if (into_stage == 0) start_stage();
      update_.share_used.fill_(share_used());
      const std::int64_t times = std::min(last - queued_updates_, kUpdatesPerStage - into_stage);
      repeater_.repeat(times);
      queued_updates_ += times;
    }
  });
  tally_[0].copy_(update_.loss_sum);
  tally_[1].copy_(update_.rate);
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
    metrics_.episodes = rules::AddStatistics{}(metrics_.episodes, tally.episodes);
    metrics_.all_episodes += tally.episodes.episodes;
  }
  // All ranks go by one clock, so that they take the same decisions.
  const double seconds = std::ranges::max(tallies, {}, &Tally::seconds).seconds;
  if (!busy()) shares_ = update_.clock.take_shares();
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
  const std::int64_t rooms = update_.learner.slice.total;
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
        const std::int64_t safe =
            (*most_episodes_ - metrics_.all_episodes) / update_.learner.slice.total;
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
  std::map<std::string, at::Tensor> all = update_.memory();
  all.insert({{"episodes", view(metrics_.all_episodes)},
              {"staged_episodes", view(staged_episodes_)},
              {"seconds", view(metrics_.seconds)},
              {"untimed_updates", view(untimed_updates_)},
              {"untimed_seconds", view(untimed_seconds_)}});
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
    learn::take_bytes(checkpoint, name, type_name(like), like.sizes().vec(), update_.learner.slice)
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
  rooms_.set_state(learn::take_state(checkpoint, update_.learner.slice, rooms_.state(stream)),
                   stream);
  first_update_ = queued_updates_ = metrics_.updates = update_.learner.updates.item<std::int64_t>();
  sum_up();
}

Trainer::Trainer(Rooms& rooms, const Recipe& recipe, const Ranks& ranks) {
  check_trainable(rooms);
  Recipe full = recipe;
  full.training.rooms = rooms.size();
  full = sized_recipe(full, rooms.config());
  prepare_libtorch(rooms);
  const AgentKind& kind = find_agent(full.agent.agent);
  const TrainOptions options = full.training;
  const std::int64_t outputs = kind.outputs(rooms, options);
  learn::Design design{kind.make(rooms, full), outputs,
                       [&rooms, options, outputs] { return make_network(rooms, options, outputs); },
                       [&kind, &rooms, options](const Network& network) {
                         return kind.greedy(network, rooms, options);
                       },
                       learn::is_convolutional(options)};
  loop_ =
      std::make_unique<Loop>(rooms, options, full.agent.train_episodes, std::move(design), ranks);
}

Trainer::Trainer(Rooms& rooms, const TrainOptions& options, const std::function<Network()>& make,
                 Credit credit, const Ranks& ranks) {
  TrainOptions full = options;
  if (!full.optimizer) full.optimizer = "adam";  // the default for unet need not suit this network
  full = with_defaults(full, rooms.device());
  check_trainable(rooms);
  prepare_libtorch(rooms);
  learn::Design design{learn::make_mdqn(rooms, full, credit), credit.outputs, make,
                       [credit](const Network& network) { return greedy_policy(network, credit); }};
  loop_ = std::make_unique<Loop>(rooms, full, std::nullopt, std::move(design), ranks);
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

Rooms training_rooms(RoomsConfig config, Slice slice) {
  config.rooms = slice.count;
  config.first_room += slice.first;
  config.autoreset = Autoreset::same_step;
  return Rooms(std::move(config));
}

Trained train(RoomsConfig config, const TrainOptions& options, const OnMetrics& on_metrics) {
  const TrainOptions sized = sized_for(options, config);
  refuse_unused(sized, config);
  Rooms rooms = training_rooms(std::move(config), {.count = *sized.rooms});
  const Recipe recipe{AgentOptions(), sized};
  Trainer trainer(rooms, recipe);
  const Metrics metrics = trainer.run(on_metrics);
  return {trainer.weights(), trainer.policy(), metrics};
}

}  // namespace vacate
