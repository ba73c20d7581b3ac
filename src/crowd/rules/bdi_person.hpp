// One BDI person's turn: perceive, believe, intend, and take a step.
#pragma once

#include "crowd/rules/bdi_view.hpp"

namespace vacate::crowd {

/// The shortest ways from every cell to one exit.
struct Routes {
  const u32* distance;
  const u8* next;

  static VACATE_RULE Routes to(u32 exit, const BdiView& view, i64 plan) {
    const i64 first = (plan * view.exits + exit) * view.batch.cells;
    return {view.distance + first, view.next + first};
  }
};

class Act : public InTurn {
 public:
  static constexpr Grain kGrain = Grain::item;
  static constexpr u32 items(const BdiView& view) { return view.capacity; }

  VACATE_RULE Act(const BdiView& view, i64 room)
      : InTurn(view, room),
        view_(view),
        room_(room),
        plan_(view.plan_of(room)),
        clock_(view.clock_of(room)),
        signs_(view.signs + room * view.stride),
        posts_(view.posts + room * view.officers) {}

  template <class L>
  VACATE_RULE void run(u32 index) const {
    Person& person = view_.people[room_ * view_.capacity + index];
    if (!person.inside) return;
    float& confidence = view_.confidence[room_ * view_.capacity + index];
    const Random random = rules::draw(view_.batch, clock_, rules::Purpose::wish, 0, index);
    if (person.steps_left == 0 || (faces_fire(person) && !person.alarmed)) {
      if (person.exit != kNone) review(person, confidence);
      plan(person, confidence, random);
    }
    person.alarmed = faces_fire(person);
    --person.steps_left;

    const u32 direction = choose_step(person, random.x1);
    const float speed = view_.speed.at(confidence) * (direction < 4 ? 1 : 0.70710678F);
    if (direction == kNone || uniform<OneLane>(random.x0) >= speed) return;
    view_.choice[room_ * view_.stride + person.cell] = static_cast<u8>(direction + 1);
    view_.wishes[room_ * view_.batch.cells + person.cell] = static_cast<u8>(direction + 1);
  }

 private:
  using Random = rules::Draw<u32>;

  /// Confidence follows how well the last prediction held.
  VACATE_RULE void review(Person& person, float& confidence) const {
    const Evidence evidence = perceive(person, person.exit, horizon(confidence));
    const Prospect now = prospect(evidence, view_.raw_deviation ? kNeutralAction : person.action);
    auto gap = [](float a, float b) { return a > b ? a - b : b - a; };
    const float deviation =
        gap(person.predicted.safety, now.safety) + gap(person.predicted.quickness, now.quickness);
    const float before = confidence;
    confidence = moved_confidence(before, deviation, view_.alpha);
    if (person.learner == 0) return;
    view_.lessons[room_ * view_.learners + person.learner - 1] = {
        confidence - before, state_of(before), person.action, state_of(confidence), true};
  }

  /// Intends the route whose reshaped belief is best, and the shortest of equals.
  VACATE_RULE void plan(Person& person, float confidence, const Random& random) const {
    person.action = kNeutralAction;
    if (view_.learners == 0 || person.learner != 0) {
      const float lot = uniform<OneLane>(random.x2);
      person.action = 0;
      for (const float odds : view_.odds[state_of(confidence)]) person.action += u8{lot >= odds};
    }
    person.steps_left = static_cast<std::uint16_t>(horizon(confidence));
    const u64 candidates = find_candidates(person, random.x3);
    float best = 0;
    u32 shortest = kNoWay;
    for (u32 exit = 0; exit < view_.exits; ++exit) {
      if ((candidates >> exit & 1U) == 0) continue;
      const Prospect belief = prospect(perceive(person, exit, person.steps_left), person.action);
      const float score = belief.safety + belief.quickness;
      const u32 distance = routes(exit).distance[person.cell];
      if (score < best || (score == best && distance >= shortest)) continue;
      best = score;
      shortest = distance;
      person.exit = static_cast<u8>(exit);
      person.predicted = belief;
    }
  }

