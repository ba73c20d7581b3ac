// Person credit. For a person who went from cell i to cell j (j = i if they stayed):
//
//   y = r + gamma * value_target(S', j), the value being 0 once they have left or died
//   value(S, i)                       is fitted to  y
//   stay(S, i) + gain(S, j) if moved  is fitted to  y - value(S, i)
//
// With routes, a move's progress is part of both r and gain. The Huber loss is averaged within each
// room, then over the rooms.
#pragma once

#include "evaluate/routes/routes.hpp"
#include "learn/kernels/person_credit.hpp"
#include "rules/stage.hpp"

namespace vacate::rules {

template <class T>
VACATE_RULE i64 offset_in(const PerCell<T>& array, i64 room, int plane, i64 cell) {
  return room * array.room_stride + plane * array.plane_stride + cell * array.cell_stride;
}

VACATE_RULE float float_at(const void* array, Format format, i64 at) {
  if (format == Format::float32) return static_cast<const float*>(array)[at];
  return std::bit_cast<float>(u32{static_cast<const std::uint16_t*>(array)[at]} << 16);
}

/// Adds so much of an error's Huber loss to `sum`, and returns the slope of what it added.
VACATE_RULE float add_huber(float& sum, float error, float most, float weight) {
  const float slope = error > most ? most : error < -most ? -most : error;
  sum += weight * slope * (error - slope / 2);
  return weight * slope;
}

/// Calls visit(direction, neighbour) within the grid, but not past a corner where wall(cell).
template <class Wall, class Visit>
VACATE_RULE void each_neighbour(int cell, int rows, int cols, int neighbours, Wall wall,
                                Visit visit) {
  const int row = cell / cols;
  const int col = cell % cols;
  constexpr std::array directions = kDirections;
  VACATE_UNROLL
  for (int d = 0; d < 8; ++d) {
    const auto [down, right] = directions[d];
    if (d >= neighbours || row + down < 0 || row + down >= rows || col + right < 0 ||
        col + right >= cols) {
      continue;
    }
    if (d < 4 || (!wall(cell + down * cols) && !wall(cell + right))) {
      visit(d, cell + down * cols + right);
    }
  }
}

VACATE_RULE void work_on_cell(const PersonScoresCall& call, i64 room, int i) {
  const auto has = [&](route_plane::Index plane, int cell) {
    const i64 at = offset_in(call.observation, room, plane, cell);
    return float_at(call.observation.data, call.format, at) != 0;
  };
  const auto wall = [&](int cell) { return has(route_plane::walls, cell); };
  bool reached = false;
  each_neighbour(i, call.rows, call.cols, call.neighbours, wall,
                 [&](int /*direction*/, int j) { reached |= has(route_plane::people, j); });
  const bool open =
      !wall(i) && !has(route_plane::people, i) && !(call.fire && has(route_plane::fire, i));
  const float gain = call.output.data[offset_in(call.output, room, person_output::gain, i)];
  call.scores[room * call.rows * call.cols + i] = gain * (open && reached ? 1.0F : 0.0F);
}

/// Does the work of whoever stood on cell i. No two people arrive in one cell, so no two calls
/// write to one place.
VACATE_RULE void work_on_cell(const PersonLossCall& call, i64 room, i64 i) {
  const auto of = [&](const auto& array, person_output::Index plane, i64 cell) -> auto& {
    return array.data[offset_in(array, room, plane, cell)];
  };
  const auto seen = [&](const PerCell<const void>& state, route_plane::Index plane, i64 cell) {
    return float_at(state.data, call.format, offset_in(state, room, plane, cell));
  };
  if (seen(call.before, route_plane::people, i) == 0) return;

  const PersonLossSettings& settings = call.settings;
  const i64 index = room * call.rows * call.cols + i;
  const int code = call.moves[index];
  const i64 j = i + index_change(code, call.cols);
  const bool moved = code != 0;
  const bool left = seen(call.before, route_plane::exits, j) != 0;
  const bool inside = seen(call.after, route_plane::people, j) != 0;
  const float progress =
      settings.progress != 0 ? settings.progress * seen(call.before, route_plane::progress, j) : 0;

  float y = (left ? settings.exit : moved ? settings.move : settings.nobody) + progress;
  if (inside) y += settings.gamma * of(call.next, person_output::value, j);
  if (!inside && !left) y += settings.casualty;
  const float value = of(call.output, person_output::value, i);
  const float gain = moved ? of(call.output, person_output::gain, j) + progress : 0;
  const float advantage = of(call.output, person_output::stay, i) + gain;

  const float weight = 1 / (call.people[room] * static_cast<float>(call.rooms));
  float share = 0;
  const auto huber = [&](float error) { return add_huber(share, error, settings.huber, weight); };
  of(call.gradient, person_output::value, i) = huber(value - y);
  const float slope = of(call.gradient, person_output::stay, i) = huber(advantage - (y - value));
  if (moved) of(call.gradient, person_output::gain, j) = slope;
  call.shares[index] = share;
}

template <class Call>
class OnEachCell {
 public:
  static constexpr Grain kGrain = Grain::item;
  static constexpr u32 items(const Call& call) { return call.rows * call.cols; }

  VACATE_RULE OnEachCell(const Call& call, i64 room) : call_(call), room_(room) {}
  [[nodiscard]] static VACATE_RULE bool due() { return true; }
  template <class L>
  VACATE_RULE void run(u32 cell) const {
    work_on_cell(call_, room_, static_cast<int>(cell));
  }

 private:
  const Call& call_;
  i64 room_;
};

}  // namespace vacate::rules

namespace vacate {

constexpr rules::Stages<rules::OnEachCell<PersonScoresCall>> stages_of(const PersonScoresCall&) {
  return {};
}
constexpr rules::Stages<rules::OnEachCell<PersonLossCall>> stages_of(const PersonLossCall&) {
  return {};
}

}  // namespace vacate
