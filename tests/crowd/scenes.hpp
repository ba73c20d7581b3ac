// Rooms for the crowds' tests.
#pragma once

#include <random>
#include <string>

#include "harness/back_end.hpp"

namespace vacate::test {

inline std::vector<std::uint8_t> on_host(const Rooms& rooms, const Directions& action) {
  std::vector<std::uint8_t> wishes(action.wishes.size());
  copy_bytes(rooms.device(), wishes.data(), action.wishes.data(), wishes.size(), nullptr);
  return wishes;
}

/// A cell of one of `State`'s planes.
inline bool is_set(const Rooms& rooms, const std::vector<std::uint64_t>& plane, std::int64_t room,
                   std::int64_t cell) {
  return !plane.empty() && (plane[room * rooms.words() + cell / 64] >> cell % 64 & 1U) != 0;
}

/// Scattered walls with no border, up to five exits, and floor beside the first.
inline Plan scattered_plan(std::mt19937& random, int rows, int cols) {
  std::vector<Cell> cells(static_cast<std::size_t>(rows) * cols);
  for (Cell& cell : cells) cell = random() % 7 == 0 ? Cell::wall : Cell::floor;
  for (unsigned more = random() % 5; more > 0; --more) cells[random() % cells.size()] = Cell::exit;
  cells[0] = Cell::exit;
  for (std::size_t cell = 1; cell < 6; ++cell) cells[cell] = Cell::floor;
  return {rows, cols, std::move(cells)};
}

/// Scene `number` of a list with every awkward width, both neighbourhoods, pools, fire, and rooms
/// that restart.
inline RoomsConfig awkward_scene(unsigned number) {
  constexpr std::array<Offset, 10> kSizes{{{8, 8},
                                           {13, 17},
                                           {1, 70},
                                           {9, 64},
                                           {40, 1},
                                           {7, 65},
                                           {23, 2},
                                           {21, 31},
                                           {5, 130},
                                           {16, 16}}};
  std::mt19937 random(number);
  const auto [rows, cols] = kSizes[number % kSizes.size()];
  RoomsConfig config{.plans = {scattered_plan(random, rows, cols)},
                     .rooms = light() ? 2 : 5,
                     .density = 0.2 + 0.1 * (random() % 6),
                     .neighbours = number % 4 == 3 ? 4 : 8,
                     .max_steps = 9 + random() % 30,
                     .autoreset = static_cast<Autoreset>(random() % 3),
                     .seed = random(),
                     .first_room = static_cast<std::uint32_t>(random() / 2)};
  if (number % 3 == 0) config.plans.push_back(scattered_plan(random, rows / 2 + 3, cols / 2 + 3));
  if (number % 2 == 1) config.fire = {.ignitions = 1, .spread = 0.1, .smoke_spread = 0.4};
  return config;
}

/// A corridor one cell wide, with an exit at each end: `left` floor cells, `middle`, `right` more.
inline Plan corridor(int left, const std::string& middle, int right) {
  return drawn({'E' + std::string(left, '.') + middle + std::string(right, '.') + 'E'});
}

}  // namespace vacate::test
