#include "vacate/study/paper.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "run/history.hpp"
#include "study/exit_choice.hpp"
#include "vacate/base/output_file.hpp"
#include "vacate/error.hpp"
#include "vacate/plan_file.hpp"
#include "vacate/recording.hpp"
#include "vacate/run.hpp"

namespace vacate {
namespace {

namespace fs = std::filesystem;

/// One agent's runs, and the numbers by which the claims are judged.
struct Studied {
  RunSet set;
  Policy first_seed;
  double episodes_to_learn = NAN;  ///< until 90% of its episodes clear the room; NaN if never
  double last_steps = NAN;         ///< per episode, over the last tenth of the training
  double nearest_exit = NAN;       ///< the share of those who left under the greedy policies

  [[nodiscard]] Record record() const {
    return to_record(set)
        .set("episodes_to_learn", episodes_to_learn)
        .set("last_steps", last_steps)
        .set("nearest_exit", nearest_exit);
  }
};

Studied studied(const fs::path& folder, const RoomsConfig& config) {
  constexpr int kBins = 20;
  constexpr std::int64_t kStarts = 100;
  Studied agent{read_run_sets(folder).front()};
  const Series cleared = curve(agent.set, "all_episodes", "cleared", kBins);
  const auto learned =
      std::ranges::find_if(cleared.values, [](auto share) { return share >= 0.9; });
  if (learned != cleared.values.end()) {
    agent.episodes_to_learn = std::round(cleared.x[learned - cleared.values.begin()]);
  }
  const Series steps = curve(agent.set, "all_episodes", "steps", 10);
  if (!steps.values.empty()) agent.last_steps = *steps.values.back();

  ExitChoices all;
  for (const RunHistory& run : agent.set.runs) {
    const Policy policy = load_policy(run.folder, config);
    if (!agent.first_seed) agent.first_seed = policy;
    const ExitChoices choices = exit_choices(evaluation_config(config, 0, kStarts), policy);
    all = {all.left + choices.left, all.by_nearest + choices.by_nearest};
  }
  agent.nearest_exit = static_cast<double>(all.by_nearest) / static_cast<double>(all.left);
  return agent;
}

std::string figure3(std::span<const RunSet> sets, const std::string& label) {
  Chart chart{.title = "Figure 3: learning to evacuate",
              .caption = label + "; a band spans the seeds",
              .x_label = "episode"};
  for (const auto& [title, column] :
       {std::pair{"Total reward", "reward"}, std::pair{"Time steps", "steps"}}) {
    Panel& panel = chart.panels.emplace_back(Panel{.title = title, .log_y = false});
    for (const RunSet& set : sets) panel.series.push_back(curve(set, "all_episodes", column, 40));
  }
  return to_svg(chart);
}

/// A row for each agent: the same start, at the same steps.
std::string figure4(std::span<const Studied* const> agents, const RoomsConfig& config,
                    std::string_view scale) {
  RoomsConfig start = evaluation_config(config, 0, 1);
  start.max_steps = 12;
  std::vector<Sketch> frames;
  for (const Studied* agent : agents) {
    const Recording episode = record_episode(start, agent->first_seed, {.frames = 3});
    for (std::size_t i = 0; i < episode.frames.size(); ++i) {
      frames.emplace_back(episode.frames[i]).caption =
          std::format("{} {}, step {}", scale, agent->set.name, episode.frame_steps[i]);
    }
  }
  return to_png(frames);
}

struct Claim {
  const char* key;
  const char* words;
  bool held;
  std::string evidence;
};

std::array<Claim, 3> judged(const Studied& dqn, const Studied& mdqn) {
  const auto episode = [](const Studied& agent) {
    return std::isnan(agent.episodes_to_learn)
               ? std::string("never")
               : std::format("by episode {:.0f}", agent.episodes_to_learn);
  };
  const bool dqn_first =
      !std::isnan(dqn.episodes_to_learn) && !(mdqn.episodes_to_learn <= dqn.episodes_to_learn);
  // Steps that the limit cut short say nothing of the time to clear.
  const bool mdqn_clears = !std::isnan(mdqn.episodes_to_learn);
  const bool no_more_die =
      mdqn.set.estimate("casualties").mean <= dqn.set.estimate("casualties").mean;
  return {{{"dqn_learns_in_fewer_episodes", "DQN learns in fewer episodes", dqn_first,
            std::format("90% of episodes clear the room: DQN {}, MDQN {}", episode(dqn),
                        episode(mdqn))},
           {"mdqn_needs_far_fewer_steps", "MDQN needs far fewer steps (half or less)",
            mdqn_clears && no_more_die && mdqn.last_steps <= dqn.last_steps / 2,
            std::format("over the last tenth of the episodes: DQN {:.1f}, MDQN {:.1f}{}",
                        dqn.last_steps, mdqn.last_steps,
                        mdqn_clears ? "" : ", cut short by the step limit")},
           {"mdqn_uses_the_nearest_exit", "MDQN uses the nearest exit (90% or more)",
            mdqn.nearest_exit >= 0.9,
            std::isnan(mdqn.nearest_exit)
                ? "nobody left"
                : std::format("{:.1f}% of those who left took the exit nearest to their start",
                              100 * mdqn.nearest_exit)}}};
}

struct Experiment : PaperOptions {
  [[nodiscard]] std::int64_t episodes_of_a_run() const {
    return train_episodes.value_or(full ? *paper_recipe("mdqn").agent.train_episodes : 800);
  }

