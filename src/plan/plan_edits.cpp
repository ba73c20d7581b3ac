#include "vacate/plan_edits.hpp"

#include <cstdlib>
#include <format>
#include <utility>

#include "base/words.hpp"
#include "plan/draft.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

using plan::Draft;

/// An option with its value, for messages.
struct Request {
  std::string_view option;
  std::string_view text;
  std::string_view forms;

  [[noreturn]] void refuse(std::string_view cause) const {
    throw InputError(std::format("--{} {}: {}", option, quote(text), cause));
  }
  [[noreturn]] void refuse_form() const { refuse(std::format("write {}", forms)); }
};

Offset parse_cell(std::string_view text, const Request& request) {
  const std::optional<int> row = number_in<int>(cut(text, ','));
  const std::optional<int> col = number_in<int>(text);
  if (!row || !col || *row < 0 || *col < 0) request.refuse_form();
  return {*row, *col};
}

/// One cell, or two opposite corners.
Zone parse_rectangle(std::string_view text, const Request& request) {
  const bool two = text.find(':') != std::string_view::npos;
  const Offset a = parse_cell(cut(text, ':'), request);
  const Offset b = two ? parse_cell(text, request) : a;
  return {std::min(a.row, b.row), std::min(a.col, b.col), std::max(a.row, b.row),
          std::max(a.col, b.col)};
}

Zone rectangle_in(const Plan& plan, const Request& request) {
  const Zone box = parse_rectangle(request.text, request);
  if (box.bottom >= plan.rows() || box.right >= plan.cols()) {
    request.refuse(std::format("outside the plan, whose cells run from 0,0 to {},{} (row first)",
                               plan.rows() - 1, plan.cols() - 1));
  }
  return box;
}

template <class Keep>
void collect(const Zone& box, std::vector<Offset>& cells, Keep keep) {
  for (int row = box.top; row <= box.bottom; ++row) {
    for (int col = box.left; col <= box.right; ++col) {
      if (keep(Offset{row, col})) cells.push_back({row, col});
    }
  }
}

bool touches_floor(const Plan& plan, Offset cell) {
  return std::ranges::any_of(std::span(kDirections).first(4), [&](Offset step) {
    return plan::is_floor(plan.at(cell.row + step.row, cell.col + step.col));
  });
}

/// The edges that a word names; none if it is not such a word.
std::vector<Zone> edges_called(std::string_view word, const Plan& plan) {
  const int bottom = plan.rows() - 1;
  const int right = plan.cols() - 1;
  const std::array<std::pair<std::string_view, Zone>, 4> all{
      {{"top", {0, 0, 0, right}},
       {"right", {0, right, bottom, right}},
       {"bottom", {bottom, 0, bottom, right}},
       {"left", {0, 0, bottom, 0}}}};
  std::vector<Zone> edges;
  for (const auto& [name, edge] : all) {
    if (same_word(word, name) || same_word(word, "border")) edges.push_back(edge);
  }
  return edges;
}

std::vector<Offset> floor_along(const std::vector<Zone>& edges, const Plan& plan) {
  std::vector<Offset> cells;
  for (const Zone& edge : edges) {
    collect(edge, cells, [&](Offset cell) { return plan.at(cell.row, cell.col) == Cell::floor; });
  }
  return cells;
}

std::vector<Offset> cells_along(const std::vector<Zone>& edges, const Plan& plan) {
  std::vector<Offset> cells = floor_along(edges, plan);
  if (!cells.empty()) return cells;
  for (const Zone& edge : edges) {
    collect(edge, cells, [&](Offset cell) {
      return !plan::is_floor(plan.at(cell.row, cell.col)) && touches_floor(plan, cell);
    });
  }
  return cells;
}

std::vector<Offset> cells_of_segment(const Plan& plan, const Request& request) {
  const Zone box = rectangle_in(plan, request);
  if (box.top != box.bottom && box.left != box.right) {
    request.refuse("a segment's ends must share their row or their column");
  }
  std::vector<Offset> cells;
  collect(box, cells, [&](Offset cell) {
    if (plan.at(cell.row, cell.col) == Cell::person) {
      request.refuse(
          std::format("a person is drawn at {},{}: choose another cell", cell.row, cell.col));
    }
    return true;
  });
  return cells;
}

