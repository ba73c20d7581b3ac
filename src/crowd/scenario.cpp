// The BDI model's options, and what they put on a plan.
#include "crowd/scenario.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "base/check_range.hpp"
#include "base/words.hpp"
#include "vacate/error.hpp"
#include "vacate/plan_file.hpp"

namespace vacate {
namespace {

using namespace crowd;

constexpr int kMostPolice = 256;

void check(const BdiOptions& options) {
  constexpr double kFarthest = 10000;
  check_range("--alpha", options.alpha, 0, 1);
  check_range("--first-confidence", options.first_confidence, 0, 1);
  if (options.deviation != "reshaped" && options.deviation != "raw") {
    throw InputError(
        std::format("--deviation takes reshaped or raw, not {}", quote(options.deviation)));
  }
  check_range("--novices", options.novices, 0, 1);
  check_range("--police", options.police, 0, kMostPolice);
  if (options.posts.size() > kMostPolice) {
    throw InputError(std::format("there are too many posts: give at most {}", kMostPolice));
  }
  check_range("--blast", options.blast, 0, kFarthest);
  check_range("--least-speed", options.least_speed, 0.01, 1);
  check_range("--most-speed", options.most_speed, options.least_speed, 1);
  check_range("--least-horizon", options.least_horizon, 1, 1000);
  check_range("--most-horizon", options.most_horizon, options.least_horizon, 1000);
  check_range("--friction", options.friction, 0, 1);
  check_range("--sight", options.sight, 0, kFarthest);
  check_range("--smoke-sight", options.smoke_sight, 0, kFarthest);
  check_range("--earshot", options.earshot, 0, kFarthest);
  check_range("--follow", options.follow, 0, 20);
  check_range("--medium-distance", options.medium_distance, 0, kFarthest);
  check_range("--high-distance", options.high_distance, options.medium_distance, kFarthest);
  check_range("--medium-crowd", options.medium_crowd, 0, 10);
  check_range("--high-crowd", options.high_crowd, options.medium_crowd, 10);
}

u32 floor_cell(std::string_view option, std::string_view text, const Plan& plan) {
  std::string_view rest = text;
  const std::optional<int> row = number_in<int>(cut(rest, ','));
  const std::optional<int> col = number_in<int>(rest);
  if (!row || !col) {
    throw InputError(std::format("--{} {}: write a cell, ROW,COL", option, quote(text)));
  }
  if (const Cell cell = plan.at(*row, *col); cell == Cell::wall || cell == Cell::exit) {
    throw InputError(std::format("--{} {},{} is not on the floor of {}: 'vacate info' draws it",
                                 option, *row, *col, plan.name()));
  }
  return *row * plan.cols() + *col;
}

/// The empty floor cell with a way out that is nearest the middle.
std::optional<u32> middle_of(const Plan& plan) {
  const std::span<const std::int32_t> distances = plan.distances();
  std::optional<u32> middle;
  i64 least = 0;
  for (u32 cell = 0; cell < distances.size(); ++cell) {
    if (distances[cell] <= 0 || plan.cells()[cell] != Cell::floor) continue;
    const i64 down = i64{cell / plan.cols()} - plan.rows() / 2;
    const i64 across = i64{cell % plan.cols()} - plan.cols() / 2;
    if (middle && down * down + across * across >= least) continue;
    least = down * down + across * across;
    middle = cell;
  }
  return middle;
}

/// The blast goes round walls, and spares the cells of drawn people.
Plan bombed(const Plan& plan, const BdiOptions& options) {
  const std::optional<u32> bomb =
      options.bomb ? floor_cell("bomb", *options.bomb, plan) : middle_of(plan);
  if (!bomb) return plan;
  const std::vector<u32> distance = walking_distances(plan, passage_of(plan), 8, {&*bomb, 1});
  const auto reach = static_cast<u32>(std::lround(options.blast / kCellMetres * kStraight));
  std::vector<Cell> cells(plan.cells().begin(), plan.cells().end());
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    if (distance[cell] <= reach && cells[cell] == Cell::floor) cells[cell] = Cell::fire;
  }
  return {plan.rows(), plan.cols(), std::move(cells), plan.name()};
}

}  // namespace

BdiModel::BdiModel(BdiOptions given)
    : options(std::move(given)),
      beliefs(options.beliefs ? BeliefNetwork::read(*options.beliefs) : BeliefNetwork()) {
  check(options);
}

Habits make_habits(const HabitOptions& options) {
  const bool greedy = options.choice == "greedy";
  if (!greedy && options.choice != "softmax") {
    throw InputError(
        std::format("--choice takes greedy or softmax, not {}", quote(options.choice)));
  }
  if (options.q_matrix) {
    return {
        action_odds(greedy ? Choice::greedy : Choice::softmax, read_q_matrix(*options.q_matrix))};
  }
  if (greedy) return {};
  throw InputError("--choice needs --q-matrix: give the result.json that 'vacate bdi' wrote");
}

RoomsConfig bdi_config(RoomsConfig config, const BdiModel& model) {
  const BdiOptions& options = model.options;
  const auto step_limit = [&](const RoomsConfig& of) {
    return patient_step_limit(of, options.friction, options.least_speed, 0);
  };
  const RoomsConfig calm = config;
  for (Plan& plan : config.plans) {
    const bool burns =
        config.fire.ignitions > 0 || std::ranges::count(plan.cells(), Cell::fire) > 0;
    if (options.bomb ? *options.bomb != "none" : !burns) plan = bombed(plan, options);
  }
  try {
    config.max_steps = config.max_steps.value_or(step_limit(config));
  } catch (const InputError& refusal) {
    step_limit(calm);  // throws if the bomb is not to blame
    throw InputError(std::format("after the bomb, {}, or lower --blast", refusal.what()));
  }
  return config;
}

std::vector<u32> crowd::post_sites(const Plan& plan, const BdiOptions& options) {
  std::vector<u32> sites;
  for (const std::string& post : options.posts) sites.push_back(floor_cell("post", post, plan));
  if (!sites.empty()) return sites;
  const std::span<const std::int32_t> distances = plan.distances();
  for (u32 cell = 0; cell < distances.size(); ++cell) {
    if (distances[cell] > 0) sites.push_back(cell);
  }
  return sites;
}

}  // namespace vacate
