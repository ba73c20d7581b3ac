// vacate info: describes and draws a plan.

#include <filesystem>
#include <format>
#include <print>

#include "frame/command.hpp"
#include "vacate/base/output_file.hpp"
#include "vacate/draw.hpp"
#include "vacate/error.hpp"
#include "vacate/plan_file.hpp"
#include "vacate/rooms.hpp"

namespace vacate::cli {
namespace {

constexpr std::string_view kPlanMark = "vacate plan";

/// How an episode would start, or why none can.
struct Start {
  std::int64_t people = 0;
  std::optional<std::int64_t> max_steps;
  std::optional<std::string> problem;
};

/// Floor all along the edge is most often the paper around a drawing.
bool has_margin(const Plan& plan) {
  for (int row = 0; row < plan.rows(); ++row) {
    if (plan.at(row, 0) != Cell::floor || plan.at(row, plan.cols() - 1) != Cell::floor)
      return false;
  }
  for (int col = 0; col < plan.cols(); ++col) {
    if (plan.at(0, col) != Cell::floor || plan.at(plan.rows() - 1, col) != Cell::floor)
      return false;
  }
  return true;
}

struct Info {
  static constexpr std::string_view kName = "info";
  static constexpr std::string_view kSummary = "Describe and draw a plan, or save it";

  RoomOptions room;
  int plan = 0;
  std::optional<std::string> out;

  static void fields(auto& self, auto&& field) {
    RoomOptions::fields(self.room, field);
    field("plan", self.plan, "Which plan of a pool, from 0");
    field("out", self.out,
          "Save as editable text (.txt, .csv) or a picture with coordinates (.png)", Use::output());
  }

  /// A plan with no way out is still described, since its picture is how users place the exits.
  [[nodiscard]] Start start_in(RoomsConfig config, const Plan& shown, const Census& census) const {
    config.plans = {shown};
    config.device = {};
    try {
      const Rooms rooms(std::move(config));
      return {rooms.most_people(), rooms.max_steps(), {}};
    } catch (const InputError& error) {
      const bool people_asked_for = room.people || room.density || !room.zones.empty();
      if (people_asked_for || census.unreachable == 0) throw;
      return {census.people, {}, error.what()};
    }
  }

  void save(const OutputFile& file, const Plan& shown) const {
    if (file.extension() == ".png") {
      Sketch sketch = Sketcher(shown, {1600, 1600}, room.neighbours).plan();
      sketch.caption = std::format("{} rows, {} columns", shown.rows(), shown.cols());
      file.write(to_png({&sketch, 1}, kPlanMark));
      return;
    }
    std::error_code absent;
    if (std::filesystem::exists(*out, absent)) {
      throw InputError(std::format(
          "{} exists and may have been edited: delete it, or choose another name", *out));
    }
    file.write(plan_text(shown, file.extension() == ".csv" ? "," : ""));
  }

  [[nodiscard]] Result run() const {
    const RoomsConfig config = make_config(room);
    if (plan < 0 || plan >= std::ssize(config.plans)) {
      throw InputError(
          std::format("--plan is {}: it must be from 0 to {}", plan, config.plans.size() - 1));
    }
    const Plan& shown = config.plans[plan];
    const Census census = take_census(shown, config.neighbours);
    const Start start = start_in(config, shown, census);
    if (start.problem) std::println(stderr, "no episode can start: {}", *start.problem);

    std::string text;
    if (out) {
      save(OutputFile(*out, {".txt", ".csv", ".png"}, files_of(config.plans), kPlanMark), shown);
    } else {
      const Terminal terminal = Terminal::standard_output();
      text = to_text(Sketcher(shown, terminal.extent(), config.neighbours).plan(), terminal.colour);
      text += '\n';
    }
    const auto line = [&](std::string_view name, const std::string& value) {
      text += std::format("{:13}{}\n", name, value);
    };
    if (config.plans.size() > 1) {
      line("plan", std::format("{}, number {} of {}", shown.name(), plan, config.plans.size()));
    }
    line("size", std::format("{} rows, {} columns ({:g} m by {:g} m)", shown.rows(), shown.cols(),
                             shown.rows() * kCellMetres, shown.cols() * kCellMetres));
    line("floor", std::format("{} cells", census.floor));
    line("unreachable", std::format("{} cells", census.unreachable));
    line("exits", std::format("{} cells", census.exits));
    if (census.burning > 0) line("burning", std::format("{} cells", census.burning));
    if (start.max_steps) {
      const bool drawn = !config.people && !config.density && config.zones.empty();
      line("people", std::format("{}, {}", start.people, drawn ? "as drawn" : "placed at random"));
      line("farthest", std::format("{} moves from an exit", census.farthest));
      line("step limit", std::to_string(*start.max_steps));
    }
    if (census.exits > 0 && has_margin(shown)) {
      line("note", "floor surrounds the plan; --wall-outside keeps people off it");
    }
    if (out) line("saved", *out);

    Record values;
    values.set("rows", shown.rows())
        .set("cols", shown.cols())
        .set("floor", census.floor)
        .set("walls", census.walls)
        .set("exits", census.exits)
        .set("people", start.people)
        .set("drawn_people", census.people)
        .set("burning", census.burning)
        .set("unreachable", census.unreachable)
        .set("farthest", census.farthest)
        .set("max_steps", start.max_steps)
        .set("problem", start.problem);
    return {config, values, text};
  }
};

const Registration<Info> kInfo;

}  // namespace
}  // namespace vacate::cli
