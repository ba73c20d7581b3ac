// Person credit with distances. One step shows what every move would have been worth, taken or not:
//
//   later(j)    = gamma * value_target(S', j), or `casualty` if j now burns
//   stay(i)     = -1 + later(i)
//   move(i, j)  = -1 + the fall in D + later(j), with -toll * gamma * load_target(S', i) at an exit
//
//   value(S, i)  is fitted to what the person there did; on empty floor, to the move that the
//                online values favour, as if someone had stood there
//   gain(S, j)   is fitted to move(i, j) - stay(i), for the person who got j or those who could
//   have load(S, i)   is fitted to gamma * load_target(S', i), plus 2 if someone left from this
//   feeder
//
// A feeder passes one person in two steps, so its load is how long it will yet be busy: the delay
// that one more person causes the last.
#pragma once

#include "learn/kernels/person_stages.hpp"
#include "vacate/rooms.hpp"

namespace vacate::rules {

/// The steps in a unit of a network's `value` and `load`, which keeps its weights small.
inline constexpr float kStepsPerUnit = 4;
/// Of the errors in `gain`, which alone decides the action.
inline constexpr float kGainWeight = 3;

class FitEveryCell {
 public:
  static constexpr Grain kGrain = Grain::item;
  static constexpr u32 items(const DistanceLossCall& call) {
    return call.step.rows * call.step.cols;
  }

  VACATE_RULE FitEveryCell(const DistanceLossCall& call, i64 room)
      : call_(call),
        step_(call.step),
        settings_(call.step.settings),
        room_(room),
        first_(room * items(call)) {}
  [[nodiscard]] VACATE_RULE bool due() const { return step_.people[room_] > 0; }

  /// Writes to this cell alone.
  template <class L>
  VACATE_RULE void run(u32 index) const {
    const auto cell = static_cast<int>(index);
    const bool person = has(distance_plane::people, cell);
    if (!person && !has(distance_plane::open, cell)) return;

    const float per_person = 1 / (step_.people[room_] * static_cast<float>(step_.rooms));
    float share = 0;
    const auto fit = [&](person_output::Index which, float unit, float error, float weight) {
      step_.gradient.data[offset_in(step_.gradient, room_, which, cell)] =
          unit * add_huber(share, error, settings_.huber, weight);
    };
    if (has(distance_plane::enterable, cell)) {
      const float gain =
          step_.output.data[offset_in(step_.output, room_, person_output::gain, cell)] +
          seen(step_.before, distance_plane::tier, cell);
      fit(person_output::gain, 1, gain - gain_of(cell), kGainWeight * per_person);
    }
    if (!has(distance_plane::exits, cell)) {
      // All the empty floor weighs about as much as all the people.
      const float weight =
          person ? per_person : 1 / (call_.open[room_] * static_cast<float>(step_.rooms));
      const float y = person ? what_happened(cell) : what_would_have(cell);
      fit(person_output::value, kStepsPerUnit, steps(step_.output, person_output::value, cell) - y,
          weight);
      if (feeds_an_exit(cell)) {
        const int code = step_.moves[first_ + cell];
        const bool left =
            code != 0 && has(distance_plane::exits, cell + index_change(code, step_.cols));
        fit(person_output::load, kStepsPerUnit,
            steps(step_.output, person_output::load, cell) - later_load(cell) - (left ? 2 : 0),
            per_person);
      }
    }
    step_.shares[first_ + cell] = share;
  }

 private:
  [[nodiscard]] VACATE_RULE float what_happened(int i) const {
    const int code = step_.moves[first_ + i];
    return code == 0 ? stay(i) : move(i, code - 1, i + index_change(code, step_.cols));
  }

  /// The online network chooses, in S, so the choice has no hindsight of fire or of other people.
  [[nodiscard]] VACATE_RULE float what_would_have(int i) const {
    const auto now = [&](person_output::Index which, int cell) {
      return steps(step_.output, which, cell);
    };
    float best = settings_.nobody + now(person_output::value, i);
    int way = -1;
    int to = i;
    around(i, [&](int direction, int j) {
      if (!has(distance_plane::open, j)) return;
      const float worth = reward(i, direction, j) + (has(distance_plane::exits, j)
                                                         ? -call_.toll * now(person_output::load, i)
                                                         : now(person_output::value, j));
      if (worth <= best) return;
      best = worth;
      way = direction;
      to = j;
    });
    if (way < 0) return stay(i);
    bool taken = false;
    around(to, [&](int direction, int k) { taken |= came(k, direction); });
    // A contest is even for someone who goes downhill, and otherwise lost.
    const float chance = !taken ? 1 : downhill(i, way) ? 0.5F : 0;
    return stay(i) + chance * (move(i, way, to) - stay(i));
  }

