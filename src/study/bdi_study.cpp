// Runs the BDI study.
//
// Training picks its actions at random, so what happens in it depends on alpha and not on the
// matrix. Its replications are therefore stepped as batches, once for each alpha, and their lessons
// are then learnt in order, once for each rate and gamma.
#include <algorithm>
#include <cmath>
#include <map>

#include "base/check_range.hpp"
#include "base/cores.hpp"
#include "crowd/ground.hpp"
#include "study/jobs.hpp"
#include "vacate/bdi_study.hpp"

namespace vacate {
namespace {

using namespace crowd;

constexpr std::array kSweep{0.3, 0.5, 0.7, 0.9};

/// Enough rooms to fill a GPU, or about what a core's cache holds.
i64 batch_size(const RoomsConfig& config) {
  std::size_t cells = 1;
  for (const Plan& plan : config.plans) cells = std::max(cells, plan.cells().size());
  const i64 cores = config.threads > 0 ? config.threads : default_threads();
  const i64 budget = config.device.is_cuda() ? 1 << 24 : cores << 17;
  return std::clamp<i64>(budget / static_cast<i64>(cells), 1, 1024);
}

BdiModel with_alpha(BdiModel model, double alpha) {
  model.options.alpha = alpha;
  return model;
}

struct Experience {
  u32 learner;
  Lesson lesson;
};

/// Runs a batch to its end, and gives each room's lessons in the order in which they were taught.
std::vector<std::vector<Experience>> live_through(Rooms& rooms, BdiCrowd& crowd, u32 learners,
                                                  const std::function<void()>& now_and_then) {
  constexpr int kStepsBetweenLooks = 8;
  std::vector<std::vector<Experience>> taught(rooms.size());
  while (rooms.statistics().episodes < rooms.size()) {
    for (int step = 0; step < kStepsBetweenLooks; ++step) {
      rooms.step(crowd.decide(rooms));
      const std::vector<Lesson> lessons = crowd.lessons();
      for (std::size_t i = 0; i < lessons.size(); ++i) {
        if (!lessons[i].taught) continue;
        taught[i / learners].push_back({static_cast<u32>(i % learners), lessons[i]});
      }
    }
    now_and_then();
  }
  return taught;
}

QMatrix mean_of(const std::vector<QMatrix>& matrices) {
  QMatrix mean{};
  for (const QMatrix& q : matrices) {
    for (int state = 0; state < kStates; ++state) {
      for (int action = 0; action < kActions; ++action) {
        mean[state][action] += q[state][action] / static_cast<double>(matrices.size());
      }
    }
  }
  return mean;
}

/// Fills in the matrices of `settings`, which all have the alpha of `model`.
void train(const std::vector<StudySetting*>& settings, RoomsConfig config, const BdiModel& model,
           const StudyOptions& options, const OnProgress& on_progress) {
  BdiCrowd crowd(model, {action_odds(Choice::random), options.learners});
  std::vector matrices(settings.size(), std::vector<QMatrix>(options.learners));
  const i64 batch = batch_size(config);
  config.autoreset = Autoreset::off;
  for (i64 first = 0; first < options.training; first += batch) {
    config.first_room = first;
    config.rooms = std::min(batch, options.training - first);
    Rooms rooms(config);
    config.plans = rooms.config().plans;
    const auto report = [&] { on_progress(static_cast<double>(first) / options.training); };
    for (const auto& replication : live_through(rooms, crowd, options.learners, report)) {
      for (std::size_t i = 0; i < settings.size(); ++i) {
        for (const auto& [learner, lesson] : replication) {
          take_lesson(matrices[i][learner], lesson, settings[i]->rate, settings[i]->gamma);
          ++settings[i]->lessons[lesson.state];
        }
      }
    }
  }
  for (std::size_t i = 0; i < settings.size(); ++i) {
    settings[i]->q_matrix = normalised(mean_of(matrices[i]));
    settings[i]->first_q_matrix = normalised(matrices[i].front());
  }
  on_progress(1);
}

/// A BDI policy that notes each room's confidence while an evaluation runs.
class Watcher {
 public:
  Watcher(const BdiModel& model, const QMatrix& odds) : crowd_(model, {odds}) {}

  Action operator()(Rooms& rooms) {
    if (rooms.identity() != batch_) {
      look();
      batch_ = rooms.identity();
      first_ = curves_.size();
      curves_.resize(first_ + rooms.size());
      step_ = 0;
    }
    const Directions wishes = crowd_.decide(rooms);
    if (step_++ % kConfidenceSteps == 0) look();
    return wishes;
  }

