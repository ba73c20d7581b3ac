#include "plan/distances.hpp"

#include <cstddef>
#include <mdspan>
#include <utility>

namespace vacate::plan {
namespace {

enum class Mark : std::uint8_t { wall, unseen, seen };

struct Place {
  std::uint16_t row;
  std::uint16_t col;
};

template <int Neighbours>
std::vector<std::int32_t> search(const Plan& plan) {
  const std::ptrdiff_t cols = plan.cols();
  const std::ptrdiff_t stride = cols + 2;
  // A ring of wall around the marks saves every test for the edge.
  std::vector<Mark> marks((plan.rows() + 2) * stride, Mark::wall);
  Mark* const origin = marks.data() + stride + 1;
  std::vector<Place> front;
  const Cell* cell = plan.cells().data();
  for (int row = 0; row < plan.rows(); ++row) {
    for (int col = 0; col < cols; ++col, ++cell) {
      Mark& mark = origin[row * stride + col];
      mark = *cell == Cell::wall ? Mark::wall : Mark::unseen;
      if (*cell == Cell::exit) {
        mark = Mark::seen;
        front.push_back({static_cast<std::uint16_t>(row), static_cast<std::uint16_t>(col)});
      }
    }
  }

  std::vector<std::int32_t> distances(plan.cells().size(), kUnreachable);
  const std::mdspan distance(distances.data(), plan.rows(), cols);
  std::vector<Place> next;
  for (std::int32_t moves = 0; !front.empty(); ++moves) {
    for (const Place place : front) {
      distance[place.row, place.col] = moves;
      Mark* const here = origin + place.row * stride + place.col;
#pragma GCC unroll 8
      for (int d = 0; d < Neighbours; ++d) {
        const auto [down, right] = kDirections[d];
        Mark& there = here[down * stride + right];
        if (there != Mark::unseen) continue;
        if (d >= 4 && (here[down * stride] == Mark::wall || here[right] == Mark::wall)) continue;
        there = Mark::seen;
        next.push_back({static_cast<std::uint16_t>(place.row + down),
                        static_cast<std::uint16_t>(place.col + right)});
      }
    }
    std::swap(front, next);
    next.clear();
  }
  return distances;
}

}  // namespace

std::vector<std::int32_t> search_from_exits(const Plan& plan, int neighbours) {
  return neighbours == 4 ? search<4>(plan) : search<8>(plan);
}

}  // namespace vacate::plan