  /// A rank for each neighbour: whoever came, then those of the cell's tier.
  [[nodiscard]] VACATE_RULE float gain_of(int j) const {
    int best = 0;
    float sum = 0;
    float count = 0;
    around(j, [&](int direction, int i) {
      if (!has(distance_plane::people, i)) return;
      const auto back = static_cast<int>(opposite(direction));
      const int rank = came(i, direction) ? 2 : downhill(i, back) ? 1 : 0;
      if (rank < best) return;
      if (rank > best) sum = count = 0;
      best = rank;
      sum += move(i, back, j) - stay(i);
      ++count;
    });
    return sum / count;
  }

  [[nodiscard]] VACATE_RULE float stay(int i) const { return settings_.nobody + later(i); }
  [[nodiscard]] VACATE_RULE float move(int i, int direction, int j) const {
    return reward(i, direction, j) +
           (has(distance_plane::exits, j) ? -call_.toll * later_load(i) : later(j));
  }
  /// Leaving earns 2 less than `exit`, so that by default a free walker earns 0 at every step.
  [[nodiscard]] VACATE_RULE float reward(int i, int direction, int j) const {
    const int fall = downhill(i, direction) ? 1 : downhill(j, opposite(direction)) ? -1 : 0;
    return static_cast<float>(fall) +
           (has(distance_plane::exits, j) ? settings_.exit - 2 : settings_.move);
  }
  [[nodiscard]] VACATE_RULE float later(int cell) const {
    if (seen(step_.after, distance_plane::fire, cell) != 0) return settings_.casualty;
    return settings_.gamma * steps(step_.next, person_output::value, cell);
  }
  /// The limit ends the bootstrap in a room that has emptied, which the network is never fitted to.
  [[nodiscard]] VACATE_RULE float later_load(int cell) const {
    const float load = steps(step_.next, person_output::load, cell);
    const float most = 2 * call_.remaining[room_];
    return settings_.gamma * (load < 0 ? 0 : load > most ? most : load);
  }

  template <class Visit>
  VACATE_RULE void around(int cell, Visit visit) const {
    const auto wall = [&](int at) { return has(distance_plane::walls, at); };
    each_neighbour(cell, step_.rows, step_.cols, call_.neighbours, wall, visit);
  }

  /// Whether the person on `cell` moved against that direction.
  [[nodiscard]] VACATE_RULE bool came(int cell, int direction) const {
    return step_.moves[first_ + cell] == opposite(direction) + 1;
  }
  /// D is 1 where `near` is 4 / 5, and 2 where it is 4 / 6.
  [[nodiscard]] VACATE_RULE bool feeds_an_exit(int cell) const {
    return seen(step_.before, distance_plane::near, cell) > 0.75F;
  }
  [[nodiscard]] VACATE_RULE bool downhill(int cell, u32 direction) const {
    return has(distance_plane::downhill + static_cast<int>(direction), cell);
  }
  [[nodiscard]] VACATE_RULE bool has(int plane, int cell) const {
    return seen(step_.before, plane, cell) != 0;
  }
  [[nodiscard]] VACATE_RULE float seen(const PerCell<const void>& state, int plane,
                                       int cell) const {
    return float_at(state.data, step_.format, offset_in(state, room_, plane, cell));
  }
  [[nodiscard]] VACATE_RULE float steps(const PerCell<const float>& output,
                                        person_output::Index which, int cell) const {
    return kStepsPerUnit * output.data[offset_in(output, room_, which, cell)];
  }

  const DistanceLossCall& call_;
  const PersonLossCall& step_;
  const PersonLossSettings& settings_;
  i64 room_;
  i64 first_;  ///< the room's first cell in an [N, C] array
};

}  // namespace vacate::rules

namespace vacate {

constexpr rules::Stages<rules::FitEveryCell> stages_of(const DistanceLossCall&) { return {}; }

}  // namespace vacate
