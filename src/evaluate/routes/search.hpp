// Shares a room's people out among its exits, and writes the planes of routes.hpp.
//
// Gates claim cells breadth first, around walls and fire. The turn always goes to the gate whose
// next person could leave soonest, so one with a short queue reaches further. A cell's route is the
// way back through the gate that claimed it.
#pragma once

#include <cstddef>

#include "evaluate/routes/routes.hpp"
#include "rules/board.hpp"

namespace vacate::rules {

/// A cell, or part of the ring of wall that saves every test for the edge.
struct RoutePlace {
  int distance;  ///< D
  int gate;      ///< the number of the gate that claimed it
  int moves;     ///< through that gate to the exit
  int next;      ///< the place that the same search reached after this one
  float leaves;  ///< the step at which someone here would leave
  Cell kind;
};

/// An exit (exit cells that touch are one), or a doorway that is narrower than the exit that it
/// leads to. Its places form a list, in the order it claimed them.
struct RouteGate {
  static constexpr int kNone = -1;  ///< an empty heap

  int first;  ///< the place where its search began
  int head;   ///< the first place that may still have an unclaimed neighbour
  int tail;
  int moves;             ///< of the cells that `head` would claim
  float gap;             ///< steps from one person to the next
  float free;            ///< the soonest that its next person can leave, were this the only queue
  float soonest;         ///< the same, allowing for the walk and for its doorways
  int doorways = kNone;  ///< an exit's: the top of their heap
  int left = kNone;      ///< the two halves of the skew heap below this gate
  int right = kNone;
};

constexpr std::size_t route_places(int rows, int cols) {
  return static_cast<std::size_t>(rows + 2) * static_cast<std::size_t>(cols + 2);
}
/// One room's working space. Every cell could be a gate.
constexpr std::size_t route_room_bytes(int rows, int cols) {
  return route_places(rows, cols) * sizeof(RoutePlace) +
         static_cast<std::size_t>(rows) * cols * sizeof(RouteGate);
}

/// `Element` is float, or the bits of a bfloat16.
template <class Element, int kNeighbours>
class Routes {
 public:
  VACATE_RULE Routes(const RouteCall& call, i64 room, std::byte* memory)
      : call_(call),
        first_cell_(room * call.rows * call.cols),
        stride_(call.cols + 2),
        size_((call.rows + 2) * stride_),
        places_(reinterpret_cast<RoutePlace*>(memory)),
        gates_(reinterpret_cast<RouteGate*>(places_ + size_)) {}

  /// Whether a cell is as it was in `call.earlier`.
  [[nodiscard]] VACATE_RULE bool unchanged(int cell) const {
    const Element* seen =
        static_cast<const Element*>(call_.observation) + (first_cell_ + cell) * call_.planes;
    const Planes& was = static_cast<const Planes*>(call_.earlier)[first_cell_ + cell];
    return seen[route_plane::people] == was.people && seen[route_plane::walls] == was.walls &&
           seen[route_plane::exits] == was.exits &&
           (call_.planes > route_plane::fire ? seen[route_plane::fire] : 0) == was.fire;
  }
  /// For a room whose every cell is unchanged, in place of all that follows.
  VACATE_RULE void copy(int cell) const {
    static_cast<Planes*>(call_.out)[first_cell_ + cell] =
        static_cast<const Planes*>(call_.earlier)[first_cell_ + cell];
  }

  /// Rows and columns go from -1 to the plan's own number, for the ring.
  VACATE_RULE void read(int row, int col) {
    Cell kind = Cell::wall;
    if (row >= 0 && row < call_.rows && col >= 0 && col < call_.cols) {
      const Element* seen =
          static_cast<const Element*>(call_.observation) + index(row, col) * call_.planes;
      kind = seen[route_plane::people] != 0 ? Cell::person : Cell::floor;
      if (seen[route_plane::walls] != 0) kind = Cell::wall;
      if (seen[route_plane::exits] != 0) kind = Cell::exit;
      if (call_.planes > route_plane::fire && seen[route_plane::fire] != 0) kind = Cell::fire;
    }
    const bool barred = kind == Cell::wall || kind == Cell::fire;
    places_[place(row, col)] = {
        kind == Cell::wall ? kBarred : kUnseen, barred ? kBarred : kUnseen, 0, kEnd, 0, kind};
  }

