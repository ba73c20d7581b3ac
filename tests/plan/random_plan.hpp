// Noise of every kind of cell, with no border and no promise of a way out.
#pragma once

#include <random>

#include "vacate/plan.hpp"

namespace vacate::test {

inline Plan random_plan(std::mt19937& random, int longest_side) {
  const int rows = 1 + static_cast<int>(random() % longest_side);
  const int cols = 1 + static_cast<int>(random() % longest_side);
  const auto walls = static_cast<double>(random() % 60);
  std::discrete_distribution<int> kind({60, walls, 1, 5, 2});
  std::vector<Cell> cells(static_cast<std::size_t>(rows) * cols);
  for (Cell& cell : cells) cell = static_cast<Cell>(kind(random));
  return {rows, cols, std::move(cells)};
}

}  // namespace vacate::test
