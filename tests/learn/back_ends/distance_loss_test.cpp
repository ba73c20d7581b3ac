// The loss with distances on real steps, against docs/training.md's formulas in double precision.
#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "harness/back_end.hpp"
#include "harness/scenario.hpp"
#include "learn/kernels/person_credit.hpp"

namespace vacate::test {
namespace {

constexpr PersonLossSettings kWithDistances{
    .gamma = 0.75, .huber = 2, .exit = 3, .move = -1, .nobody = -1.25, .casualty = -7};
constexpr double kToll = 0.25;

/// One room's step, with the geometry taken from its plan. The arrays are [planes, C].
struct PlainTargets {
  const Plan& plan;
  int neighbours;
  std::vector<float> before, after, output, next;
  std::vector<std::uint8_t> moves;
  int cells = plan.rows() * plan.cols();
  std::span<const std::int32_t> distance = plan.distances(neighbours);

  [[nodiscard]] bool is(int plane, int cell) const { return before[plane * cells + cell] != 0; }
  [[nodiscard]] float count(const std::vector<float>& state, int plane) const {
    return std::reduce(&state[plane * cells], &state[plane * cells] + cells);
  }
  [[nodiscard]] std::vector<int> beside(int cell) const {
    std::vector<int> found;
    for (const auto [down, right] : std::span(kDirections).first(neighbours)) {
      const auto wall = [&](int row, int col) {
        return plan.at(cell / plan.cols() + row, cell % plan.cols() + col) == Cell::wall;
      };
      if (!wall(down, right) && !wall(down, 0) && !wall(0, right)) {
        found.push_back(cell + down * plan.cols() + right);
      }
    }
    return found;
  }
  [[nodiscard]] int went(int i) const { return i + index_change(moves[i], plan.cols()); }

  [[nodiscard]] double later(int j) const {
    return after[distance_plane::fire * cells + j] != 0 ? -7 : 0.75 * 4 * next[j];
  }
  [[nodiscard]] double load(int i) const {
    return 0.75 * std::clamp(4 * next[cells + i], 0.0F, 2 * count(after, distance_plane::people));
  }
  [[nodiscard]] double worth(int i, int j) const {
    if (i == j) return -1.25 + later(i);
    return distance[i] - distance[j] + (distance[j] == 0 ? 1 - kToll * load(i) : -1 + later(j));
  }
  [[nodiscard]] double worth_of_floor(int i) const {
    std::pair<float, int> best{-1.25F + 4 * output[i], i};
    for (const int j : beside(i)) {
      const float guess = static_cast<float>(distance[i] - distance[j]) +
                          (distance[j] == 0 ? 1 - output[cells + i] : -1 + 4 * output[j]);
      if (is(distance_plane::open, j) && guess > best.first) best = {guess, j};
    }
    const int j = best.second;
    const bool taken = std::ranges::any_of(beside(j), [&](int k) { return went(k) == j; });
    const double chance = !taken ? 1 : distance[j] < distance[i] ? 0.5 : 0;
    return std::lerp(worth(i, i), worth(i, j), chance);
  }
  [[nodiscard]] double gain(int j) const {
    std::map<int, std::vector<double>> by_claim;
    for (const int i : beside(j)) {
      if (!is(distance_plane::people, i)) continue;
      const int claim = went(i) == j ? 0 : distance[j] < distance[i] ? 1 : 2;
      by_claim[claim].push_back(worth(i, j) - worth(i, i));
    }
    const std::vector<double>& gains = by_claim.begin()->second;
    return std::reduce(gains.begin(), gains.end()) / static_cast<double>(gains.size());
  }

