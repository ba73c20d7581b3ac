// Person credit's loss against its formula in double precision, and its gradient against that
// formula's central differences.
#include "learn/kernels/person_credit.hpp"

#include <bit>
#include <cmath>
#include <numeric>

#include "evaluate/routes/routes.hpp"
#include "harness/back_end.hpp"
#include "harness/scenario.hpp"
#include "oracle/oracle.hpp"

namespace vacate::test {
namespace {

constexpr int kLossRooms = 5;
constexpr int kRows = 7;
constexpr int kCols = 9;
constexpr int kCells = kRows * kCols;
constexpr int kPlanes = route_plane::count;
constexpr PersonLossSettings kSettings{.gamma = 0.75,
                                       .huber = 2,
                                       .progress = 1.5,
                                       .exit = 3,
                                       .move = -1,
                                       .nobody = -2,
                                       .casualty = -7};

/// A made-up step. The states are [N, C, planes] and the outputs [N, 3, C].
struct Step {
  struct Person {
    int room, from, to;
    bool left, died;
    double progress;
  };
  std::vector<Person> persons;
  std::vector<float> before = std::vector<float>(kLossRooms * kCells * kPlanes);
  std::vector<float> after = before;
  std::vector<std::uint8_t> moves = std::vector<std::uint8_t>(kLossRooms * kCells);
  std::vector<float> people = std::vector<float>(kLossRooms);
  std::vector<float> output;
  std::vector<float> next;

  explicit Step(Dice dice) {
    for (int i = 0; i < kLossRooms * 3 * kCells; ++i) {
      output.push_back(static_cast<float>(dice.below(600) - 300) / 100);
      next.push_back(static_cast<float>(dice.below(600) - 300) / 100);
    }
    // The first room stays empty.
    for (int room = 1; room < kLossRooms; ++room) {
      std::vector<bool> used(kCells);
      for (int tries = 0; tries < 10 * room; ++tries) {
        const int from = (1 + dice.below(kRows - 2)) * kCols + 1 + dice.below(kCols - 2);
        const int code = dice.chance(0.2) ? 0 : 1 + dice.below(8);
        const Offset move = code > 0 ? kDirections[code - 1] : Offset{};
        const int to = from + move.row * kCols + move.col;
        if (used[from] || used[to]) continue;
        used[from] = used[to] = true;
        moves[room * kCells + from] = code;
        const bool left = code > 0 && dice.chance(0.3);
        add({room, from, to, left, !left && dice.chance(0.3),
             code > 0 ? dice.one_of({-1.0, 0.5, 1.0}) : 0});
      }
    }
  }

  void add(const Person& person) {
    const auto at = [&](int cell, int plane) {
      return (person.room * kCells + cell) * kPlanes + plane;
    };
    before[at(person.from, route_plane::people)] = 1;
    before[at(person.to, route_plane::exits)] = person.left ? 1 : 0;
    before[at(person.to, route_plane::progress)] = static_cast<float>(person.progress);
    after[at(person.to, route_plane::people)] = person.left || person.died ? 0 : 1;
    ++people[person.room];
    persons.push_back(person);
  }