  CrowdTest finish(Evaluation evaluation) && {
    look();
    const i64 steps = std::ranges::max(evaluation.episodes, {}, &Episode::steps).steps;
    CrowdTest test{std::move(evaluation)};
    std::vector<double> means(curves_.size());
    for (i64 look = 0; look <= (steps + kConfidenceSteps - 1) / kConfidenceSteps; ++look) {
      double spread = 0;
      for (std::size_t room = 0; room < curves_.size(); ++room) {
        const Look& seen = curves_[room][std::min(look, std::ssize(curves_[room]) - 1)];
        means[room] = seen.mean;
        spread += seen.spread;
      }
      test.confidence.push_back(estimate_mean(means));
      test.spread.push_back(spread / static_cast<double>(curves_.size()));
    }
    return test;
  }

 private:
  struct Look {
    float mean;
    float spread;
  };

  void look() {
    if (curves_.empty()) return;
    const std::vector<float> confidence = crowd_.confidence();
    const std::size_t each = confidence.size() / (curves_.size() - first_);
    for (std::size_t room = first_; room < curves_.size(); ++room) {
      double count = 0;
      double sum = 0;
      double squares = 0;
      for (const double value : std::span(confidence).subspan((room - first_) * each, each)) {
        if (std::isnan(value)) break;
        count += 1;
        sum += value;
        squares += value * value;
      }
      const double mean = sum / count;
      const double spread = std::sqrt(std::max(squares / count - mean * mean, 0.0));
      curves_[room].push_back({static_cast<float>(mean), static_cast<float>(spread)});
    }
  }

  BdiCrowd crowd_;
  std::optional<u64> batch_;
  std::size_t first_ = 0;  ///< the batch's first room among the curves
  i64 step_ = 0;
  std::vector<std::vector<Look>> curves_;
};

CrowdTest test_crowd(const RoomsConfig& config, const BdiModel& model, const QMatrix& odds,
                     int replications, const OnProgress& on_progress) {
  Watcher watcher(model, odds);
  Policy watched = Policy(std::ref(watcher)).called("bdi");
  watched.crowd = true;
  Evaluation evaluation =
      evaluate(config, watched, {replications, batch_size(config), "none"}, on_progress);
  return std::move(watcher).finish(std::move(evaluation));
}

}  // namespace

void check_study(const RoomsConfig& config, const BdiModel& model, const StudyOptions& options) {
  check_range("--rate", options.rate, 0, 1);
  check_range("--gamma", options.gamma, 0, 0.999);
  check_range("--training", options.training, 1, 1e6);
  check_range("--tests", options.tests, 1, 1e5);
  check_range("--learners", options.learners, 1, 1e4);
  BdiCrowd(model).decide(Rooms(evaluation_config(config, 0, 1)));
}

Study run_study(const RoomsConfig& config, const BdiModel& model, const StudyOptions& options,
                const OnProgress& on_progress) {
  check_study(config, model, options);
  Study study{{model.options.alpha, options.rate, options.gamma}};
  for (std::size_t i = 0; options.sweep && i < 64; ++i) {
    study.sweep.push_back({kSweep[i / 16], kSweep[i / 4 % 4], kSweep[i % 4]});
  }
  std::map<double, std::vector<StudySetting*>> by_alpha{{study.chosen.alpha, {&study.chosen}}};
  for (StudySetting& setting : study.sweep) by_alpha[setting.alpha].push_back(&setting);

  const double lessons = static_cast<double>(by_alpha.size()) * options.training;
  const double trained = lessons / (lessons + (options.sweep ? 72.0 : 3.0) * options.tests);
  const auto between = [&](double from, double to) -> OnProgress {
    return [&, from, to](double done) {
      if (on_progress) on_progress(from + done * (to - from));
    };
  };
  run_jobs(
      by_alpha.size(), config,
      [&](std::size_t job, const RoomsConfig& own, const OnProgress& report) {
        const auto& [alpha, settings] = *std::next(by_alpha.begin(), static_cast<i64>(job));
        train(settings, own, with_alpha(model, alpha), options, report);
      },
      between(0, trained));

  // Crowds with the same alpha and odds would have the same history, so they share a test.
  std::map<std::pair<double, QMatrix>, std::vector<CrowdTest*>> crowds;
  for (const auto& [alpha, settings] : by_alpha) {
    for (StudySetting* setting : settings) {
      for (std::size_t choice = 0; choice < setting->tests.size(); ++choice) {
        const QMatrix odds = action_odds(static_cast<Choice>(choice), setting->q_matrix);
        crowds[{alpha, odds}].push_back(&setting->tests[choice]);
      }
    }
  }
  run_jobs(
      crowds.size(), config,
      [&](std::size_t job, const RoomsConfig& own, const OnProgress& report) {
        const auto& [crowd, places] = *std::next(crowds.begin(), static_cast<i64>(job));
        const CrowdTest test =
            test_crowd(own, with_alpha(model, crowd.first), crowd.second, options.tests, report);
        for (CrowdTest* place : places) *place = test;
      },
      between(trained, 1));
  return study;
}

}  // namespace vacate
