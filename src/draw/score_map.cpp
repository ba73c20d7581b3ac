#include "draw/score_map.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <utility>

namespace vacate {
namespace {

/// Of a larger room, so many rows and columns around its first exit are shown.
constexpr int kMostSide = 48;
// In pixels.
constexpr int kSide = 336;
constexpr int kKey = 48;

/// From white at 0 to orange at 1.
std::string shade(double share) {
  const auto channel = [&](double full) { return std::lround(std::lerp(255, full, share)); };
  return std::format("#{:02x}{:02x}{:02x}", channel(230), channel(120), channel(0));
}

}  // namespace

std::string score_map(RoomsConfig config, const Policy& policy) {
  config.rooms = 1;
  Rooms room(std::move(config));
  const State start = room.state();
  const Action action = policy(room);
  const auto* given = std::get_if<Scores>(&action);
  if (given == nullptr) return {};
  std::vector<float> scores(room.cells());
  copy_bytes(room.device(), scores.data(), given->values.data(), given->values.size_bytes(),
             nullptr);
  const Buffer<std::uint8_t> flags(room.device(), room.cells());
  room.step(action, {.selected = flags.span()});
  const std::vector<std::uint8_t> selected = flags.to_host();

  const Plan& plan = room.config().plans[start.plan[0]];
  const auto exit = std::ranges::find(plan.cells(), Cell::exit) - plan.cells().begin();
  const int rows = std::min(plan.rows(), kMostSide);
  const int cols = std::min(plan.cols(), kMostSide);
  const auto top = std::clamp<std::int64_t>(exit / plan.cols() - rows / 2, 0, plan.rows() - rows);
  const auto left = std::clamp<std::int64_t>(exit % plan.cols() - cols / 2, 0, plan.cols() - cols);
  const auto cell_at = [&](int row, int col) { return (top + row) * plan.cols() + left + col; };

  float low = INFINITY;
  float high = -INFINITY;
  for (int i = 0; i < rows * cols; ++i) {
    const std::int64_t cell = cell_at(i / cols, i % cols);
    if (plan.cells()[cell] == Cell::wall || !std::isfinite(scores[cell])) continue;
    low = std::min(low, scores[cell]);
    high = std::max(high, scores[cell]);
  }

  std::string cells;
  for (int i = 0; i < rows * cols; ++i) {
    const int row = i / cols;
    const int col = i % cols;
    const std::int64_t cell = cell_at(row, col);
    const auto square = [&](double inset, std::string_view attributes) {
      cells += std::format("<rect x='{0}' y='{1}' width='{2:g}' height='{2:g}' {3}/>", col + inset,
                           row + inset, 1 - 2 * inset, attributes);
    };
    if (plan.cells()[cell] == Cell::wall) {
      square(0, "fill='#3c4048' stroke='#3c4048' stroke-width='0.03'");
      continue;
    }
    const double share = (scores[cell] - low) / (high - low);
    square(0, std::format("fill='{}' stroke='#ddd' stroke-width='0.03'",
                          shade(std::isfinite(share) ? share : 0)));
    if (plan.cells()[cell] == Cell::exit) {
      square(0.0625, "fill='none' stroke='#009e73' stroke-width='0.125'");
    }
    if ((start.people[cell / 64] >> (cell % 64) & 1U) != 0) {
      cells += std::format("<circle cx='{}.5' cy='{}.5' r='0.3' fill='#0072b2'/>", col, row);
    } else if (selected[cell] != 0) {
      square(0.375, "fill='#111'");
    }
  }

  const double tile = static_cast<double>(kSide) / std::max(rows, cols);
  const double bottom = tile * rows;
  return std::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1:.0f}' viewBox='0 0 {0} "
      "{1:.0f}' "
      "font-family='sans-serif' font-size='12'><linearGradient id='scale'><stop stop-color='{2}'/>"
      "<stop offset='1' stop-color='{3}'/></linearGradient>\n<g transform='scale({4:g})'>{5}</g>\n"
      "<g transform='translate(0,{6:.0f})'><text x='56' y='19' text-anchor='end'>{7:.3g}</text>"
      "<rect x='62' y='9' width='120' height='12' fill='url(#scale)' stroke='#ddd'/>"
      "<text x='188' y='19'>{8:.3g}</text><text y='39'>■ a selected empty "
      "cell{9}</text></g></svg>\n",
      kSide, bottom + kKey, shade(0), shade(1), tile, cells, bottom, low, high,
      std::cmp_less(rows * cols, room.cells()) ? std::format("; from cell {},{} on", top, left)
                                               : "");
}

}  // namespace vacate
