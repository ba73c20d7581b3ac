// The route planes against rooms worked out by hand, and against a plain search.
#include "evaluate/routes/routes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <deque>
#include <set>
#include <tuple>

#include "harness/back_end.hpp"
#include "harness/refusal.hpp"
#include "harness/scenario.hpp"
#include "vacate/evaluate.hpp"

namespace vacate::test {
namespace {

using Values = std::vector<float>;

/// One claim at a time, with containers, and with D from the plan.
class PlainRoutes {
 public:
  PlainRoutes(const Plan& plan, int neighbours)
      : plan_(plan), neighbours_(neighbours), claims_(plan.cells().size()) {
    for (int cell = 0; cell < std::ssize(claims_); ++cell) {
      if (is(cell, Cell::exit) && !claimed(cell)) add_exit(cell);
    }
    EXPECT_EQ(gates_.size(), find_exits(plan).size());
    while (claim_one()) continue;
  }

  void append_planes(Values& planes) const {
    for (int cell = 0; cell < std::ssize(claims_); ++cell) {
      for (const Cell kind : {Cell::wall, Cell::exit, Cell::person, Cell::fire}) {
        planes.push_back(is(cell, kind) ? 1 : 0);
      }
      const auto [progress, tier] = entering(cell);
      const auto moves = static_cast<float>(claims_[cell].moves);
      const float wait = claims_[cell].leaves - moves;
      planes.insert(planes.end(), {claimed(cell) ? progress : 0, tier, wait / (wait + 8),
                                   claimed(cell) ? 4 / (4 + moves) : 0});
    }
  }

 private:
  struct Claim {
    int gate = -1;
    int moves = 0;
    float leaves = 0;
  };
  struct Gate {
    int exit = 0;      ///< the number of the gate that it leads to, or its own
    int doorway = -1;  ///< its cell, if it is one
    float gap = 2;
    float free = 0;
    std::deque<std::pair<int, int>> wanted;  ///< cells, and their moves
  };

  [[nodiscard]] bool is(int cell, Cell kind) const { return plan_.cells()[cell] == kind; }
  [[nodiscard]] bool claimed(int cell) const { return claims_[cell].gate >= 0; }

  /// Where one move leads.
  [[nodiscard]] std::vector<int> beside(int cell) const {
    const int row = cell / plan_.cols();
    const int col = cell % plan_.cols();
    std::vector<int> cells;
    for (const auto [down, right] : std::span(kDirections).first(neighbours_)) {
      const Cell there = plan_.at(row + down, col + right);
      if (there != Cell::wall && there != Cell::fire && plan_.at(row + down, col) != Cell::wall &&
          plan_.at(row, col + right) != Cell::wall) {
        cells.push_back(cell + down * plan_.cols() + right);
      }
    }
    return cells;
  }

  void add_exit(int first) {
    const int number = claims_[first].gate = static_cast<int>(gates_.size());
    Gate& exit = gates_.emplace_back(Gate{.exit = number});
    std::vector<int> cells{first};
    std::set<int> feeders;
    for (std::size_t i = 0, cornered = 0; i < cells.size(); ++i) {
      for (const int cell : beside(cells[i])) {
        if (!is(cell, Cell::exit)) {
          feeders.insert(cell);
          exit.wanted.emplace_back(cell, 1);
        } else if (!claimed(cell)) {
          claims_[cell].gate = number;
          cells.push_back(cell);
        }
      }
      // When no move leads further, a corner may.
      while (i + 1 == cells.size() && cornered < cells.size()) {
        const auto [row, col] = std::div(cells[cornered++], plan_.cols());
        for (const auto [down, right] : {Offset{-1, -1}, {-1, 1}, {1, -1}, {1, 1}}) {
          const int cell = (row + down) * plan_.cols() + col + right;
          if (plan_.at(row + down, col + right) != Cell::exit || claimed(cell)) continue;
          claims_[cell].gate = number;
          cells.push_back(cell);
        }
      }
    }
    exit.gap = std::max(1.0F / cells.size(), 2.0F / std::max<std::size_t>(feeders.size(), 1));
  }

  [[nodiscard]] bool is_doorway(int cell) const {
    const auto barred = [&](int down, int right) {
      const Cell kind = plan_.at(cell / plan_.cols() + down, cell % plan_.cols() + right);
      return kind == Cell::wall || kind == Cell::fire;
    };
    return (barred(-1, 0) && barred(1, 0)) || (barred(0, -1) && barred(0, 1));
  }

