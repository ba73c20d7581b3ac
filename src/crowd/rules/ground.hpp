// What both crowds share: when a room takes its turn, and who gets a cell that several want.
#pragma once

#include "crowd/rules/stage.hpp"

namespace vacate::crowd {

/// Walking distances are in these units. Their ratio is within 0.03% of the square root of 2.
inline constexpr u32 kStraight = 29;
inline constexpr u32 kDiagonal = 41;
inline constexpr u32 kNoWay = ~0U;

enum class Turn : u8 {
  idle,   ///< the room has not stepped since its last turn
  first,  ///< nothing carries over
  next
};

/// The clock of a room's last turn.
struct LastTurn {
  u32 episode;
  u32 plan;
  u32 steps_after;  ///< its step plus one, or 0 if it has had none
  Turn turn;
};

/// Every pointer is into the batch's device. A *padded* array has `stride` elements for each room
/// or plan: its cells, then zeros that let a register read all its neighbours without a test.
struct GroundView {
  Batch batch;
  i64 stride = 0;
  u64 friction = 0;  ///< a probability times 2^32
  /// Padded, per plan: bit d says that no wall is in the way of direction d.
  const u8* passage = nullptr;
  LastTurn* last = nullptr;  ///< [N]
  u8* choice = nullptr;      ///< padded: each person's wish, before conflicts are settled
  u8* wishes = nullptr;      ///< [N, C] the action

  [[nodiscard]] VACATE_RULE i64 plan_of(i64 room) const {
    return batch.plans.count > 1 ? batch.plan[room] : 0;
  }
  [[nodiscard]] VACATE_RULE Clock clock_of(i64 room) const {
    return rules::read_clock(rules::OneRoom{room}, batch);
  }
  /// Plane 0 is the people, 1 the fire and 2 the smoke.
  [[nodiscard]] VACATE_RULE const u64* plane(int which, i64 room) const {
    if (which > 0 && !batch.fire) return nullptr;
    return rules::OneRoom{room}.state(batch).now + which * batch.plane_size + room * batch.words;
  }
  /// The directions that people may take, a bit each.
  [[nodiscard]] VACATE_RULE u32 directions() const { return (1U << batch.neighbours) - 1; }
};

/// A stage that rests when its room is idle.
class InTurn {
 public:
  VACATE_RULE InTurn(const GroundView& view, i64 room) : turn_(view.last[room].turn) {}
  [[nodiscard]] VACATE_RULE bool due() const { return turn_ != Turn::idle; }

 protected:
  [[nodiscard]] VACATE_RULE bool first_turn() const { return turn_ == Turn::first; }

 private:
  Turn turn_;
};

template <Grain kCellGrain>
struct PerCell : InTurn {
  using InTurn::InTurn;
  static constexpr Grain kGrain = kCellGrain;
  static constexpr u32 items(const GroundView& view) { return view.batch.cells; }
};

/// Compares the room's clock with that of its last turn.
class OpenTurn {
 public:
  static constexpr Grain kGrain = Grain::item;
  static constexpr u32 items(const GroundView& /*view*/) { return 1; }

  VACATE_RULE OpenTurn(const GroundView& view, i64 room) : view_(view), room_(room) {}
  [[nodiscard]] static VACATE_RULE bool due() { return true; }

  template <class L>
  VACATE_RULE void run(u32 /*index*/) const {
    const Clock now = view_.clock_of(room_);
    const LastTurn last = view_.last[room_];
    const auto plan = static_cast<u32>(view_.plan_of(room_));
    const bool same_episode =
        last.steps_after != 0 && last.episode == now.episode && last.plan == plan;
    Turn turn = same_episode && last.steps_after == now.step ? Turn::next : Turn::first;
    if (same_episode && last.steps_after == now.step + 1) turn = Turn::idle;
    view_.last[room_] = {now.episode, plan, now.step + 1, turn};
  }

 private:
  const GroundView& view_;
  i64 room_;
};

/// With the chance `friction` nobody gets a contested cell; else one of those who want it does, at
/// random. The others' wishes are withdrawn, so the step grants every wish that is left.
template <class View>
class Resolve : public PerCell<Grain::byte> {
 public:
  VACATE_RULE Resolve(const View& view, i64 room)
      : PerCell(view, room), view_(view), room_(room), choice_(view.choice + room * view.stride) {}

  template <class L>
  VACATE_RULE void run(u32 cell) const {
    using Byte = typename L::Byte;
    Byte claims{};
    VACATE_UNROLL
    for (u32 d = 0; d < 8; ++d) {
      Byte code = L::read(choice_ + cell - view_.batch.offsets[d]);
      claims = code == static_cast<u8>(d + 1) ? claims | static_cast<u8>(1U << d) : claims;
    }
    L::each(claims & (claims - 1), [&](u32 lane) { settle(cell + lane); });
  }

 private:
  VACATE_RULE void settle(u32 cell) const {
    const auto& offsets = view_.batch.offsets;
    u32 claims = 0;
    VACATE_UNROLL
    for (u32 d = 0; d < 8; ++d) claims |= u32{*(choice_ + cell - offsets[d]) == d + 1} << d;
    const rules::Draw<u32> x =
        rules::draw(view_.batch, view_.clock_of(room_), rules::Purpose::conflict, 0, cell);
    const u32 rivals = rules::popcount(claims);
    const u32 winner = x.x0 < view_.friction ? rivals : rules::multiply(x.x1, rivals).high;
    for (u32 rival = 0; claims != 0; ++rival, claims &= claims - 1) {
      const u32 from = cell - offsets[rules::popcount(~claims & (claims - 1))];
      if (rival == winner) continue;
      view_.wishes[room_ * view_.batch.cells + from] = 0;
      view_.withdraw(room_, from);
    }
  }

  const View& view_;
  i64 room_;
  const u8* choice_;
};

}  // namespace vacate::crowd
