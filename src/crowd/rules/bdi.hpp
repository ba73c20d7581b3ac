// A BDI crowd's turn: people are found again, the room is surveyed, the police advise, people act.
#pragma once

#include "crowd/rules/bdi_person.hpp"

namespace vacate::crowd {

/// Numbers a room's people at its first turn, and clears its lessons at every turn.
class Enrol {
 public:
  static constexpr Grain kGrain = Grain::item;
  static constexpr u32 items(const BdiView& view) { return 1 + view.learners; }

  VACATE_RULE Enrol(const BdiView& view, i64 room) : view_(view), room_(room) {}
  [[nodiscard]] static VACATE_RULE bool due() { return true; }

  template <class L>
  VACATE_RULE void run(u32 index) const {
    if (index > 0) {
      view_.lessons[room_ * view_.learners + index - 1] = {};
    } else if (view_.last[room_].turn == Turn::first) {
      Person* people = view_.people + room_ * view_.capacity;
      const u64* plane = view_.plane(0, room_);
      u32 count = 0;
      for (u32 word = 0; word < view_.batch.words; ++word) {
        for (u64 bits = plane[word]; bits != 0 && count < view_.capacity; bits &= bits - 1) {
          people[count++].cell = word * 64 + rules::popcount(~bits & (bits - 1));
        }
      }
      view_.enrolled[room_] = count;
    }
  }

 private:
  const BdiView& view_;
  i64 room_;
};

/// Moves each person as they wished. Whoever is not found there has left or died.
class Follow : public InTurn {
 public:
  static constexpr Grain kGrain = Grain::item;
  static constexpr u32 items(const BdiView& view) { return view.capacity; }

  VACATE_RULE Follow(const BdiView& view, i64 room)
      : InTurn(view, room),
        view_(view),
        room_(room),
        people_(view.people + room * view.capacity),
        plane_(view.plane(0, room)),
        wishes_(view.wishes + room * view.batch.cells),
        bound_for_(view.bound_for + room * view.stride) {}

  template <class L>
  VACATE_RULE void run(u32 index) const {
    Person& person = people_[index];
    if (first_turn()) {
      start(person, index);
    } else if (person.inside) {
      const u32 code = wishes_[person.cell];
      person.cell += code == 0 ? 0 : view_.batch.offsets[(code - 1) % 8];
      person.inside = (bits_from(plane_, person.cell) & 1U) != 0;
    }
    if (person.inside) bound_for_[person.cell] = person.exit;
  }

 private:
  VACATE_RULE void start(Person& person, u32 index) const {
    const u32 count = view_.enrolled[room_];
    const Clock clock = view_.clock_of(room_);
    const rules::Draw<u32> own =
        rules::draw(view_.batch, clock, rules::Purpose::traits, 0, index + 1);
    person = {.cell = person.cell,
              .exit = kNone,
              .inside = index < count,
              .novice = own.x0 < view_.novices};
    constexpr u32 kNotANumber = 0x7FC00000;
    view_.confidence[room_ * view_.capacity + index] =
        person.inside ? view_.first_confidence : __builtin_bit_cast(float, u32{kNotANumber});
    if (!person.inside || view_.learners == 0) return;
    // Evenly spaced from a random person on, since the numbers follow the cells.
    const u32 shift = rules::draw(view_.batch, clock, rules::Purpose::traits).x0;
    const u32 place = (index + rules::multiply(shift, count).high) % count;
    const u32 spacing = count > view_.learners ? count / view_.learners : 1;
    if (place % spacing == 0 && place / spacing < view_.learners) {
      person.learner = place / spacing + 1;
    }
  }

  const BdiView& view_;
  i64 room_;
  Person* people_;
  const u64* plane_;
  const u8* wishes_;
  u8* bound_for_;
};

/// Turns the room's planes into bytes, and clears the last turn's wishes.
class Unpack : public PerCell<Grain::byte> {
 public:
  VACATE_RULE Unpack(const BdiView& view, i64 room)
      : PerCell(view, room),
        cells_(view.batch.cells),
        people_(view.plane(0, room)),
        fire_(view.plane(1, room)),
        smoke_(view.plane(2, room)),
        contents_(view.contents + room * view.stride),
        choice_(view.choice + room * view.stride),
        wishes_(view.wishes + room * cells_) {}

