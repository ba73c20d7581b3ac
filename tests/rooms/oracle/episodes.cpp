// Starts, the course of a step, and what happens at an episode's end.
#include <algorithm>
#include <utility>

#include "oracle/oracle.hpp"

namespace vacate::oracle {
namespace {

template <class T>
T* zeroed_row(std::span<T> all, std::size_t room, std::size_t cells) {
  if (all.empty()) return nullptr;
  std::ranges::fill(all.subspan(room * cells, cells), T{});
  return &all[room * cells];
}

}  // namespace

Oracle::Oracle(RoomsConfig config) : config_(std::move(config)), rooms_(config_.rooms) {
  for (const Plan& plan : config_.plans) {
    rows_ = std::max(rows_, plan.rows());
    cols_ = std::max(cols_, plan.cols());
  }
  cells_ = rows_ * cols_;
  for (int d = 0; d < 8; ++d) offset_[d] = kDirections[d].row * cols_ + kDirections[d].col;
  fire_on_ = config_.fire.ignitions > 0;
  for (const Plan& plan : config_.plans) {
    const Grid& grid = grids_.emplace_back(plan, rows_, cols_, config_);
    fire_on_ = fire_on_ || std::ranges::count(grid.fire, 1) > 0;
    most_people_ = std::max(most_people_, grid.people);
    farthest_ = std::max(farthest_, grid.farthest);
  }
  open_.resize(cells_);
  marks_.resize(cells_);
  ranks_.resize(cells_);
  for (std::size_t i = 0; i < rooms_.size(); ++i) {
    rooms_[i].index = i;
    rooms_[i].people.reserve(most_people_);
    start(rooms_[i], 0);
  }
}

std::int64_t Oracle::max_steps(bool one_cell) const {
  const std::int64_t extra = one_cell ? 2 * most_people_ * farthest_ : 0;
  return config_.max_steps.value_or(8 * most_people_ + 4 * farthest_ + 32 + extra);
}

float Oracle::casualty_reward(bool one_cell) const {
  const std::int64_t cost = std::max<std::int64_t>(100, 2 * max_steps(one_cell));
  return config_.rewards.casualty.value_or(-static_cast<float>(cost));
}

Moment Oracle::now(const Room& room) const {
  return {config_.seed, config_.first_room + static_cast<std::uint32_t>(room.index), room.episode,
          room.step};
}

void Oracle::start(Room& room, std::uint32_t episode) {
  room.episode = episode;
  room.step = room.evacuated = room.casualties = 0;
  room.person_steps = 0;
  room.reward = 0;
  if (grids_.size() > 1) room.plan = now(room).draw(Purpose::plan)[0] * grids_.size() >> 32;
  const Grid& grid = grids_[room.plan];

  room.people.clear();
  Keys keys(now(room), Purpose::start);
  for (const Region& region : grid.regions) {
    listed_ = region.cells;
    keys.highest(listed_, region.people, room.people);
  }
  room.occupied.assign(cells_, 0);
  for (const int cell : room.people) room.occupied[cell] = 1;
  if (!fire_on_) return;

  listed_ = grid.floor;
  std::erase_if(listed_, [&](int cell) { return room.occupied[cell] != 0; });
  selected_.clear();
  Keys(now(room), Purpose::ignition).highest(listed_, config_.fire.ignitions, selected_);
  room.fire = grid.fire;
  for (const int cell : selected_) room.fire[cell] = 1;
  room.smoke = room.fire;
}

void Oracle::reset(std::span<const std::uint8_t> which) {
  for (Room& room : rooms_) {
    if (which.empty() || which[room.index] != 0) start(room, room.episode + 1);
  }
}

void Oracle::step(const Action& action, const StepOutputs& outputs) {
  for (Room& room : rooms_) step_room(room, action, outputs);
}

/// Moves, fire and the episode's counts. Returns the room's reward.
double Oracle::act(Room& room, const Action& action, const CellOutputs& out) {
  const bool one_cell = std::holds_alternative<OneCell>(action);
  const std::int64_t people = std::ssize(room.people);
  Tally tally = std::visit(
      [&]<class Form>(const Form& form) {
        if constexpr (std::same_as<Form, Directions>) {
          return move_as_wished(room, &form.wishes[room.index * cells_], out);
        } else {
          select(room, form);
          Tally earned = move_into_selected(room, out);
          if (!one_cell) earned.nobody += std::max<std::int64_t>(0, people - std::ssize(selected_));
          return earned;
        }
      },
      action);
  const float casualty = casualty_reward(one_cell);
  if (fire_on_) tally.casualty = burn(room, casualty, out.rewards);

  const auto times = [](std::int64_t count, double each) {
    return static_cast<double>(count) * each;
  };
  const Rewards& each = config_.rewards;
  const double reward = times(tally.exit, each.exit) + times(tally.move, each.move) +
                        times(tally.nobody, each.nobody) + times(tally.blocked, each.blocked) +
                        times(tally.casualty, casualty);
  room.step += 1;
  room.person_steps += people;
  room.evacuated += tally.exit;
  room.casualties += tally.casualty;
  room.reward += reward;
  return reward;
}

void Oracle::step_room(Room& room, const Action& action, const StepOutputs& outputs) {
  const std::size_t i = room.index;
  const CellOutputs out{zeroed_row(outputs.cell_rewards, i, cells_),
                        zeroed_row(outputs.selected, i, cells_),
                        zeroed_row(outputs.moves, i, cells_)};
  const std::int64_t limit = max_steps(std::holds_alternative<OneCell>(action));
  const auto has_ended = [&] { return room.people.empty() || room.step >= limit; };

  const bool idle = config_.autoreset != Autoreset::same_step && has_ended();
  const double reward = idle ? 0 : act(room, action, out);
  const bool restarting = idle && config_.autoreset == Autoreset::next_step;
  const bool ends = has_ended() && !restarting;
  if (ends && !idle) {
    Statistics& sums = room.finished;
    sums.episodes += 1;
    sums.emptied += room.people.empty() ? 1 : 0;
    sums.cleared += room.people.empty() && room.casualties == 0 ? 1 : 0;
    sums.steps += room.step;
    sums.person_steps += static_cast<std::int64_t>(room.person_steps);
    sums.evacuated += room.evacuated;
    sums.casualties += room.casualties;
    sums.reward += room.reward;
  }

  if (!outputs.reward.empty()) outputs.reward[i] = static_cast<float>(reward);
  if (!outputs.terminated.empty()) outputs.terminated[i] = ends && room.people.empty();
  if (!outputs.truncated.empty()) outputs.truncated[i] = ends && !room.people.empty();
  if (!outputs.final_observation.bytes.empty()) observe(room, outputs.final_observation);
  if (restarting || (ends && config_.autoreset == Autoreset::same_step)) {
    start(room, room.episode + 1);
  }
  if (!outputs.observation.bytes.empty()) observe(room, outputs.observation);
  if (!outputs.people.empty()) pack(room.people, i, outputs.people);
}

}  // namespace vacate::oracle
