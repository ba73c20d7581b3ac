#include "study/scaling_point.hpp"

#include <array>
#include <cmath>
#include <format>

#include "base/words.hpp"
#include "draw/chart.hpp"

namespace vacate::scaling {
namespace {

using Member = Point::Figure Point::*;

struct Column {
  const char* key;
  Member member;
  const char* heading = nullptr;  ///< in the table, which leaves out those with none
};

constexpr std::array<Column, 16> kColumns{{
    {"side", &Point::side, "side"},
    {"density", &Point::density, "density"},
    {"rooms", &Point::rooms, "rooms"},
    {"people", &Point::people},
    {"packed_cell_steps_per_s", &Point::packed_cell_steps_per_s, "packed"},
    {"scores_cell_steps_per_s", &Point::scores_cell_steps_per_s, "scores"},
    {"state_bytes", &Point::state_bytes},
    {"total_bytes", &Point::total_bytes, "bytes"},
    {"train_rooms", &Point::train_rooms},
    {"transitions_per_s", &Point::transitions_per_s, "training"},
    {"episodes", &Point::episodes},
    {"cleared", &Point::cleared, "cleared"},
    {"steps", &Point::steps, "steps"},
    {"steps_low", &Point::steps_low},
    {"steps_high", &Point::steps_high},
    {"bound", &Point::bound, "bound"},
}};

struct SweepWords {
  const char* name;
  const char* title;
  const char* x_label;
  Member x;
};

/// In the order of `Sweep`.
constexpr std::array<SweepWords, 3> kSweeps{{
    {"size", "Against room size", "side of the room, in cells", &Point::side},
    {"density", "Against density", "share of the floor with people at the start", &Point::density},
    {"batch", "Against batch size", "rooms in the batch", &Point::rooms},
}};

std::string table_cell(const Point::Figure& figure) {
  if (!figure) return "-";
  if (*figure >= 1e5) return std::format("{:.2e}", *figure);
  return *figure >= 1000 ? std::format("{:.0f}", *figure) : std::format("{:.4g}", *figure);
}

}  // namespace

const char* name_of(Sweep sweep) { return kSweeps[static_cast<std::size_t>(sweep)].name; }

std::string Point::name() const {
  return std::format("{0}x{0}, density {1}, batch of {2}", side.value(), density.value(),
                     rooms.value());
}

Record to_record(const Point& point) {
  Record record;
  record.set("sweep", name_of(point.sweep));
  for (const Column& column : kColumns) {
    const Point::Figure figure = point.*column.member;
    const bool whole = figure && *figure == std::trunc(*figure);
    record.set(column.key, whole ? Value(std::llround(*figure)) : Value(figure));
  }
  return record.set("bound_method", point.bound_method).set("refusals", point.refusals);
}

std::string to_csv(std::span<const Point> points) {
  std::string csv = "sweep";
  for (const Column& column : kColumns) csv += std::format(",{}", column.key);
  csv += ",bound_method\n";
  for (const Point& point : points) {
    csv += name_of(point.sweep);
    for (const Column& column : kColumns) {
      const Point::Figure figure = point.*column.member;
      csv += figure ? ',' + decimal(*figure) : ",";
    }
    csv += std::format(",{}\n", point.bound_method);
  }
  return csv;
}

std::string to_table(std::span<const Point> points) {
  std::string table;
  for (const Column& column : kColumns) {
    if (column.heading != nullptr) table += std::format("{:>9}", column.heading);
  }
  table += '\n';
  std::string refusals;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (i > 0 && points[i].sweep != points[i - 1].sweep) table += '\n';
    for (const Column& column : kColumns) {
      if (column.heading == nullptr) continue;
      table += std::format("{:>9}", table_cell(points[i].*column.member));
    }
    table += '\n';
    for (const std::string& refusal : points[i].refusals) {
      refusals += std::format("{}: {}\n", points[i].name(), refusal);
    }
  }
  return table +
         "\npacked and scores are cell-steps/s, training is transitions/s, and steps are those of "
         "nearest.\n" +
         refusals;
}

std::string to_svg(std::span<const Point> points, Sweep sweep, const std::string& caption) {
  const SweepWords& words = kSweeps[static_cast<std::size_t>(sweep)];
  const auto series = [&](const char* name, Member member, bool per_cell = false) {
    Series result{name, {}};
    for (const Point& point : points) {
      if (point.sweep != sweep) continue;
      Point::Figure& value = result.values.emplace_back(point.*member);
      if (value && per_cell) *value /= *point.rooms * *point.side * *point.side;
    }
    return result;
  };
  Chart chart{words.title, caption, words.x_label, {}, sweep != Sweep::density, {}};
  for (const Point::Figure& x : series("", words.x).values) chart.x.push_back(x.value());
  chart.panels = {
      {"Step rate, cell-steps/s",
       {series("packed", &Point::packed_cell_steps_per_s),
        series("scores", &Point::scores_cell_steps_per_s)}},
      {"Memory, bytes per cell",
       {series("state", &Point::state_bytes, true),
        series("with scratch and plans", &Point::total_bytes, true)}},
      {"Training, transitions/s", {series("default network", &Point::transitions_per_s)}},
      {"Evacuation time, steps",
       {series("nearest", &Point::steps), series("lower bound", &Point::bound)}}};
  return to_svg(chart);
}

}  // namespace vacate::scaling