  /// For one worker, after every `read` and before any `write`.
  VACATE_RULE void search() {
    measure_distances();
    int exits = kNone;
    for (int at = 0; at < size_; ++at) {
      if (places_[at].kind == Cell::exit && places_[at].gate == kUnseen) open_exit(at);
    }
    // They all start level, so in reverse order each goes on top.
    for (int gate = gate_count_ - 1; gate >= 0; --gate) exits = merge(gate, exits);
    while (exits != kNone) {
      const int exit = pop(exits);
      if (take_turn(exit)) exits = merge(exits, exit);
    }
  }

  VACATE_RULE void write(int row, int col) const {
    const int at = place(row, col);
    const RoutePlace here = places_[at];
    const bool open = here.kind == Cell::floor || here.kind == Cell::exit;
    const Entrants coming = open ? entrants(at) : Entrants{};
    const bool routed = here.gate >= 0;
    if (call_.selected != nullptr) {
      call_.selected[index(row, col)] =
          routed && (coming.someone_gains || (coming.tier != 0 && coming.progress >= 0)) ? 1 : 0;
      return;
    }
    const auto moves = static_cast<float>(here.moves);
    const float wait = here.leaves - moves;
    static_cast<Planes*>(call_.out)[index(row, col)] = {element(here.kind == Cell::wall ? 1 : 0),
                                                        element(here.kind == Cell::exit ? 1 : 0),
                                                        element(here.kind == Cell::person ? 1 : 0),
                                                        element(here.kind == Cell::fire ? 1 : 0),
                                                        element(routed ? coming.progress : 0),
                                                        element(coming.tier),
                                                        element(wait / (wait + 8)),
                                                        element(routed ? 4 / (4 + moves) : 0)};
  }

 private:
  static constexpr int kUnseen = -1;
  static constexpr int kBarred = -2;
  static constexpr int kNone = RouteGate::kNone;
  static constexpr float kNever = 1e30F;
  static constexpr float kSingleFile = 2;  ///< steps between people who pass through one floor cell
  static constexpr int kEnd = 0;           ///< a corner of the ring, which no list holds

  struct alignas(16) Planes {
    Element walls, exits, people, fire, progress, tier, queue, nearness;
  };
  struct Entrants {
    float progress = 0;
    float tier = 0;
    bool someone_gains = false;  ///< it is the next cell on the route of one who could get it
  };

  /// Calls `visit` with each neighbouring place, but for those past a wall's corner.
  template <class Visit>
  VACATE_RULE void around(int at, Visit visit) const {
    visit(at - stride_);
    visit(at + 1);
    visit(at + stride_);
    visit(at - 1);
    if constexpr (kNeighbours == 8) {
      VACATE_UNROLL
      for (int corner = 0; corner < 4; ++corner) {
        const int down = corner == 1 || corner == 2 ? stride_ : -stride_;
        const int right = corner < 2 ? 1 : -1;
        if (places_[at + down].kind != Cell::wall && places_[at + right].kind != Cell::wall) {
          visit(at + down + right);
        }
      }
    }
  }

  VACATE_RULE void append(int& tail, int at) {
    places_[tail].next = at;
    places_[at].next = kEnd;
    tail = at;
  }

  /// D decides who gets a cell that several people stand beside. Like the step, it ignores fire.
  VACATE_RULE void measure_distances() {
    int tail = kEnd;
    for (int at = 0; at < size_; ++at) {
      if (places_[at].kind != Cell::exit) continue;
      places_[at].distance = 0;
      append(tail, at);
    }
    for (int at = places_[kEnd].next; at != kEnd; at = places_[at].next) {
      const int further = places_[at].distance + 1;
      around(at, [&](int there) {
        if (places_[there].distance != kUnseen) return;
        places_[there].distance = further;
        append(tail, there);
      });
    }
  }