  /// With output number `nudged` changed by `nudge`, except where it serves as a target.
  [[nodiscard]] double loss(std::size_t nudged = 0, double nudge = 0) const {
    const auto huber = [](double error) {
      const double size = std::abs(error);
      return size < kSettings.huber ? size * size / 2
                                    : kSettings.huber * (size - kSettings.huber / 2);
    };
    const auto fitted = [&](std::size_t at) { return output[at] + (at == nudged ? nudge : 0); };
    double sum = 0;
    for (const auto& [room, from, to, left, died, progress] : persons) {
      const int value = room * 3 * kCells;
      const double bonus = kSettings.progress * progress;
      const double walk = from == to ? kSettings.nobody : kSettings.move;
      const double later = died ? kSettings.casualty : kSettings.gamma * next[value + to];
      const double y = bonus + (left ? kSettings.exit : walk + later);
      const double gain = from == to ? 0 : fitted(value + 2 * kCells + to) + bonus;
      sum += (huber(fitted(value + from) - y) +
              huber(fitted(value + kCells + from) + gain - (y - output[value + from]))) /
             people[room];
    }
    return sum / kLossRooms;
  }
};

class WithPersonLoss : public OnBackEnd {
 protected:
  [[nodiscard]] Buffer<std::uint16_t> encoded(const std::vector<float>& state,
                                              Format format) const {
    std::vector<std::uint16_t> halves;
    for (const float value : state) {
      const auto [low, high] = std::bit_cast<std::array<std::uint16_t, 2>>(value);
      if (format == Format::float32) halves.push_back(low);
      halves.push_back(high);
    }
    return {device(), halves};
  }
};

// The CPU has one path, whatever the instruction set.
INSTANTIATE_TEST_SUITE_P(, WithPersonLoss, testing::Values("portable", "cuda"),
                         [](const auto& back_end) { return back_end.param; });

TEST_P(WithPersonLoss, RandomStepsMatchTheFormula) {
  for (int seed = 0; seed < 4; ++seed) {
    const Step step{Dice(seed)};
    const Format format = seed % 2 == 0 ? Format::float32 : Format::bfloat16;
    const auto before = encoded(step.before, format);
    const auto after = encoded(step.after, format);
    const Buffer moves(device(), step.moves);
    const Buffer people(device(), step.people);
    const Buffer output(device(), step.output);
    const Buffer next(device(), step.next);
    const Buffer<float> shares(device(), moves.size());
    const Buffer<float> gradient(device(), output.size());
    person_loss({.rooms = kLossRooms,
                 .rows = kRows,
                 .cols = kCols,
                 .settings = kSettings,
                 .format = format,
                 .before = {before.data(), kCells * kPlanes, 1, kPlanes},
                 .after = {after.data(), kCells * kPlanes, 1, kPlanes},
                 .moves = moves.data(),
                 .people = people.data(),
                 .output = {output.data(), 3 * kCells, kCells, 1},
                 .next = {next.data(), 3 * kCells, kCells, 1},
                 .shares = shares.data(),
                 .gradient = {gradient.data(), 3 * kCells, kCells, 1},
                 .device = device()});

    double loss = 0;
    for (const float share : shares.to_host()) loss += share;
    EXPECT_NEAR(loss, step.loss(), 1e-5);
    const std::vector<float> slopes = gradient.to_host();
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      ASSERT_NEAR(slopes[i], (step.loss(i, 1e-6) - step.loss(i, -1e-6)) / 2e-6, 1e-6) << i;
    }
  }
}

// The oracle knows where people can go: they take a cell that is selected alone.
TEST_P(WithPersonLoss, AScoreIsTheGainWhereSomeoneCanEnter) {
  for (int seed = 0; seed < 6; ++seed) {
    Dice dice(seed);
    RoomsConfig config = random_config({kRows, kCols}, Features::any, dice);
    config.fire.spread = 0;
    oracle::Oracle room(config);
    std::vector<float> state(room.planes() * kCells);
    room.observe({std::as_writable_bytes(std::span(state))});
    std::vector<float> output(3 * kCells);
    std::iota(output.begin(), output.end(), 1.0F);

    const Format format = seed % 2 == 0 ? Format::float32 : Format::bfloat16;
    const auto observation = encoded(state, format);
    const Buffer outputs(device(), output);
    const Buffer<float> scores(device(), kCells);
    person_scores({.rooms = 1,
                   .rows = kRows,
                   .cols = kCols,
                   .neighbours = config.neighbours,
                   .fire = room.planes() > 3,
                   .format = format,
                   .observation = {observation.data(), 0, kCells, 1},
                   .output = {outputs.data(), 0, kCells, 1},
                   .scores = scores.data(),
                   .device = device()});
    const std::vector<float> actual = scores.to_host();
    for (std::int64_t cell = 0; cell < kCells; ++cell) {
      std::vector<std::uint8_t> moves(kCells);
      oracle::Oracle(config).step(OneCell{{&cell, 1}}, {.moves = moves});
      const bool entered = std::ranges::max(moves) != 0;
      ASSERT_EQ(actual[cell], entered ? output[2 * kCells + cell] : 0) << seed << ' ' << cell;
    }
  }
}

}  // namespace
}  // namespace vacate::test