  /// The loss, and then its gradient.
  [[nodiscard]] std::pair<double, std::vector<double>> fit() const {
    std::pair result{0.0, std::vector<double>(output.size())};
    const auto add = [&](int at, double unit, double target, double weight) {
      const double error = unit * output[at] - target;
      result.first += weight * (std::abs(error) < 2 ? error * error / 2 : 2 * std::abs(error) - 2);
      result.second[at] = weight * unit * std::clamp(error, -2.0, 2.0);
    };
    const double each = 1 / count(before, distance_plane::people);
    for (int i = 0; i < cells; ++i) {
      const bool person = is(distance_plane::people, i);
      const bool floor = is(distance_plane::open, i) && distance[i] > 0;
      if (person) add(i, 4, worth(i, went(i)), each);
      if (floor) add(i, 4, worth_of_floor(i), 1 / count(before, distance_plane::open));
      if ((person || floor) && distance[i] == 1) {
        add(cells + i, 4, load(i) + (distance[went(i)] == 0 ? 2 : 0), each);
      }
      if (is(distance_plane::enterable, i)) {
        add(2 * cells + i, 1, gain(i) - before[distance_plane::tier * cells + i], 3 * each);
      }
    }
    return result;
  }
};

class WithDistanceLoss : public OnBackEnd {};
INSTANTIATE_TEST_SUITE_P(, WithDistanceLoss, testing::Values("portable", "cuda"),
                         [](const auto& back_end) { return back_end.param; });

TEST_P(WithDistanceLoss, RandomStepsMatchTheFormulas) {
  for (int seed = 0; seed < 24; ++seed) {
    Dice dice(seed);
    RoomsConfig config = random_config({7, 9}, seed < 4 ? Features::all : Features::any, dice);
    config.rooms = 1;
    Rooms rooms(here(config));
    const auto cells = static_cast<int>(rooms.cells());
    const auto random = [&](int size) {
      std::vector<float> values(size);
      for (float& value : values) value = static_cast<float>(dice.below(1024) - 512) / 256;
      return Buffer(device(), values);
    };
    const Plan& plan = rooms.config().plans[rooms.state().plan[0]];
    const Buffer<float> before(device(), rooms.planes(true) * rooms.cells());
    const Buffer<float> after(device(), before.size());
    const Buffer<std::uint8_t> moves(device(), cells);
    rooms.observe({.bytes = std::as_writable_bytes(before.span()), .distances = true});
    rooms.step(
        Scores{.values = random(cells).span(), .cell_epsilon = 0.8},
        {.final_observation = {.bytes = std::as_writable_bytes(after.span()), .distances = true},
         .moves = moves.span()});
    const Buffer output = random(3 * cells);
    const Buffer next = random(3 * cells);
    const PlainTargets plain{
        plan,           config.neighbours, before.to_host(), after.to_host(), output.to_host(),
        next.to_host(), moves.to_host()};

    const Buffer counts(device(), std::vector{plain.count(plain.before, distance_plane::people),
                                              plain.count(plain.before, distance_plane::open),
                                              plain.count(plain.after, distance_plane::people)});
    const Buffer<float> shares(device(), cells);
    const Buffer<float> gradient(device(), output.size());
    person_loss(DistanceLossCall{.step = {.rooms = 1,
                                          .rows = rooms.rows(),
                                          .cols = rooms.cols(),
                                          .settings = kWithDistances,
                                          .before = {before.data(), 0, cells, 1},
                                          .after = {after.data(), 0, cells, 1},
                                          .moves = moves.data(),
                                          .people = counts.data(),
                                          .output = {output.data(), 0, cells, 1},
                                          .next = {next.data(), 0, cells, 1},
                                          .shares = shares.data(),
                                          .gradient = {gradient.data(), 0, cells, 1},
                                          .device = device()},
                                 .neighbours = config.neighbours,
                                 .toll = kToll,
                                 .open = counts.data() + 1,
                                 .remaining = counts.data() + 2},
                1);

    const auto [loss, slopes] = plain.fit();
    const std::vector<float> parts = shares.to_host();
    EXPECT_NEAR(std::reduce(parts.begin(), parts.end(), 0.0), loss, 1e-5 * loss) << seed;
    const std::vector<float> actual = gradient.to_host();
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      ASSERT_NEAR(actual[i], slopes[i], 1e-5) << seed << ' ' << i;
    }
  }
}

}  // namespace
}  // namespace vacate::test
