// How good a policy is: a fixed list of starts that training never saw, each run to its end.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "vacate/base/options.hpp"
#include "vacate/base/progress.hpp"
#include "vacate/base/record.hpp"
#include "vacate/policy.hpp"

namespace vacate {

struct EvalOptions {
  std::int64_t episodes = 1000;
  std::int64_t eval_batch = 0;
  std::string bound = "auto";
  bool count_exits = false;

  static void fields(auto& self, auto&& field) {
    field("episodes", self.episodes, "Starts to evaluate, each run to its end");
    field("eval-batch", self.eval_batch, "Starts evaluated at once; 0 suits the room and device");
    field("bound", self.bound, "Lower bound on steps; auto is matching where that is affordable",
          Choices{"auto", "matching", "counting", "none"});
    field("count-exits", self.count_exits,
          "Count the people who use each exit of a single plan; with the crowds this is always on");
  }
};

struct Episode {
  std::uint32_t plan = 0;   ///< its index in the pool
  std::int64_t people = 0;  ///< at the start
  bool cleared = false;     ///< everyone left alive
  std::int64_t steps = 0;
  std::int64_t person_steps = 0;
  std::int64_t evacuated = 0;
  std::int64_t casualties = 0;
  double reward = 0;
  std::optional<std::int64_t> bound;  ///< no policy clears this start in fewer steps
  bool emptied = cleared;             ///< nobody is inside; otherwise `steps` is the step limit

  bool operator==(const Episode&) const = default;
};

/// A mean over episodes and its 95% interval, whose ends are NaN when one episode is all there is.
struct Estimate {
  double mean = 0;
  double low = 0;
  double high = 0;
};

/// Student's interval. There must be a value.
Estimate estimate_mean(std::span<const double> values);
Estimate in_seconds(const Estimate& steps);

struct ExitUse {
  int row = 0;  ///< of its first cell
  int col = 0;
  std::int64_t cells = 0;
  double people = 0;  ///< the mean per episode

  bool operator==(const ExitUse&) const = default;
};

struct Evaluation {
  std::string policy;            ///< its name
  bool crowd = false;            ///< only then do steps stand for seconds
  std::int64_t unreachable = 0;  ///< floor cells with no way out, over all the plans
  std::vector<Episode> episodes;
  Estimate steps;
  Estimate person_steps;
  Estimate evacuated;
  Estimate casualties;
  Estimate reward;
  Estimate cleared;  ///< a share
  Estimate emptied;  ///< a share
  std::int64_t steps_p95 = 0;
  std::optional<Estimate> bound;
  std::string bound_method = "none";  ///< `matching`, `counting` or `none`
  std::optional<double> fallback;     ///< the share of steps in which the policy's fallback acted
  std::vector<ExitUse> exits;         ///< empty unless they were counted
};

/// The yardstick that learning has to beat. A search at every step shares the people out among the
/// exits and doorways, allowing for queues and fire, and selects the cells along their routes.
Policy routes_policy();

/// The config whose rooms hold the evaluation's starts `first` to `first + count - 1`. They do not
/// restart, and do not depend on the `rooms`, `first_room` and `autoreset` of `config`.
RoomsConfig evaluation_config(RoomsConfig config, std::int64_t first, std::int64_t count);

/// The result does not depend on `eval_batch`, provided that the policy treats each room alone.
Evaluation evaluate(const RoomsConfig& config, const Policy& policy,
                    const EvalOptions& options = {}, const OnProgress& on_progress = {});

/// `nearest` is no fair baseline. For its evaluation, this is that of `routes` on the first starts,
/// as many as take a fraction of a second. It is empty for other policies, with `bound` none, and
/// where one start would take longer.
std::optional<Evaluation> routes_beside(const Evaluation& evaluation, const RoomsConfig& config,
                                        const EvalOptions& options);

/// Means and intervals of any episodes, such as those of one plan of a pool.
Evaluation summarize(std::vector<Episode> episodes);

/// The keys of `vacate eval --json`.
Record to_record(const Evaluation& evaluation);
/// A few lines for a person to read.
std::string describe(const Evaluation& evaluation);
inline constexpr std::string_view kCsvHeader =
    "episode,plan,people,cleared,steps,bound,person_steps,evacuated,casualties,reward,time_s";
/// That header with `emptied`, and a row per episode.
std::string to_csv(const Evaluation& evaluation);

/// The lower bound on the steps from where each room's people stand now. `method` is `auto`,
/// `matching` or `counting`. It waits for the stream.
std::vector<std::int64_t> lower_bounds(Rooms& rooms, const std::string& method,
                                       Stream stream = nullptr, const OnProgress& on_progress = {});

}  // namespace vacate
