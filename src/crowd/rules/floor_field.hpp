// The floor field's turn: the trace spreads and fades, people choose, conflicts are settled.
#pragma once

#include "crowd/rules/ground.hpp"

namespace vacate::crowd {

/// The trace is cut off here, so that exponents fit. A decay of 0.01 or more keeps it lower.
inline constexpr float kMostTrace = 64;

/// Who was in a cell at the last turn.
enum Presence : u8 { kNobody, kWalking, kNotStarted };

struct FloorFieldView : GroundView {
  float trace_exponent = 0;  ///< k_D, in units of an exponent
  float spread_per_side = 0;
  float survival = 0;   ///< 1 - decay
  u32 first_start = 0;  ///< people start at a step from this to `last_start`
  u32 last_start = 0;

  /// Padded, per plan: the exponent of -k_S S, modulo 2^32. Only differences are used.
  const u32* pull = nullptr;
  /// Padded, per plan: bit d marks a diagonal that passes two whole values of S.
  const u8* leaps = nullptr;
  float* traces = nullptr;  ///< padded, [2, N]: the turns of even and odd steps write one each
  u32* appeal = nullptr;    ///< padded: each cell's exponent, made odd if it is occupied or burns
  u8* presence = nullptr;   ///< padded

  [[nodiscard]] VACATE_RULE float* trace(i64 room, u32 step) const {
    return traces + (step % 2 * batch.rooms + room) * stride;
  }
  VACATE_RULE void withdraw(i64 room, u32 cell) const { trace(room, batch.step[room])[cell] -= 1; }
};

class SpreadTrace : public PerCell<Grain::word> {
 public:
  VACATE_RULE SpreadTrace(const FloorFieldView& view, i64 room)
      : PerCell(view, room),
        offsets_{-i64{view.batch.cols}, 1, view.batch.cols, -1},
        trace_exponent_(view.trace_exponent),
        spread_per_side_(view.spread_per_side),
        survival_(first_turn() ? 0 : view.survival),
        people_(view.plane(0, room)),
        fire_(view.plane(1, room)),
        passage_(view.passage + view.plan_of(room) * view.stride),
        pull_(view.pull + view.plan_of(room) * view.stride),
        before_(view.trace(room, view.batch.step[room] + 1)),
        trace_(view.trace(room, view.batch.step[room])),
        appeal_(view.appeal + room * view.stride) {}

  template <class L>
  VACATE_RULE void run(u32 cell) const {
    using Int = typename L::Int;
    using Real = typename L::Real;
    Int passage = L::widen(passage_ + cell);
    Real own = L::read(before_ + cell);
    Real inflow{};
    VACATE_UNROLL
    for (u32 side = 0; side < 4; ++side) {
      Real with_side = inflow + (L::read(before_ + cell + offsets_[side]) - own);
      inflow = (passage & 1U << side) != 0 ? with_side : inflow;
    }
    Real trace = (own + inflow * spread_per_side_) * survival_;
    // Left to fade, a trace would turn denormal, which is slow.
    trace = trace > 0x1p-20F ? trace : Real{};
    trace = trace < kMostTrace ? trace : Real{} + kMostTrace;
    L::write(trace_ + cell, trace);

    Int appeal =
        L::read(pull_ + cell) + __builtin_bit_cast(Int, L::truncate(trace * trace_exponent_));
    const u64 closed = bits_from(people_, cell) | (fire_ != nullptr ? bits_from(fire_, cell) : 0);
    L::write(appeal_ + cell, L::pick(closed, appeal | 1U, appeal & ~1U));
  }

 private:
  std::array<i64, 4> offsets_;
  float trace_exponent_;
  float spread_per_side_;
  float survival_;
  const u64* people_;
  const u64* fire_;
  const u8* passage_;
  const u32* pull_;
  const float* before_;
  float* trace_;
  u32* appeal_;
};

class ChooseCell : public PerCell<Grain::word> {
 public:
  VACATE_RULE ChooseCell(const FloorFieldView& view, i64 room)
      : PerCell(view, room),
        view_(view),
        clock_(view.clock_of(room)),
        cells_(view.batch.cells),
        people_(view.plane(0, room)),
        passage_(view.passage + view.plan_of(room) * view.stride),
        leaps_(view.leaps + view.plan_of(room) * view.stride),
        appeal_(view.appeal + room * view.stride),
        trace_(view.trace(room, clock_.step)),
        presence_(view.presence + room * view.stride),
        choice_(view.choice + room * view.stride),
        wishes_(view.wishes + room * cells_) {}

