// A bad action, buffer or state is refused, and leaves the batch usable.
#include <cmath>

#include "harness/back_end.hpp"
#include "harness/refusal.hpp"
#include "harness/twins.hpp"

namespace vacate::test {
namespace {

using Bytes = std::vector<std::uint8_t>;

class WithTwoRooms : public OnBackEnd {
 protected:
  [[nodiscard]] Rooms two_rooms() const {
    return Rooms(here({.plans = {drawn({"E.P*#."})}, .rooms = 2}));
  }
};

/// The CPU refuses the step. A GPU takes it, and reports once when the host next asks.
void expect_out_of_range(Rooms& rooms, const Action& action) {
  const State before = rooms.state();
  if (rooms.device().is_cuda()) {
    step_from_host(rooms, action);
    EXPECT_TRUE(refused([&] { rooms.check(); }));
    EXPECT_EQ(rooms.state().evacuated, before.evacuated);
  } else {
    EXPECT_TRUE(refused([&] { step_from_host(rooms, action); }));
    EXPECT_TRUE(same_state(rooms.state(), before));
  }
  EXPECT_NO_THROW(rooms.check());
}

VACATE_ON_EVERY_BACK_END(BadCall, WithTwoRooms);

TEST_P(BadCall, ACellOrDirectionOutOfRange) {
  for (const Shape shape : kSizeClasses) {
    if (light() && shape.cells() > 20'000) continue;
    SCOPED_TRACE(shape.name());
    Rooms rooms(here({.plans = {open_hall(shape.rows, shape.cols)}, .rooms = 2, .density = 1}));
    // The last would be the exit if it were cut to 32 bits.
    for (const std::int64_t index : {std::int64_t{-1}, shape.cells(), std::int64_t{1} << 32}) {
      expect_out_of_range(rooms, OneCell{std::vector<std::int64_t>{1, index}});
    }
    Bytes wishes(2 * shape.cells());
    wishes.back() = 5;
    expect_out_of_range(rooms, Directions{wishes});
  }
}

TEST_P(BadCall, BuffersOfTheWrongSize) {
  Rooms rooms = two_rooms();
  const State before = rooms.state();
  const Buffer<float> floats(device(), 13);
  const Buffer<std::uint8_t> bytes(device(), 13);
  const Buffer<std::uint64_t> words(device(), 3);
  const Mask good{bytes.span().first(12)};
  EXPECT_TRUE(refused([&] { rooms.step(Scores{floats.span()}); }));
  EXPECT_TRUE(refused([&] { rooms.step(Mask{bytes.span().first(11)}); }));
  EXPECT_TRUE(refused([&] { rooms.step(PackedMask{words.span()}); }));
  EXPECT_TRUE(refused([&] { rooms.step(OneCell{}); }));
  EXPECT_TRUE(refused([&] { rooms.step(good, {.reward = floats.span()}); }, "reward"));
  EXPECT_TRUE(refused([&] { rooms.step(good, {.moves = bytes.span().first(2)}); }, "moves"));
  EXPECT_TRUE(refused([&] { rooms.observe({std::as_writable_bytes(floats.span())}); }));
  EXPECT_TRUE(refused([&] { rooms.nearest(words.span()); }));
  EXPECT_TRUE(refused([&] { rooms.random(words.span().first(1)); }));
  EXPECT_TRUE(refused([&] { rooms.reset(bytes.span()); }));
  EXPECT_TRUE(same_state(rooms.state(), before));
}

TEST_P(BadCall, AChanceThatIsNoProbability) {
  Rooms rooms = two_rooms();
  const Buffer<float> scores(device(), 12);
  EXPECT_TRUE(refused([&] { rooms.step(Scores{scores.span(), 1.5}); }, "epsilon"));
  EXPECT_TRUE(refused([&] { rooms.step(Scores{scores.span(), 0, std::nan("")}); }, "epsilon"));
}

TEST_P(BadCall, AStateThatCannotBe) {
  Rooms rooms = two_rooms();
  const State before = rooms.state();
  const auto refuses = [&](const std::function<void(State&)>& change) {
    State state = before;
    change(state);
    return refused([&] { rooms.set_state(state); });
  };
  for (const int cell : {0, 3, 4, 5}) {  // exit, fire, wall, no way out
    EXPECT_TRUE(refuses([&](State& state) { state.people[1] |= 1U << cell; })) << cell;
  }
  EXPECT_TRUE(refuses([](State& state) { state.plan[1] = 1; }));
  EXPECT_TRUE(refuses([](State& state) { state.step.pop_back(); }));
  EXPECT_TRUE(refuses([](State& state) { state.smoke.clear(); }));
  EXPECT_TRUE(same_state(rooms.state(), before));
}

}  // namespace
}  // namespace vacate::test
