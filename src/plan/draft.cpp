#include "plan/draft.hpp"

#include <format>

#include "vacate/error.hpp"

namespace vacate::plan {

void check_size(std::int64_t rows, std::int64_t cols) {
  if (rows < 1 || cols < 1 || rows > kMaxSide || cols > kMaxSide) {
    throw InputError(
        std::format("a plan of {}x{} cells: each side must be from 1 to {}", rows, cols, kMaxSide));
  }
}

Draft Draft::filled(std::int64_t rows, std::int64_t cols, Cell cell) {
  check_size(rows, cols);
  return {static_cast<int>(rows), static_cast<int>(cols), std::vector<Cell>(rows * cols, cell)};
}

Draft Draft::copy_of(const Plan& plan) {
  return {plan.rows(), plan.cols(), {plan.cells().begin(), plan.cells().end()}};
}

}  // namespace vacate::plan