  /// The exits that a person knows, after looking and listening. One who knows none that is safe
  /// also follows somebody, or keeps going, or tries a way at random.
  VACATE_RULE u64 find_candidates(Person& person, u32 random) const {
    const bool smoky = (signs_[person.cell] & kSmoke) != 0;
    const u32 through_smoke = view_.smoke_sight * kStraight;
    const u32 sight = smoky && through_smoke < view_.sight ? through_smoke : view_.sight;
    u64 reachable = 0;
    for (u32 exit = 0; exit < view_.exits; ++exit) {
      const u32 distance = routes(exit).distance[person.cell];
      reachable |= u64{distance != kNoWay} << exit;
      person.known |= u64{!person.novice || distance <= sight} << exit;
    }
    if (person.novice) person.known |= police_near(person.cell).advice;
    person.known &= reachable;
    if ((person.known & ~person.burning) != 0) return person.known;

    const u64 safe = reachable & ~person.burning;
    u64 guess = bit_of(someone_near(person.cell, random)) & safe;
    if (guess == 0) guess = bit_of(person.exit) & safe;
    if (guess == 0) {
      guess = safe != 0 ? safe : reachable;
      for (u32 skip = rules::multiply(random, rules::popcount(guess)).high; skip > 0; --skip) {
        guess &= guess - 1;
      }
      guess &= ~(guess - 1);
    }
    return person.known | guess;
  }

  /// Looks along the route for `reach` cells, and remembers fire and thick smoke on it.
  VACATE_RULE Evidence perceive(Person& person, u32 exit, u32 reach) const {
    const Routes way = routes(exit);
    const u64 bit = bit_of(exit);
    u32 cell = person.cell;
    u32 seen = 0;
    u32 heads = 0;
    u32 smoky = 0;
    u32 noticed = 0;
    for (; seen < reach && smoky <= view_.smoke_sight && way.next[cell] != kNone; ++seen) {
      cell += view_.batch.offsets[way.next[cell]];
      noticed |= signs_[cell];
      heads += signs_[cell] & kHeads;
      smoky += u32{(signs_[cell] & kSmoke) != 0};
    }
    if (way.next[cell] == kNone) person.smoky &= ~bit, person.burning &= ~bit;
    if (smoky > view_.smoke_sight) person.smoky |= bit;
    if ((noticed & kFire) != 0) person.burning |= bit;

    Evidence evidence;
    if ((person.smoky & bit) != 0) {
      evidence.smoke = Reading::high;
    } else {
      evidence.fire = Reading::low;
      evidence.smoke = smoky > 0 ? Reading::medium : Reading::low;
      evidence.police = police_near(cell).any ? Reading::medium : Reading::low;
      // They have counted themselves around the first cell.
      evidence.crowd = view_.crowd_edges.level((static_cast<float>(heads) - 1) / (9.0F * seen));
    }
    if ((noticed & kHot) != 0) evidence.fire = Reading::medium;
    if ((person.burning & bit) != 0) evidence.fire = Reading::high;
    if ((police_near(person.cell).advice & bit) != 0) evidence.police = Reading::high;
    if ((person.known & bit) != 0) {
      evidence.distance = view_.distance_edges.level(static_cast<float>(way.distance[person.cell]));
    }
    return evidence;
  }

  struct Police {
    bool any = false;
    u64 advice = 0;  ///< a bit for each exit
  };
  [[nodiscard]] VACATE_RULE Police police_near(u32 cell) const {
    const auto row = static_cast<i32>(cell / view_.batch.cols);
    const auto col = static_cast<i32>(cell % view_.batch.cols);
    Police police;
    for (u32 officer = 0; officer < view_.officers; ++officer) {
      const Post& post = posts_[officer];
      const i32 squared = (post.row - row) * (post.row - row) + (post.col - col) * (post.col - col);
      if (squared > view_.earshot_squared || !post.manned) continue;
      police.any = true;
      police.advice |= bit_of(post.advice);
    }
    return police;
  }

