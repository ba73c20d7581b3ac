// Random but valid plans, configs and actions.
#pragma once

#include <cstdint>
#include <random>
#include <string>
#include <vector>

#include "oracle/oracle.hpp"

namespace vacate::test {

class Dice {
 public:
  explicit Dice(std::uint64_t seed) : engine_(seed) {}

  std::uint64_t bits() { return engine_(); }
  /// From 0 to `count - 1`.
  int below(std::int64_t count) { return static_cast<int>(engine_() % count); }
  bool chance(double probability) { return below(1 << 30) < probability * (1 << 30); }
  template <class T>
  T one_of(std::initializer_list<T> values) {
    return values.begin()[below(std::ssize(values))];
  }

 private:
  std::mt19937_64 engine_;
};

struct Shape {
  int rows;
  int cols;

  [[nodiscard]] std::int64_t cells() const { return std::int64_t{rows} * cols; }
  [[nodiscard]] std::string name() const {
    return std::to_string(rows) + "x" + std::to_string(cols);
  }
};

/// One shape from each of the library's main paths: one word, a few, rows of words, and tiles.
inline constexpr std::array<Shape, 5> kSizeClasses{
    {{8, 8}, {11, 13}, {33, 31}, {67, 70}, {400, 401}}};

enum class Features : std::uint8_t {
  plain,  ///< one plan, 4 neighbours, no fire, default rewards and autoreset
  all,    ///< a pool, 8 neighbours and fire; the rest at random
  any,    ///< everything at random
};

/// Leaves the number of rooms, the step limit and the back end to the caller.
RoomsConfig random_config(Shape shape, Features features, Dice& dice);

/// Makes actions on the host. Each is valid until the next.
class RandomActions {
 public:
  static constexpr int kForms = 7;

  RandomActions(std::uint64_t seed, int neighbours) : dice_(seed), neighbours_(neighbours) {}

  /// Scores, `nearest`, directions, awkward scores, a mask, a packed mask and a cell, by `turn`.
  Action next(int turn, const oracle::Oracle& rooms);

 private:
  Action scores(std::size_t size, bool awkward);

  Dice dice_;
  int neighbours_;
  std::vector<float> scores_;
  std::vector<std::uint8_t> bytes_;
  std::vector<std::uint64_t> words_;
  std::vector<std::int64_t> indices_;
};

}  // namespace vacate::test
