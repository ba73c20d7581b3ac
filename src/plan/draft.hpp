// A grid that is still being read, generated or edited.
#pragma once

#include <cstdint>
#include <mdspan>
#include <string>
#include <utility>
#include <vector>

#include "vacate/plan.hpp"

namespace vacate::plan {

/// Refuses a size that no plan may have. Call it before allocating.
void check_size(std::int64_t rows, std::int64_t cols);

constexpr bool is_floor(Cell cell) { return cell != Cell::wall && cell != Cell::exit; }

struct Draft {
  int rows = 0;
  int cols = 0;
  std::vector<Cell> cells;

  static Draft filled(std::int64_t rows, std::int64_t cols, Cell cell);
  static Draft copy_of(const Plan& plan);

  [[nodiscard]] bool contains(int row, int col) const {
    return row >= 0 && col >= 0 && row < rows && col < cols;
  }
  [[nodiscard]] auto& at(this auto& self, int row, int col) {
    return std::mdspan(self.cells.data(), self.rows, self.cols)[row, col];
  }
  Plan finish(std::string name) && { return {rows, cols, std::move(cells), std::move(name)}; }
};

}  // namespace vacate::plan