  template <class L>
  VACATE_RULE void run(u32 cell) const {
    using Byte = typename L::Byte;
    Byte signs = L::pick(bits_from(people_, cell), Byte{} + u8{kPerson + 1}, Byte{});
    if (fire_ != nullptr) {
      signs = L::pick(bits_from(fire_, cell), signs | u8{kFire | kHot}, signs);
      signs = L::pick(bits_from(smoke_, cell), signs | u8{kSmoke}, signs);
    }
    L::write(contents_ + cell, signs);
    L::write(choice_ + cell, Byte{});
    L::write_some(wishes_ + cell, Byte{}, cells_ - cell);
  }

 private:
  u32 cells_;
  const u64* people_;
  const u64* fire_;
  const u64* smoke_;
  u8* contents_;
  u8* choice_;
  u8* wishes_;
};

/// Counts the people around each cell. A cell is *hot* if it or a neighbour burns.
class Survey : public PerCell<Grain::byte> {
 public:
  VACATE_RULE Survey(const BdiView& view, i64 room)
      : PerCell(view, room),
        offsets_(view.batch.offsets),
        passage_(view.passage + view.plan_of(room) * view.stride),
        contents_(view.contents + room * view.stride),
        signs_(view.signs + room * view.stride) {}

  template <class L>
  VACATE_RULE void run(u32 cell) const {
    using Byte = typename L::Byte;
    Byte passage = L::read(passage_ + cell);
    Byte signs = L::read(contents_ + cell);
    VACATE_UNROLL
    for (u32 d = 0; d < 8; ++d) {
      Byte there = L::read(contents_ + cell + offsets_[d]);
      Byte with_it = (signs + (there & u8{kHeads})) | (there & u8{kHot});
      signs = (passage & static_cast<u8>(1U << d)) != 0 ? with_it : signs;
    }
    L::write(signs_ + cell, signs);
  }

 private:
  std::array<i32, 8> offsets_;
  const u8* passage_;
  const u8* contents_;
  u8* signs_;
};

/// An officer knows the whole site, and recommends the nearest exit whose route is not hot.
class Advise : public InTurn {
 public:
  static constexpr Grain kGrain = Grain::item;
  static constexpr u32 items(const BdiView& view) { return view.officers; }
  static constexpr u32 kStepsBetween = 8;
  /// A cell of smoke counts as this much more distance.
  static constexpr u32 kSmokeDetour = 4 * kStraight;

  VACATE_RULE Advise(const BdiView& view, i64 room)
      : InTurn(view, room), view_(view), room_(room), signs_(view.signs + room * view.stride) {}

  template <class L>
  VACATE_RULE void run(u32 officer) const {
    Post& post = view_.posts[room_ * view_.officers + officer];
    const Clock clock = view_.clock_of(room_);
    const i64 plan = view_.plan_of(room_);
    if (first_turn()) {
      const u32 random = rules::draw(view_.batch, clock, rules::Purpose::post, 0, officer).x0;
      const u32 site =
          view_.fixed_posts ? officer : rules::multiply(random, view_.site_counts[plan]).high;
      post.cell = view_.sites[plan * view_.most_sites + site];
      post.row = static_cast<std::uint16_t>(post.cell / view_.batch.cols);
      post.col = static_cast<std::uint16_t>(post.cell % view_.batch.cols);
    }
    post.manned = (signs_[post.cell] & kFire) == 0;
    if (!first_turn() && clock.step % kStepsBetween != 0) return;

    post.advice = kNone;
    u64 least = kNoWay;
    for (u32 exit = 0; exit < view_.exits; ++exit) {
      const Routes way = Routes::to(exit, view_, plan);
      u64 cost = way.distance[post.cell];
      for (u32 cell = post.cell; cost < least && way.next[cell] != kNone;) {
        cell += view_.batch.offsets[way.next[cell]];
        if ((signs_[cell] & kSmoke) != 0) cost += kSmokeDetour;
        if ((signs_[cell] & kHot) != 0) cost = kNoWay;
      }
      if (cost >= least) continue;
      least = cost;
      post.advice = static_cast<u8>(exit);
    }
  }

 private:
  const BdiView& view_;
  i64 room_;
  const u8* signs_;
};

constexpr Stages<OpenTurn, Enrol, Follow, Unpack, Survey, Advise, Act, Resolve<BdiView>> stages_of(
    const BdiView& /*view*/) {
  return {};
}

}  // namespace vacate::crowd