  /// An exit cell takes a person every step, and a floor cell hands one over every other step.
  VACATE_RULE void open_exit(int first) {
    const int exit = gate_count_++;
    places_[first].gate = exit;
    places_[first].next = kEnd;
    int tail = first;
    int cells = 0;
    int feeders = 0;
    for (int at = first, cornered = kEnd; at != kEnd; at = places_[at].next) {
      ++cells;
      around(at, [&](int there) {
        if (places_[there].gate != kUnseen) return;
        if (places_[there].kind == Cell::exit) {
          places_[there].gate = exit;
          append(tail, there);
        } else if (places_[there].next != ~exit) {
          places_[there].next = ~exit;  // counted; no place has that number
          ++feeders;
        }
      });
      // As in `find_exits`, a corner joins exit cells even where no move does.
      while (at == tail && cornered != tail) {
        cornered = cornered == kEnd ? first : places_[cornered].next;
        VACATE_UNROLL
        for (int corner = 0; corner < 4; ++corner) {
          const int there = cornered + (corner < 2 ? -stride_ : stride_) + corner % 2 * 2 - 1;
          if (places_[there].kind != Cell::exit || places_[there].gate != kUnseen) continue;
          places_[there].gate = exit;
          append(tail, there);
        }
      }
    }
    const int files = feeders > 0 && feeders < 2 * cells ? feeders : 2 * cells;
    gates_[exit] = {first, first, tail, 1, kSingleFile / static_cast<float>(files), 0, 1};
  }

  static VACATE_RULE float later(float one, float other) { return one > other ? one : other; }
  static VACATE_RULE float walk(const RouteGate& gate) {
    return gate.head == kEnd ? kNever : static_cast<float>(gate.moves);
  }

  /// The exit searches on, or one of its doorways does. False when none has anywhere left to go.
  VACATE_RULE bool take_turn(int number) {
    RouteGate& exit = gates_[number];
    const auto queued = [&] {
      return exit.doorways == kNone ? kNever : gates_[exit.doorways].soonest;
    };
    bool taken = false;
    if (walk(exit) <= queued()) {
      taken = advance(number, exit.soonest);
    } else {
      const int top = pop(exit.doorways);
      RouteGate& doorway = gates_[top];
      taken = advance(top, exit.soonest);
      if (taken) doorway.free = doorway.soonest + doorway.gap;
      doorway.soonest = later(doorway.free, walk(doorway));
      if (doorway.head != kEnd) exit.doorways = merge(exit.doorways, top);
    }
    if (taken) exit.free = exit.soonest + exit.gap;
    exit.soonest = later(exit.free, walk(exit) < queued() ? walk(exit) : queued());
    return exit.soonest < kNever;
  }

  /// Claims cells until the gate may lose its turn: it has come to the end of a ring, or taken a
  /// person. True for the latter.
  VACATE_RULE bool advance(int number, float leaves) {
    RouteGate& gate = gates_[number];
    for (bool taken = false;;) {
      around(gate.head, [&](int there) {
        RoutePlace& cell = places_[there];
        if (taken || cell.gate != kUnseen) return;
        cell.gate = number;
        cell.moves = gate.moves;
        cell.leaves = leaves;
        taken = cell.kind == Cell::person;
        if (gate.gap < kSingleFile && is_doorway(there)) {
          open_doorway(gate, there);
        } else {
          append(gate.tail, there);
        }
      });
      if (taken) return true;
      gate.head = places_[gate.head].next;
      if (gate.head == kEnd) return false;
      if (places_[gate.head].moves == gate.moves) {
        ++gate.moves;
        return false;
      }
    }
  }

  [[nodiscard]] VACATE_RULE bool is_doorway(int at) const {
    const auto between = [&](int side) {
      return places_[at - side].gate == kBarred && places_[at + side].gate == kBarred;
    };
    return between(1) || between(stride_);
  }

