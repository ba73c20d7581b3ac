// vacate play: shows one episode in the terminal, or saves it.

#include <chrono>
#include <cstdio>
#include <format>
#include <print>
#include <thread>

#include "frame/command.hpp"
#include "libtorch/libtorch.hpp"
#include "vacate/base/output_file.hpp"
#include "vacate/error.hpp"
#include "vacate/evaluate.hpp"
#include "vacate/plan.hpp"
#include "vacate/plan_file.hpp"
#include "vacate/recording.hpp"
#include "vacate/trial.hpp"

namespace vacate::cli {
namespace {

constexpr std::string_view kHeatMark = "vacate heat map";

/// Shows the frames in turn, in one place on the screen, and leaves the last.
void animate(const Recording& recording, bool colour, double frames_per_second) {
  std::print("\x1b[2J");
  for (const Sketch& frame : recording.frames) {
    std::print("\x1b[H\x1b[J{}", to_text(frame, colour));
    std::fflush(stdout);
    std::this_thread::sleep_for(std::chrono::duration<double>(1 / frames_per_second));
  }
}

bool prints_json() {
  for (char** word = arguments(); *word != nullptr; ++word) {
    if (std::string_view(*word) == "--json") return true;
  }
  return false;
}

struct Play {
  static constexpr std::string_view kName = "play";
  static constexpr std::string_view kSummary = "Show one episode in the terminal, or save it";

  TrialOptions subject;
  std::int64_t episode = 0;
  std::optional<std::string> out;
  std::optional<std::string> heatmap;
  std::optional<std::string> trajectories;
  std::optional<int> frames;
  double fps = 8;

  static void fields(auto& self, auto&& field) {
    TrialOptions::fields(self.subject, field);
    field("episode", self.episode, "Which of the starts of 'vacate eval', from 0");
    field("out", self.out, "Save as an animation (.gif) or a sheet of frames (.png)",
          Use::output());
    field("heatmap", self.heatmap, "Save a map of where people waited (.png)", Use::output());
    field("trajectories", self.trajectories,
          "Save everyone's way in a file that PedPy loads (.txt)", Use::output());
    field("frames", self.frames, "At most so many, evenly spaced; by default 200, or 6 on a sheet");
    field("fps", self.fps, "Frames per second");
  }

  void take_defaults(bool has_room) {
    find_policy(subject, load_run).take_defaults(subject.room, has_room);
  }

  void check() const {
    if (fps < 0.1) throw InputError(std::format("--fps is {}: it must be at least 0.1", fps));
    if (episode < 0 || episode >= kFirstEvaluationRoom) {
      throw InputError(std::format("--episode is {}: it must be from 0 to {}", episode,
                                   kFirstEvaluationRoom - 1));
    }
    const auto whole = [](const std::string& path) {
      return std::filesystem::weakly_canonical(std::filesystem::absolute(path));
    };
    if (out && heatmap && whole(*out) == whole(*heatmap))
      throw InputError("--out and --heatmap need different files");
  }

  [[nodiscard]] Result run() const {
    check();
    const Trial trial = make_trial(subject, load_run);
    const RoomsConfig& config = trial.config;
    std::optional<OutputFile> episode_file;
    std::optional<OutputFile> heat_file;
    std::optional<OutputFile> ways_file;
    if (out) episode_file = OutputFile(*out, {".gif", ".png"}, files_of(config.plans), kFramesMark);
    if (heatmap) heat_file = OutputFile(*heatmap, {".png"}, files_of(config.plans), kHeatMark);
    if (trajectories)
      ways_file = OutputFile(*trajectories, {".txt"}, files_of(config.plans), kTrajectoriesMark);
    const bool sheet = episode_file && episode_file->extension() == ".png";
    const bool saving = out || heatmap || trajectories;
    const Terminal terminal = Terminal::standard_output();

    RecordOptions options;
    options.frames = frames.value_or(sheet ? 6 : out || terminal.live ? options.frames : 24);
    options.waiting = heatmap || !saving;
    // Finer frames of a large crowd are mostly noise, which makes a file many times larger.
    if (out) options.extent = {400, 400};
    if (!saving) options.extent = terminal.extent();
    ProgressBar bar("playing");
    Recording recording;
    const auto record = [&](std::ostream* ways) {
      options.trajectories = ways;
      recording = record_episode(evaluation_config(trial.config, episode, 1), trial.policy, options,
                                 [&](double done) { bar.update(done); });
    };
    std::string text;
    if (ways_file) {
      ways_file->write([&](std::ostream& ways) { record(&ways); });
      text += std::format("saved {}\n", *trajectories);
    } else {
      record(nullptr);
    }
    bar.clear();

    if (episode_file) {
      episode_file->write(sheet ? to_png(recording.frames) : to_gif(recording.frames, fps));
      text += std::format("saved {} ({} frames)\n", *out, recording.frames.size());
    }
    if (heat_file) {
      heat_file->write(to_png({&recording.heat_map, 1}, kHeatMark));
      text += std::format("saved {}\n", *heatmap);
    }
    if (!saving) {
      if (terminal.live && !prints_json()) {
        animate(recording, terminal.colour, fps);
      } else {
        for (const Sketch& frame : recording.frames) text += to_text(frame) + '\n';
      }
      text += to_text(recording.heat_map, terminal.colour) + '\n';
    }

    const std::int64_t inside = recording.people - recording.evacuated - recording.casualties;
    std::optional<double> seconds;
    if (trial.policy.crowd) seconds = to_seconds(static_cast<double>(recording.steps));
    text += std::format("{}: {} after {} steps{}: {} of {} evacuated, {} casualties, {} inside\n",
                        trial.policy.name, recording.emptied ? "empty" : "cut at the step limit",
                        recording.steps, seconds ? std::format(" ({} s)", *seconds) : "",
                        recording.evacuated, recording.people, recording.casualties, inside);
    Record values;
    values.set("policy", trial.policy.name)
        .set("steps", recording.steps)
        .set("time_s", seconds)
        .set("cleared", recording.cleared)
        .set("emptied", recording.emptied)
        .set("people", recording.people)
        .set("evacuated", recording.evacuated)
        .set("casualties", recording.casualties)
        .set("inside", inside)
        .set("frames", recording.frames.size());
    return {config, values, text};
  }
};

const Registration<Play> kPlay;

}  // namespace
}  // namespace vacate::cli
