// `vacate.Plan` and `vacate.plans`.
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <format>

#include "arrays.hpp"
#include "keywords.hpp"
#include "vacate/draw.hpp"
#include "vacate/error.hpp"
#include "vacate/plan_file.hpp"

namespace vacate::python {
namespace {

Plan plan_of_cells(nb::handle cells, std::string name) {
  const Arrays host("numpy", {});
  Shared shared = host.share(nb::module_::import_("numpy").attr("asarray")(cells), "a plan");
  if (shared.tensor.ndim != 2 || std::ranges::max(shared.shape()) > kMaxSide) {
    throw InputError(std::format("a plan's cells have two axes, of at most {}", kMaxSide));
  }
  shared = host.conform(std::move(shared), Element::byte, "a plan");
  const std::span<const Cell> codes = shared.span<const Cell>();
  if (std::ranges::any_of(codes, [](Cell cell) { return cell > Cell::fire; })) {
    throw InputError("a plan's cells are 0 floor, 1 wall, 2 exit, 3 person and 4 fire");
  }
  return {static_cast<int>(shared.shape()[0]),
          static_cast<int>(shared.shape()[1]),
          {codes.begin(), codes.end()},
          std::move(name)};
}

template <class T, class From>
nb::object grid_of(const Plan& plan, std::span<const From> values) {
  const auto* first = reinterpret_cast<const T*>(values.data());
  return to_numpy(std::vector(first, first + values.size()),
                  {static_cast<std::size_t>(plan.rows()), static_cast<std::size_t>(plan.cols())});
}

nb::dict census_of(const Plan& plan, int neighbours) {
  const Census census = take_census(plan, neighbours);
  nb::dict counts;
  counts["floor"] = census.floor;
  counts["walls"] = census.walls;
  counts["exits"] = census.exits;
  counts["people"] = census.people;
  counts["burning"] = census.burning;
  counts["unreachable"] = census.unreachable;
  counts["farthest"] = census.farthest;
  return counts;
}

const Bindings kPlans([](nb::module_& module) {
  using nb::literals::operator""_a;
  const auto cells = [](const Plan& plan) { return grid_of<std::uint8_t>(plan, plan.cells()); };
  nb::class_<Plan>(module, "Plan", "A floor plan. It never changes.")
      .def(
          "__init__",
          [](Plan* plan, nb::handle codes, std::string name) {
            new (plan) Plan(plan_of_cells(codes, std::move(name)));
          },
          "cells"_a, "name"_a = "", "From a grid of 0 floor, 1 wall, 2 exit, 3 person and 4 fire.")
      .def_static(
          "parse", [](const std::string& text) { return parse_plan(text); }, "text"_a,
          "From a row per line: `#` wall, `E` exit, `.` floor, `P` person, `*` fire.")
      .def_prop_ro("name", &Plan::name)
      .def_prop_ro("shape", [](const Plan& plan) { return std::pair(plan.rows(), plan.cols()); })
      .def_prop_ro("cells", cells, nb::sig("def cells(self) -> numpy.typing.NDArray[numpy.uint8]"))
      .def(
          "distances",
          [](const Plan& plan, int neighbours) {
            return grid_of<std::int32_t>(plan, plan.distances(neighbours));
          },
          "neighbours"_a = 4,
          nb::sig("def distances(self, neighbours: int = 4) -> numpy.typing.NDArray[numpy.int32]"),
          "The fewest moves from each cell to an exit; -1 for walls and floor with no way out.")
      .def("census", census_of, "neighbours"_a = 4,
           nb::sig("def census(self, neighbours: int = 4) -> dict[str, int]"),
           "Counts of the cells of each kind, and the largest distance.")
      .def("__str__", [](const Plan& plan) { return plan_text(plan); })
      .def("__repr__",
           [](const Plan& plan) {
             return std::format("<vacate.Plan '{}' {}x{}>", plan.name(), plan.rows(), plan.cols());
           })
      .def("_repr_png_",
           [](const Plan& plan) {
             const Sketch sketch = Sketcher(plan).plan();
             const std::string png = to_png({&sketch, 1});
             return nb::bytes(png.data(), png.size());
           })
      .def(
          "__reduce__",
          [cells](const Plan& plan) {
            return nb::make_tuple(nb::type<Plan>(), nb::make_tuple(cells(plan), plan.name()));
          },
          nb::sig("def __reduce__(self) -> tuple[typing.Any, ...]"));

  const Manual manual = manual_of("plans(*", "list[Plan]",
                                  "Loads or generates the plans that the room options name.", {});
  module.def(
      "plans", [](const nb::kwargs& keywords) { return read_config(keywords).plans; },
      nb::sig(manual.signature.c_str()), manual.text.c_str());
});

}  // namespace
}  // namespace vacate::python