  bool claim_one() {
    std::vector<std::tuple<float, int, float, int>> bids;
    for (int number = 0; Gate& gate : gates_) {
      while (!gate.wanted.empty() && claimed(gate.wanted.front().first)) gate.wanted.pop_front();
      if (!gate.wanted.empty()) {
        const float arrives =
            std::max<float>(gate.wanted.front().second, gate.doorway >= 0 ? gate.free : 0);
        bids.emplace_back(std::max(arrives, gates_[gate.exit].free), gate.exit, arrives, number);
      }
      ++number;
    }
    if (bids.empty()) return false;
    const auto [leaves, exit, arrives, number] = std::ranges::min(bids);
    Gate* gate = &gates_[number];
    const auto [cell, moves] = gate->wanted.front();
    claims_[cell] = {number, moves, leaves};
    if (is(cell, Cell::person)) {
      gate->free = arrives + gate->gap;
      gates_[exit].free = leaves + gates_[exit].gap;
    }
    if (gate->gap < 2 && is_doorway(cell)) {
      gate = &gates_.emplace_back(Gate{.exit = exit, .doorway = cell});
      if (is(cell, Cell::person)) gate->free = moves + gate->gap;
    }
    for (const int next : beside(cell)) gate->wanted.emplace_back(next, moves + 1);
    return true;
  }

  /// Progress and tier.
  [[nodiscard]] std::pair<float, float> entering(int cell) const {
    if (!is(cell, Cell::floor) && !is(cell, Cell::exit)) return {0, 0};
    const auto distances = plan_.distances(neighbours_);
    for (const int tier : {1, -1}) {
      float people = 0;
      float progress = 0;
      for (const int from : beside(cell)) {
        if (!is(from, Cell::person) || (tier == 1 && distances[from] <= distances[cell])) continue;
        ++people;
        const int gate = claims_[from].gate;
        const bool along =
            gate == claims_[cell].gate || (gate >= 0 && gates_[gate].doorway == cell);
        progress += along ? claims_[from].moves - claims_[cell].moves : -1;
      }
      if (people > 0) return {progress / people, tier};
    }
    return {0, 0};
  }

  Plan plan_;
  int neighbours_;
  std::vector<Claim> claims_;
  std::deque<Gate> gates_;
};

Plan scattered(Shape shape, bool fire, Dice& dice) {
  const double walls = dice.one_of({0.0, 0.1, 0.4});
  const double exits = dice.one_of({1.0, 3.0, 20.0}) / static_cast<double>(shape.cells());
  const double people = dice.one_of({0.05, 0.4, 0.9});
  std::vector<Cell> cells(shape.cells(), Cell::floor);
  for (Cell& cell : cells) {
    if (dice.chance(people)) cell = Cell::person;
    if (fire && dice.chance(0.1)) cell = Cell::fire;
    if (dice.chance(walls)) cell = Cell::wall;
    if (dice.chance(exits)) cell = Cell::exit;
  }
  return {shape.rows, shape.cols, std::move(cells)};
}

class WithRoutes : public OnBackEnd {
 protected:
  /// The library's planes for rooms in these states. `Element` is float or a bfloat16's bits.
  template <class Element = float>
  std::vector<Element> planes_of(const std::vector<Plan>& rooms, int neighbours = 4, int planes = 5,
                                 const std::vector<Element>& earlier = {}) const {
    constexpr bool kFloat = std::is_same_v<Element, float>;
    std::vector<Element> seen;
    for (const Plan& room : rooms) {
      for (const Cell cell : room.cells()) {
        const std::array kinds{Cell::wall, Cell::exit, Cell::person, Cell::fire, Cell::fire};
        for (const Cell kind : std::span(kinds).first(planes)) {
          seen.push_back(cell != kind ? 0 : kFloat ? 1 : 0x3F80);
        }
      }
    }
    const Buffer<Element> observation(device(), seen);
    const Buffer<Element> out(device(), seen.size() / planes * route_plane::count);
    const Buffer<Element> known(device(), earlier);
    const RouteCall call{.rooms = std::ssize(rooms),
                         .rows = rooms[0].rows(),
                         .cols = rooms[0].cols(),
                         .planes = planes,
                         .neighbours = neighbours,
                         .format = kFloat ? Format::float32 : Format::bfloat16,
                         .observation = observation.data(),
                         .out = out.data(),
                         .earlier = earlier.empty() ? nullptr : known.data(),
                         .device = device(),
                         .threads = 2};
    draw_routes(call, Buffer<std::byte>(device(), route_scratch_bytes(call)).span());
    return out.to_host();
  }