  [[nodiscard]] RunOptions options_for(const std::string& agent) const {
    RunOptions options{.out = (fs::path(out) / agent).string(),
                       .resume = resume,
                       .seeds = seeds,
                       .recipe = paper_recipe(agent),
                       .room = room,
                       .episodes = episodes};
    options.recipe.agent.train_episodes = episodes_of_a_run();
    if (full) return options;
    options.recipe.training.network = "conv";
    options.recipe.training.width = 16;
    options.recipe.training.depth = 4;
    if (options.recipe.agent.replay) {
      // One update of 16 transitions for every four steps, from a replay of the same size.
      options.recipe.training.rooms = 4;
      options.recipe.agent.batch = 4;
      *options.recipe.agent.replay /= 4;
    }
    // Work this small is slower when it is shared out.
    if (room.threads == 0) options.room.threads = 1;
    return options;
  }

  [[nodiscard]] Result run() const {
    for (const char* name : {"figure3.svg", "figure4.png", kReportFile}) {
      std::error_code unknown;
      if (!fs::exists(fs::path(out) / name, unknown) || has_settings(fs::path(out) / "dqn"))
        continue;
      throw InputError(std::format("{} already has a {}; choose another --out", out, name));
    }
    RoomsConfig config;
    try {
      for (const char* agent : {"dqn", "mdqn"}) {
        RunOptions options = options_for(agent);
        config = make_runs(options).config;
      }
    } catch (const Interrupted& stop) {
      throw Interrupted(stop.signal, out);
    }
    const fs::path folder = out;
    const Studied dqn = studied(folder / "dqn", config);
    const Studied mdqn = studied(folder / "mdqn", config);
    const std::array sets{dqn.set, mdqn.set};
    const std::string label =
        std::format("{}, {} episodes, seeds {}",
                    full ? "Full: the paper's network" : "Scaled: a small network and DQN batch",
                    episodes_of_a_run(), seeds);

    const char* scale = full ? "full" : "scaled";
    const auto save = [&](const fs::path& name, const std::string& bytes) {
      OutputFile(folder / name, {name.extension().native()}, files_of(config.plans)).write(bytes);
    };
    save("figure3.svg", figure3(sets, label));
    save("figure4.png", figure4(std::array{&dqn, &mdqn}, config, scale));
    save(kReportFile, to_html(sets));

    std::string text = std::format("{}\n\n{}\n", label, describe(sets));
    Record claims;
    for (const Claim& claim : judged(dqn, mdqn)) {
      claims.set(claim.key, claim.held);
      text += std::format("{}: {}\n  {}\n", claim.words, claim.held ? "held" : "did not hold",
                          claim.evidence);
    }
    return {
        config,
        Record()
            .set("scale", scale)
            .set("claims", claims)
            .set("dqn", dqn.record())
            .set("mdqn", mdqn.record())
            .set("folder", out),
        text + std::format("\nsaved figure3.svg, figure4.png and {} in {}\n", kReportFile, out)};
  }
};

}  // namespace

Result repeat_the_paper(const PaperOptions& options) { return Experiment{options}.run(); }

}  // namespace vacate