  VACATE_RULE void open_doorway(RouteGate& exit, int at) {
    places_[at].next = kEnd;
    const int moves = exit.moves + 1;
    // Someone who stands in it holds the next person up by a step.
    const auto soonest = static_cast<float>(places_[at].kind == Cell::person ? moves + 1 : moves);
    gates_[gate_count_] = {at, at, at, moves, kSingleFile, soonest, soonest};
    exit.doorways = merge(exit.doorways, gate_count_++);
  }

  [[nodiscard]] VACATE_RULE bool goes_first(int one, int other) const {
    const float soonest = gates_[one].soonest;
    return soonest != gates_[other].soonest ? soonest < gates_[other].soonest : one < other;
  }

  /// One heap from two.
  VACATE_RULE int merge(int one, int other) {
    if (one == kNone || other == kNone) return one == kNone ? other : one;
    const int top = goes_first(one, other) ? one : other;
    other = top == one ? other : one;
    // Down the right-hand paths, swapping the halves of each gate on the way.
    for (int at = top; at != kNone;) {
      RouteGate& gate = gates_[at];
      one = gate.right;
      gate.right = gate.left;
      gate.left = one != kNone && goes_first(one, other) ? one : other;
      other = gate.left == one ? other : one;
      at = other != kNone ? gate.left : kNone;
    }
    return top;
  }

  VACATE_RULE int pop(int& heap) {
    const int top = heap;
    heap = merge(gates_[top].left, gates_[top].right);
    gates_[top].left = gates_[top].right = kNone;
    return top;
  }

  /// The step gives a cell to someone whose D it lowers, if there is such a person.
  [[nodiscard]] VACATE_RULE Entrants entrants(int at) const {
    const RoutePlace& here = places_[at];
    int people = 0;
    int progress = 0;
    int downhill_people = 0;
    int downhill_progress = 0;
    int gaining = 0;
    int downhill_gaining = 0;
    around(at, [&](int there) {
      const RoutePlace& from = places_[there];
      const int person = from.kind == Cell::person ? 1 : 0;
      const int downhill = from.distance > here.distance ? person : 0;
      const bool along =
          from.gate == here.gate || (from.gate >= 0 && gates_[from.gate].first == at);
      const int gained = along ? from.moves - here.moves : -1;
      people += person;
      progress += person * gained;
      downhill_people += downhill;
      downhill_progress += downhill * gained;
      gaining += gained > 0 ? person : 0;
      downhill_gaining += gained > 0 ? downhill : 0;
    });
    if (people == 0) return {};
    if (downhill_people == 0) return {ratio(progress, people), -1, gaining > 0};
    return {ratio(downhill_progress, downhill_people), 1, downhill_gaining > 0};
  }

  static VACATE_RULE float ratio(int sum, int count) {
    return static_cast<float>(sum) / static_cast<float>(count);
  }

  static VACATE_RULE Element element(float value) { return element_of<Element>(value); }

  [[nodiscard]] VACATE_RULE int place(int row, int col) const {
    return (row + 1) * stride_ + col + 1;
  }
  [[nodiscard]] VACATE_RULE i64 index(int row, int col) const {
    return first_cell_ + i64{row} * call_.cols + col;
  }

  const RouteCall& call_;
  i64 first_cell_;
  int stride_;
  int size_;
  RoutePlace* places_;
  RouteGate* gates_;
  int gate_count_ = 0;
};

/// On the host: calls `run.template operator()<Routes<...>>()` with the class that suits the call.
template <class Run>
void with_routes(const RouteCall& call, Run run) {
  const auto choose = [&]<class Element>() {
    if (call.neighbours == 8) return run.template operator()<Routes<Element, 8>>();
    return run.template operator()<Routes<Element, 4>>();
  };
  if (call.format == Format::float32) return choose.template operator()<float>();
  choose.template operator()<std::uint16_t>();
}

/// A GPU keeps a room's working space in shared memory if it is no more than this.
inline constexpr std::size_t kMostSharedRouteBytes = std::size_t{48} << 10;

}  // namespace vacate::rules
