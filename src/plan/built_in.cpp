#include <algorithm>

#include "vacate/plan_file.hpp"

namespace vacate {

Plan paper_plan() {
  constexpr std::string_view kText =
      "########\n"
      "#......#\n"
      "E...#..#\n"
      "#...#..#\n"
      "#...#..#\n"
      "#...#..E\n"
      "#......#\n"
      "########\n";
  return decode_plan(kText, {}, "paper");
}

Plan lopsided_plan() {
  constexpr std::string_view kText =
      "############\n"
      "E..........#\n"
      "#..........#\n"
      "#..........#\n"
      "#....##....#\n"
      "#....##....#\n"
      "#..........#\n"
      "#..........#\n"
      "E..........#\n"
      "#..........#\n"
      "#..........#\n"
      "#####E######\n";
  return decode_plan(kText, {}, "lopsided");
}

Plan site_plan() {
  constexpr int kRows = 64;
  constexpr int kCols = 128;
  std::vector<Cell> cells(std::size_t{kRows} * kCols, Cell::wall);
  const auto fill = [&](Cell kind, int top, int left, int rows, int cols) {
    for (int row = top; row < top + rows; ++row)
      std::fill_n(&cells[row * kCols + left], cols, kind);
  };
  fill(Cell::floor, 1, 1, kRows - 2, kCols - 2);
  for (const int top : {14, 44}) {
    for (const int left : {18, 100}) fill(Cell::wall, top, left, 6, 10);
  }
  for (const int row : {0, kRows - 1}) {
    for (const int left : {40, 85}) fill(Cell::exit, row, left, 1, 3);
  }
  for (const int col : {0, kCols - 1}) fill(Cell::exit, 30, col, 4, 1);
  return {kRows, kCols, std::move(cells), "site"};
}

}  // namespace vacate