  /// The exit of one of the others in the square around a cell, at random.
  [[nodiscard]] VACATE_RULE u32 someone_near(u32 cell, u32 random) const {
    const auto cols = static_cast<i32>(view_.batch.cols);
    const i32 row = static_cast<i32>(cell) / cols;
    const i32 col = static_cast<i32>(cell) % cols;
    const i32 rows = static_cast<i32>(view_.batch.cells) / cols;
    const i32 reach = view_.follow;
    u32 chosen = cell;
    u32 others = 0;
    for (i32 r = row > reach ? row - reach : 0; r <= row + reach && r < rows; ++r) {
      for (i32 c = col > reach ? col - reach : 0; c <= col + reach && c < cols; ++c) {
        const auto there = static_cast<u32>(r * cols + c);
        if ((signs_[there] & kPerson) == 0 || there == cell) continue;
        // The n-th replaces the choice with the chance 1 / n.
        random = random * 1664525U + 1013904223U;
        if (rules::multiply(random, ++others).high == 0) chosen = there;
      }
    }
    return others == 0 ? kNone : view_.bound_for[room_ * view_.stride + chosen];
  }

  /// The route's next cell, if it is free and not hot. Else the free neighbour that lengthens the
  /// way least, hot ones last, if the detour is within a random patience.
  [[nodiscard]] VACATE_RULE u32 choose_step(const Person& person, u32 random) const {
    constexpr i32 kHotDetour = 10 * kStraight;
    constexpr u32 kLongestDetour = 3 * kStraight;
    const Routes way = routes(person.exit);
    const u32 cell = person.cell;
    const auto& offsets = view_.batch.offsets;
    if ((signs_[cell + offsets[way.next[cell]]] & (kPerson | kHot)) == 0) return way.next[cell];

    const u32 open = view_.passage[plan_ * view_.stride + cell];
    auto heat = [&](u32 at) { return (signs_[at] & kHot) != 0 ? kHotDetour : 0; };
    i32 least = heat(cell) + static_cast<i32>(rules::multiply(random, kLongestDetour).high);
    u32 best = kNone;
    for (u32 turn = 0; turn < view_.batch.neighbours; ++turn) {
      const u32 d = (turn + random) & (view_.batch.neighbours - 1);
      const u32 there = cell + offsets[d];
      if ((open >> d & 1U) == 0 || (signs_[there] & (kPerson | kFire)) != 0) continue;
      const u32 longer = way.distance[there] + (d < 4 ? kStraight : kDiagonal) - way.distance[cell];
      const i32 detour = static_cast<i32>(longer) + heat(there);
      if (detour >= least) continue;
      least = detour;
      best = d;
    }
    return best;
  }

  [[nodiscard]] VACATE_RULE bool faces_fire(const Person& person) const {
    const u8 direction = routes(person.exit).next[person.cell];
    return (signs_[person.cell + view_.batch.offsets[direction]] & kHot) != 0;
  }
  [[nodiscard]] VACATE_RULE u32 horizon(float confidence) const {
    return static_cast<u32>(view_.horizon.at(confidence) + 0.5F);  // NOLINT(*-incorrect-roundings)
  }
  [[nodiscard]] VACATE_RULE Prospect prospect(const Evidence& evidence, u32 action) const {
    return view_.prospects[evidence.number() * kActions + action];
  }
  [[nodiscard]] VACATE_RULE Routes routes(u32 exit) const { return Routes::to(exit, view_, plan_); }
  static VACATE_RULE u64 bit_of(u32 exit) { return exit == kNone ? 0 : u64{1} << exit; }

  const BdiView& view_;
  i64 room_;
  i64 plan_;
  Clock clock_;
  const u8* signs_;
  const Post* posts_;
};

}  // namespace vacate::crowd
