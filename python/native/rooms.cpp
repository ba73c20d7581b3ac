// The names, signatures and help of `vacate.Rooms` and `vacate.Step`.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <format>

#include "inspect.hpp"
#include "keywords.hpp"
#include "policies.hpp"

namespace vacate::python {
namespace {

using nb::literals::operator""_a;

void bind_step(nb::module_& module) {
  nb::class_<StepArrays> step(module, "Step", "The arrays that a step wrote.");
  for (std::size_t output = 0; output < kOutputNames.size(); ++output) {
    const char* name = kOutputNames.begin()[output].data();
    step.def_prop_ro(
        name,
        [output, name](const StepArrays& self) {
          if (self.arrays[output].is_valid()) return self.arrays[output];
          throw nb::attribute_error(
              std::format("the step did not write '{}': add it to the rooms' outputs", name)
                  .c_str());
        },
        nb::sig(std::format("def {}(self) -> typing.Any", name).c_str()));
  }
}

void bind_stepping(nb::class_<Batch>& rooms) {
  rooms
      .def("step", &Batch::step, "action"_a.none(), "epsilon"_a = 0.0, "cell_epsilon"_a = 0.0,
           nb::sig("def step(self, action: typing.Any, epsilon: float = 0.0, "
                   "cell_epsilon: float = 0.0) -> Step"),
           "Steps every room.\n\nWith scores, `epsilon` is the chance that a room selects at "
           "random, and `cell_epsilon` that a cell's selection is a coin toss.")
      .def("reset", &Batch::reset, "which"_a = nb::none(),
           nb::sig("def reset(self, which: typing.Any = None) -> typing.Any"),
           "Starts the next episode in all rooms, or those whose flag is set, and observes all.")
      .def("observe", &Batch::observe, nb::sig("def observe(self) -> typing.Any"),
           "Planes of walls, exits, people and, when fire is on, fire and smoke.")
      .def(
          "nearest", [](Batch& batch) { return batch.select(&Rooms::nearest); },
          nb::sig("def nearest(self) -> typing.Any"),
          "A packed mask of the cells that are one move closer to an exit for some person.")
      .def(
          "random", [](Batch& batch) { return batch.select(&Rooms::random); },
          nb::sig("def random(self) -> typing.Any"),
          "A packed mask of as many random cells as there are people.")
      .def(
          "policy", [](Batch& batch, nb::handle policy) { return Actor(batch, policy); },
          "policy"_a, nb::sig("def policy(self, policy: str | os.PathLike[str] | Policy) -> Actor"),
          "Binds a named policy, or the one in a run's folder, to these rooms.")
      .def("reseed", &Batch::reseed, "seed"_a, "first_room"_a = 0,
           "Starts again from episode 0 with other random numbers. The plans stay.")
      .def("close", &Batch::close, "Frees the rooms. Arrays that they returned stay valid.");
}

void bind_inspection(nb::class_<Batch>& rooms) {
  rooms
      .def("statistics", statistics_of, "clear"_a = false,
           nb::sig("def statistics(self, clear: bool = False) -> dict[str, float]"),
           "Sums over the finished episodes.")
      .def("bound", bounds_of, "method"_a = "auto",
           nb::sig("def bound(self, method: typing.Literal['auto', 'matching', 'counting'] = "
                   "'auto') -> numpy.typing.NDArray[numpy.int64]"),
           "For each room as it is now, a number of steps under which no policy clears it.")
      .def("render", pictures_of, "which"_a = nb::none(),
           nb::sig("def render(self, which: collections.abc.Sequence[int] | None = None) -> "
                   "numpy.typing.NDArray[numpy.uint8]"),
           "RGB pictures of all rooms, or of those with these indices: [rooms, height, width, 3].")
      .def("text", texts_of, "which"_a = nb::none(), "The same pictures, for a terminal.")
      .def("state", state_of, nb::sig("def state(self) -> dict[str, typing.Any]"),
           "A copy of the whole state, as NumPy arrays.")
      .def("set_state", set_state, "state"_a,
           nb::sig("def set_state(self, state: dict[str, typing.Any]) -> None"),
           "Goes on from the state of rooms with the same options.")
      .def(
          "__getstate__",
          [](Batch& batch) {
            const RoomsConfig config = batch.rooms().config();
            return nb::make_tuple(config.rooms, batch.keywords(), config.seed, config.first_room,
                                  state_of(batch));
          },
          nb::sig("def __getstate__(self) -> tuple[typing.Any, ...]"))
      .def(
          "__setstate__",
          [](Batch* place, const nb::tuple& saved) {
            Batch batch(nb::cast<std::int64_t>(saved[0]), nb::cast<nb::dict>(saved[1]));
            batch.reseed(nb::cast<std::uint64_t>(saved[2]), nb::cast<std::uint32_t>(saved[3]));
            set_state(batch, nb::cast<nb::dict>(saved[4]));
            new (place) Batch(std::move(batch));
          },
          nb::sig("def __setstate__(self, saved: tuple[typing.Any, ...], /) -> None"));
}

void bind_sizes(nb::class_<Batch>& rooms) {
  const auto add = [&](const char* name, auto read, const char* help) {
    rooms.def_prop_ro(
        name, [read](const Batch& batch) { return std::invoke(read, batch.rooms()); }, help);
  };
  rooms.def("__len__", [](const Batch& batch) { return batch.rooms().size(); });
  rooms.def("__repr__", [](const Batch& batch) {
    if (batch.closed()) return std::string("<vacate.Rooms, closed>");
    const Rooms& of = batch.rooms();
    return std::format("<vacate.Rooms {} of {}x{} on {}>", of.size(), of.rows(), of.cols(),
                       of.device().name());
  });
  add("rows", &Rooms::rows, "H");
  add("cols", &Rooms::cols, "W");
  add("cells", &Rooms::cells, "H * W");
  add("most_people", &Rooms::most_people, "The most people that an episode starts with.");
  add("neighbours", [](const Rooms& of) { return of.config().neighbours; }, "4 or 8.");
  add("plans", [](const Rooms& of) { return of.config().plans; }, "The plans, padded to one size.");
  add("seed", [](const Rooms& of) { return of.config().seed; }, "The seed of every random draw.");
  add("device", [](const Rooms& of) { return of.device().name(); }, "`cpu` or `cuda:N`.");
  rooms
      .def_prop_ro(
          "max_steps",
          [](const Batch& batch) {
            return batch.rooms().max_steps(batch.forms().action == Form::cell);
          },
          "The steps after which an episode is truncated.")
      .def_prop_ro(
          "action", [](const Batch& batch) { return batch.options().forms.action; },
          "The form of an action.")
      .def_prop_ro(
          "arrays", [](Batch& batch) { return batch.arrays().library(); },
          "The library whose arrays are returned.")
      .def_prop_ro(
          "observation_dtype", [](const Batch& batch) { return batch.forms().dtype; },
          "The name of an observation's type.")
      .def_prop_ro(
          "observation_shape",
          [](const Batch& batch) {
            return nb::tuple(nb::cast(batch.forms().observation_shape(batch.rooms())));
          },
          nb::sig("def observation_shape(self) -> tuple[int, ...]"), "The rooms come first.");
}

const Bindings kRooms([](nb::module_& module) {
  bind_step(module);
  BatchOptions options;
  const Manual manual = manual_of(
      "__init__(self, size: int = 1, *, crowd: typing.Literal['floor-field', 'bdi'] | Policy | "
      "None = None",
      "None",
      "Makes `size` rooms and starts episode 0 in each.\n\nWith `crowd` they take that crowd's "
      "defaults, `directions` actions and, for BDI, the bomb.",
      options_of(options));
  nb::class_<Batch> rooms(module, "Rooms", "A batch of rooms that step together.");
  rooms.def(
      "__init__",
      [](Batch* place, std::int64_t size, const nb::kwargs& keywords) {
        new (place) Batch(size, keywords);
      },
      "size"_a = 1, "options"_a, nb::sig(manual.signature.c_str()), manual.text.c_str());
  bind_stepping(rooms);
  bind_inspection(rooms);
  bind_sizes(rooms);
});

}  // namespace
}  // namespace vacate::python