  template <class L>
  VACATE_RULE void run(u32 cell) const {
    using Int = typename L::Int;
    const u64 people = bits_from(people_, cell);
    Int code{};
    Int presence{};
    if (L::any(people)) {
      Luck<Int> luck = L::luck(view_.batch, clock_, cell);
      Int before = first_turn() ? Int{} + u32{kNotStarted} : L::widen(presence_ + cell);
      presence = L::pick(people, started<L>(before, luck.second), Int{});
      code = presence == u32{kWalking} ? draw_cell<L>(cell, luck.first) : Int{};
      // A leap waits for a step of standing, so that nobody nears an exit faster on a diagonal.
      Int leap = L::widen(leaps_ + cell) << 1U >> code & 1U;
      code = leap > before ? Int{} : code;
      typename L::Real trace = L::read(trace_ + cell);
      L::write(trace_ + cell, code != 0 ? trace + 1.0F : trace);
    }
    L::narrow(presence_ + cell, presence);
    L::narrow(choice_ + cell, code);
    L::narrow(wishes_ + cell, code, cells_ - cell);
  }

 private:
  /// With n starting steps left, the chance 1 / n makes each equally likely.
  template <class L, class Int>
  VACATE_RULE Int started(Int before, Int random) const {
    Int walking = Int{} + u32{kWalking};
    if (clock_.step >= view_.last_start) return walking;
    const u32 left = view_.last_start - clock_.step + 1;
    const u32 chance = clock_.step < view_.first_start ? 0 : ~0U / left;
    Int waiting = before == u32{kNotStarted} ? before : walking;
    return random < chance ? walking : waiting;
  }

  /// The code of a direction, or 0 to stay, in proportion to two to the cell's appeal.
  template <class L, class Int>
  VACATE_RULE Int draw_cell(u32 cell, Int random) const {
    using Real = typename L::Real;
    using Signed = typename L::Signed;
    constexpr i32 kClosed = -(1 << 30);
    Int walled = ~(L::widen(passage_ + cell) & view_.directions());
    Int own = L::read(appeal_ + cell) & ~1U;
    std::array<Signed, 8> gain;
    Signed best{};
    VACATE_UNROLL
    for (u32 d = 0; d < 8; ++d) {
      Int appeal = L::read(appeal_ + cell + view_.batch.offsets[d]);
      gain[d] = ((appeal | walled >> d) & 1U) != 0 ? Signed{} + kClosed
                                                   : __builtin_bit_cast(Signed, appeal - own);
      best = gain[d] > best ? gain[d] : best;
    }
    auto weight = [&](Signed exponent) {
      return exponent > kLeastExponent ? power_of_two<L>(exponent) : Real{};
    };
    std::array<Real, 8> sums;
    Real sum{};
    VACATE_UNROLL
    for (u32 d = 0; d < 8; ++d) sums[d] = sum = sum + weight(gain[d] - best);
    Real lot = uniform<L>(random) * (sum + weight(-best));
    Int code{};
    VACATE_UNROLL
    for (u32 d = 8; d > 0; --d) code = lot < sums[d - 1] ? Int{} + d : code;
    return code;
  }

  const FloorFieldView& view_;
  Clock clock_;
  u32 cells_;
  const u64* people_;
  const u8* passage_;
  const u8* leaps_;
  const u32* appeal_;
  float* trace_;
  u8* presence_;
  u8* choice_;
  u8* wishes_;
};

constexpr Stages<OpenTurn, SpreadTrace, ChooseCell, Resolve<FloorFieldView>> stages_of(
    const FloorFieldView& /*view*/) {
  return {};
}

}  // namespace vacate::crowd
