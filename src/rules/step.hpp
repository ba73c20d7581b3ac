// A step of a room. The agent selects cells, not people, and all moves happen at once:
//
//   open    = the selected cells that are exits, or floor with nobody and no fire on it
//   waiting = all people
//   for tier in (moves that bring a person nearer an exit, any move):
//     for direction in an order drawn for this room, step and tier:
//       everyone waiting whose neighbour in that direction is open,
//       and whose move belongs to the tier, moves there;
//       they are no longer waiting, and those cells are no longer open
//   those who stepped on an exit have left
//   each selected cell earns `exit`, `move`, `nobody` or `blocked`
//   fire and smoke spread, and whoever stands in the fire is a casualty
#pragma once

#include "rules/fire.hpp"
#include "rules/ledger.hpp"

namespace vacate::rules {

/// The `nearest` policy: every cell that is one move closer to an exit for some person.
template <class Board>
VACATE_RULE void select_nearest(Board& board, const Batch& batch, u64* out) {
  using Word = typename Board::Word;
  const u64* state = board.state(batch).now;
  auto people = board.plane(0);
  auto closer = board.plane(1);
  board.each([&](int i) {
    people[i] = board.load(state, i);
    closer[i] = {};
  });
  auto look = [&](u32 first) {
    VACATE_UNROLL
    for (u32 direction = first; direction < first + 4; ++direction) {
      board.shift(
          board.heading(direction),
          [&](int i) { return people[i] & board.plan(kDownhill + direction, i); },
          [&](int i, const Word& cells) { closer[i] = closer[i] | cells; });
    }
  };
  look(0);
  if (batch.neighbours == 8) look(4);
  board.each([&](int i) { board.store(out, i, closer[i]); });
}

/// With `kPlain` the options that `StepCall::plain` rules out are compiled away.
template <bool kPlain, class Board>
class Step {
 public:
  using Word = typename Board::Word;
  using Count = typename Board::Count;
  using Plane = typename Board::Plane;
  using Heading = typename Board::Heading;

  VACATE_RULE Step(Board& board, const Batch& batch, const StepCall& call,
                   const Progress<Count>& progress)
      : board_(board), batch_(batch), call_(call), progress_(progress) {}

  /// Writes the board's words of the next state, and counts what happened in them.
  VACATE_RULE Outcome<typename Board::Int> run() {
    open_cells();
    Draw<Count> random = draw(batch_, progress_.clock, Purpose::order);
    if (directions()) {
      tier(random.x0, [&](const Count& direction, int i) {
        return board_.plan(batch_.plans.passage, direction, i) & wishing(direction, i);
      });
    } else {
      tier(random.x0,
           [&](const Count& direction, int i) { return board_.plan(kDownhill, direction, i); });
      tier(random.x1, [&](const Count& direction, int i) {
        return board_.plan(batch_.plans.passage, direction, i);
      });
    }
    board_.shift(
        facing_, [&](int i) { return open_[i]; },
        [&](int i, const Word& open) {
          count_rewards(i, open);
          if (!fire()) keep_people(i);
        });
    if (fire()) burn();
    return outcome_;
  }

 private:
  /// The directions take turns. One direction maps people to cells one to one, so nobody collides.
  /// The open cells come to the people who face them, and go on from there: one shift a turn.
  template <class MayMove>
  VACATE_RULE void tier(const Count& random, MayMove may_move) {
    DirectionOrder<Count> order(random);
    auto turn = [&](u32 remaining) {
      Count direction = order.next(remaining);
      Heading heading = board_.heading(direction);
      board_.shift(
          facing_ - heading, [&](int i) { return open_[i]; },
          [&](int i, const Word& open) {
            Word movers = waiting_[i] & may_move(direction, i) & open;
            waiting_[i] = waiting_[i] ^ movers;
            spare_[i] = open ^ movers;
            if (traces_moves() && !directions()) note_direction(direction, movers, i);
          });
      facing_ = heading;
      Plane before = open_;
      open_ = spare_;
      spare_ = before;
    };
    if constexpr (kPlain) {
      VACATE_UNROLL
      for (u32 remaining = 4; remaining > 0; --remaining) turn(remaining);
    } else {
      for (u32 remaining = batch_.neighbours; remaining > 0; --remaining) turn(remaining);
    }
  }

  VACATE_RULE void open_cells() {
    board_.each([&](int i) {
      waiting_[i] = board_.load(state_.now, i);
      Word free = board_.plan(kExits, i) | (board_.plan(kFloor, i) & ~waiting_[i]);
      if (fire()) free = free & ~board_.load(state_.now + batch_.plane_size, i);
      Word selected = directions() ? when(live(), free) : selection(i);
      offered_[i] = selected & free;
      open_[i] = selected & free;
      outcome_.blocked = outcome_.blocked + popcount(selected & ~free & board_.own(i));
      if constexpr (!kPlain) {
        VACATE_UNROLL
        for (int b = 0; b < kCodePlanes; ++b) {
          code_[b][i] =
              directions() ? board_.load(call_.selected + b * batch_.plane_size, i) : Word{};
        }
      }
    });
  }