/// Diagonal moves join no floor that straight ones do not.
void refuse_sealed(const Plan& before, const Plan& after) {
  const auto had = before.distances();
  const auto has = after.distances();
  Zone box{before.rows(), before.cols(), 0, 0};
  std::int64_t cells = 0;
  for (int cell = 0; cell < std::ssize(had); ++cell) {
    if (had[cell] <= 0 || has[cell] != kUnreachable) continue;
    const auto [row, col] = std::div(cell, before.cols());
    box = {std::min(box.top, row), std::min(box.left, col), std::max(box.bottom, row),
           std::max(box.right, col)};
    ++cells;
  }
  if (cells == 0) return;
  throw InputError(std::format(
      "--close-exit seals {} floor cells, from {},{} to {},{}, which had no other way out. Give "
      "them one with --exit, keep that exit open, or add --allow-sealed to leave them empty",
      cells, box.top, box.left, box.bottom, box.right));
}

}  // namespace

Plan add_exits(const Plan& plan, std::span<const std::string> places) {
  if (places.empty()) return plan;
  Draft draft = Draft::copy_of(plan);
  for (const std::string& place : places) {
    const Request request{"exit", place,
                          "ROW,COL, a segment ROW,COL:ROW,COL, top, right, bottom, left or border"};
    const std::vector<Zone> edges = edges_called(trim(place), plan);
    const std::vector<Offset> cells =
        edges.empty() ? cells_of_segment(plan, request) : cells_along(edges, plan);
    if (std::ranges::none_of(cells, [&](Offset cell) { return touches_floor(plan, cell); })) {
      request.refuse("no floor is beside it; 'vacate info' draws the plan with its coordinates");
    }
    for (const Offset cell : cells) draft.at(cell.row, cell.col) = Cell::exit;
  }
  return std::move(draft).finish(plan.name());
}

Plan close_exits(const Plan& plan, std::span<const std::string> places, bool allow_sealed) {
  if (places.empty()) return plan;
  Draft draft = Draft::copy_of(plan);
  const std::vector<Exit> exits = find_exits(plan);
  for (const std::string& place : places) {
    const Request request{"close-exit", place, "ROW,COL or a rectangle ROW,COL:ROW,COL"};
    const Zone box = rectangle_in(plan, request);
    const auto named = [&](std::uint32_t cell) {
      const auto [row, col] = std::div(static_cast<int>(cell), plan.cols());
      return box.top <= row && row <= box.bottom && box.left <= col && col <= box.right;
    };
    bool found = false;
    for (const Exit& exit : exits) {
      if (std::ranges::none_of(exit.cells, named)) continue;
      found = true;
      // One cell stands for its whole exit.
      for (const std::uint32_t cell : exit.cells) {
        if (named(cell) || !place.contains(':')) draft.cells[cell] = Cell::wall;
      }
    }
    if (!found)
      request.refuse("no exit is there; 'vacate info' draws the plan with its coordinates");
  }
  Plan closed = std::move(draft).finish(plan.name());
  if (!allow_sealed) refuse_sealed(plan, closed);
  return closed;
}

Plan wall_outside(const Plan& plan) {
  Draft draft = Draft::copy_of(plan);
  std::vector<Offset> front = floor_along(edges_called("border", plan), plan);
  for (const Offset cell : front) draft.at(cell.row, cell.col) = Cell::wall;
  while (!front.empty()) {
    for (const Offset cell : std::exchange(front, {})) {
      for (const Offset step : std::span(kDirections).first(4)) {
        const auto [row, col] = Offset{cell.row + step.row, cell.col + step.col};
        if (!draft.contains(row, col) || draft.at(row, col) != Cell::floor) continue;
        draft.at(row, col) = Cell::wall;
        front.push_back({row, col});
      }
    }
  }
  if (std::ranges::find(draft.cells, Cell::floor) == draft.cells.end()) {
    throw InputError(
        "--wall-outside leaves no floor, since the outer wall has a gap: close it with --exit");
  }
  return std::move(draft).finish(plan.name());
}

Zone parse_zone(std::string_view text) {
  const Request request{"zone", text, "two corners and a count, ROW,COL:ROW,COL=PEOPLE"};
  Zone zone = parse_rectangle(cut(text, '='), request);
  zone.people = number_in<std::int64_t>(text).value_or(-1);
  if (zone.people < 0) request.refuse_form();
  return zone;
}

}  // namespace vacate