  [[nodiscard]] Values plane_of(const Plan& room, route_plane::Index which) const {
    const Values all = planes_of({room});
    Values plane;
    for (std::size_t i = which; i < all.size(); i += route_plane::count) plane.push_back(all[i]);
    return plane;
  }
};

// The CPU has one path, whatever the instruction set.
INSTANTIATE_TEST_SUITE_P(, WithRoutes, testing::Values("portable", "cuda"),
                         [](const auto& back_end) { return back_end.param; });

TEST_P(WithRoutes, TheEndOfAQueueIsSentToTheFartherExit) {
  // On the left they would leave at steps 1, 3, 5 and 7; the last can leave on the right at step 5.
  const Plan room = drawn({"EPPPP....E"});
  EXPECT_EQ(plane_of(room, route_plane::progress), (Values{1, 0, 0, 0, 0, 1, 0, 0, 0, 0}));
  EXPECT_EQ(plane_of(room, route_plane::tier), (Values{1, 0, 0, 0, 0, -1, 0, 0, 0, 0}));
  EXPECT_EQ(plane_of(room, route_plane::queue),
            (Values{0, 0, 1 / 9.F, 2 / 10.F, 0, 0, 0, 0, 0, 0}));
  EXPECT_EQ(plane_of(room, route_plane::nearness)[4], 4 / 9.F);
}

TEST_P(WithRoutes, ADoorwayLimitsAWideExit) {
  // The exit could take them at steps 3, 4 and 5, but the doorway passes one every other step.
  const Plan room = drawn({"E.##P", "E..PP"});
  EXPECT_EQ(plane_of(room, route_plane::queue),
            (Values{0, 0, 0, 0, 2 / 10.F, 0, 0, 0, 0, 1 / 9.F}));
}

TEST_P(WithRoutes, FireTurnsPeopleBackOrCutsThemOff) {
  EXPECT_EQ(plane_of(drawn({"E*.P...E"}), route_plane::progress),
            (Values{0, 0, -1, 0, 1, 0, 0, 0}));
  EXPECT_EQ(plane_of(drawn({"E*.P"}), route_plane::nearness), (Values{1, 0, 0, 0}));
}

TEST_P(WithRoutes, RandomRoomsMatchThePlainSearch) {
  Dice dice(1);
  // The last is too large for a GPU's shared memory.
  for (const Shape shape : {Shape{1, 2}, {9, 1}, {8, 8}, {11, 13}, {5, 37}, {41, 43}}) {
    for (const auto& [neighbours, planes] : {std::pair{4, 3}, {4, 5}, {8, 3}, {8, 5}}) {
      SCOPED_TRACE(shape.name() + ", " + std::to_string(neighbours) + " neighbours");
      std::vector<Plan> rooms;
      Values expected;
      while (std::ssize(rooms) < (shape.cells() < 1000 ? 15 : 3)) {
        rooms.push_back(scattered(shape, planes == 5, dice));
        PlainRoutes(rooms.back(), neighbours).append_planes(expected);
      }
      ASSERT_EQ(planes_of(rooms, neighbours, planes), expected);

      const auto rounded = planes_of<std::uint16_t>(rooms, neighbours, planes);
      for (std::size_t i = 0; i < expected.size(); ++i) {
        // Half of the last of 8 bits.
        const float most = expected[i] == 0 ? 0 : std::ldexp(1.0F, std::ilogb(expected[i]) - 8);
        ASSERT_NEAR(std::bit_cast<float>(std::uint32_t{rounded[i]} << 16), expected[i], most);
      }
    }
  }
}

TEST_P(WithRoutes, JustTheUnchangedRoomsAreCopied) {
  Dice dice(2);
  const Plan first = scattered({7, 9}, true, dice);
  std::vector<Plan> rooms;
  for (const Cell kind : {Cell::floor, Cell::wall, Cell::exit, Cell::person, Cell::fire}) {
    for (const int place : {0, 31, 62}) {
      std::vector cells(first.cells().begin(), first.cells().end());
      cells[place] = kind;
      rooms.emplace_back(7, 9, std::move(cells));
    }
  }
  // A value that no search gives shows which rooms were copied.
  Values earlier = planes_of(std::vector(rooms.size(), first));
  Values expected = planes_of(rooms);
  for (std::size_t room = 0; room < rooms.size(); ++room) {
    const std::size_t mark = room * 63 * route_plane::count + route_plane::queue;
    earlier[mark] = 7;
    if (std::ranges::equal(rooms[room].cells(), first.cells())) expected[mark] = 7;
  }
  EXPECT_EQ(std::ranges::count(expected, 7), 3);
  EXPECT_EQ(planes_of(rooms, 4, 5, earlier), expected);
}

TEST_P(WithRoutes, AsAPolicyTheyComeCloseToTheBound) {
  const Evaluation result = evaluate(here({.plans = {lopsided_plan()}, .people = 50}),
                                     routes_policy(), {.episodes = light() ? 4 : 100});
  EXPECT_EQ(result.cleared.mean, 1);
  EXPECT_LT(result.steps.mean, 1.06 * result.bound->mean);  // `nearest` takes 1.36 times as long
}

TEST_P(WithRoutes, ABadCallIsRefused) {
  const Buffer<float> memory(device(), 64);
  const auto with = [&](auto change) {
    RouteCall call{.rooms = 1, .rows = 1, .cols = 2, .device = device()};
    call.observation = call.out = memory.data();
    change(call);
    return [call] { draw_routes(call, {}); };
  };
  EXPECT_TRUE(refused(with([](RouteCall& call) { call.planes = 4; }), "3 or 5 planes"));
  EXPECT_TRUE(refused(with([](RouteCall& call) { call.rows = 0; }), "sides of 1 to"));
  EXPECT_TRUE(refused(with([](RouteCall& call) { call.neighbours = 6; }), "4 or 8"));
  EXPECT_TRUE(refused(with([](RouteCall& call) { call.format = Format::uint8; }), "float32"));
  EXPECT_TRUE(refused(with([&](RouteCall& call) { call.out = memory.data() + 1; }), "16 bytes"));
  if (device().is_cuda()) {
    EXPECT_TRUE(refused(with([](RouteCall& call) { call.rows = call.cols = 99; }), "scratch"));
  }
}

}  // namespace
}  // namespace vacate::test