  /// Also puts those who moved, and did not leave, back among the people in `waiting_`.
  VACATE_RULE void count_rewards(int i, const Word& open) {
    Word own = board_.own(i);
    Word taken = offered_[i] & ~open & own;
    Word exits = board_.plan(kExits, i);
    outcome_.exit = outcome_.exit + popcount(taken & exits);
    outcome_.move = outcome_.move + popcount(taken & ~exits);
    if (directions()) {
      Word people = when(live(), board_.load(state_.now, i) & own);
      Word stayed = people & waiting_[i];
      Word moved = people & ~stayed;
      Word refused = stayed & (code_[0][i] | code_[1][i] | code_[2][i] | code_[3][i]);
      outcome_.blocked = outcome_.blocked + popcount(refused);
      outcome_.nobody = outcome_.nobody + popcount(stayed & ~refused);
      if (call_.traces) trace(i, people, moved, refused | (moved & wishing_to_leave(i)));
      if (traces_moves()) store_moves(i, moved);
    } else {
      outcome_.nobody = outcome_.nobody + popcount(open & own);
      if (call_.traces) {
        Word selected = selection(i) & own;
        trace(i, selected, taken, (selected & ~offered_[i]) | (taken & exits));
      }
      if (traces_moves()) store_moves(i, own);
    }
    waiting_[i] = waiting_[i] | (taken & ~exits);
  }

  VACATE_RULE void keep_people(int i) {
    board_.store(state_.next, i, waiting_[i]);
    if (call_.people != nullptr) board_.store(call_.people, i, waiting_[i]);
  }

  VACATE_RULE void burn() {
    Plane& flames = open_;
    Plane& smoke = offered_;
    const i64 size = batch_.plane_size;
    spread(board_, batch_, progress_.clock, live(), Purpose::fire, flames, spare_);
    spread(board_, batch_, progress_.clock, live(), Purpose::smoke, smoke, spare_);
    board_.each([&](int i) {
      Word died = waiting_[i] & flames[i] & board_.own(i);
      waiting_[i] = waiting_[i] & ~died;
      outcome_.casualties = outcome_.casualties + popcount(died);
      keep_people(i);
      board_.store(state_.next + size, i, flames[i]);
      board_.store(state_.next + 2 * size, i, smoke[i] | flames[i]);
      if (call_.traces) board_.store(batch_.trace + kDied * size, i, died);
    });
  }

  VACATE_RULE Word selection(int i) { return when(live(), board_.load(call_.selected, i)); }

  /// The cells that hold the code of `direction`.
  VACATE_RULE Word wishing(const Count& direction, int i) {
    Word same = ~Word{};
    VACATE_UNROLL
    for (int b = 0; b < kCodePlanes; ++b) same = same & ~(code_[b][i] ^ code_bit(direction, b));
    return same;
  }
  VACATE_RULE void note_direction(const Count& direction, const Word& movers, int i) {
    VACATE_UNROLL
    for (int b = 0; b < kCodePlanes; ++b) {
      code_[b][i] = code_[b][i] | (movers & code_bit(direction, b));
    }
  }
  static VACATE_RULE Word code_bit(const Count& direction, int b) {
    return when(((direction + 1U) & (1U << b)) != Count{}, ~Word{});
  }
  /// From a cell beside an exit, every move downhill is into one.
  VACATE_RULE Word wishing_to_leave(int i) {
    Word downhill{};
    for (u32 direction = 0; direction < batch_.neighbours; ++direction) {
      downhill = downhill | (wishing(direction, i) & board_.plan(kDownhill + direction, i));
    }
    return downhill & board_.plan(batch_.plans.feeders, i);
  }

  VACATE_RULE void trace(int i, const Word& acted, const Word& granted, const Word& special) {
    board_.store(batch_.trace + kActed * batch_.plane_size, i, acted);
    board_.store(batch_.trace + kGranted * batch_.plane_size, i, granted);
    board_.store(batch_.trace + kSpecial * batch_.plane_size, i, special);
  }
  VACATE_RULE void store_moves(int i, const Word& movers) {
    VACATE_UNROLL
    for (int b = 0; b < kCodePlanes; ++b) {
      board_.store(batch_.moves + b * batch_.plane_size, i, code_[b][i] & movers);
    }
  }

  [[nodiscard]] VACATE_RULE auto live() const { return is_live(progress_, call_); }
  [[nodiscard]] VACATE_RULE bool directions() const { return !kPlain && call_.directions; }
  [[nodiscard]] VACATE_RULE bool fire() const { return !kPlain && batch_.fire; }
  [[nodiscard]] VACATE_RULE bool traces_moves() const { return !kPlain && call_.traces_moves; }

  Board& board_;
  const Batch& batch_;
  const StepCall& call_;
  const Progress<Count>& progress_;
  StateArrays state_ = board_.state(batch_);
  Outcome<typename Board::Int> outcome_;
  Heading facing_{};  ///< each bit of `open_` lies on the cell that faces it this way
  Plane waiting_ = board_.plane(0);  ///< people who have not moved yet
  Plane open_ = board_.plane(1);     ///< selected cells that can still take someone
  Plane offered_ = board_.plane(2);  ///< `open_` before the first move
  Plane spare_ = board_.plane(3);    ///< `open_` after this turn
  /// With `directions` each person's wish; else the way that each has moved.
  std::array<Plane, kCodePlanes> code_{board_.plane(4), board_.plane(5), board_.plane(6),
                                       board_.plane(7)};
};

template <bool kPlain, class Board>
VACATE_RULE Outcome<typename Board::Int> step(Board& board, const Batch& batch,
                                              const StepCall& call,
                                              const Progress<typename Board::Count>& progress) {
  return Step<kPlain, Board>(board, batch, call, progress).run();
}

}  // namespace vacate::rules
