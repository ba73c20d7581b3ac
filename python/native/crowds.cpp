#include "crowds.hpp"

#include "keywords.hpp"
#include "vacate/bdi_study.hpp"
#include "vacate/error.hpp"

namespace vacate::python {
namespace {

struct BdiKeywords {
  BdiOptions crowd;
  HabitOptions habits;

  static void fields(auto& self, auto&& field) {
    BdiOptions::fields(self.crowd, field);
    HabitOptions::fields(self.habits, field);
  }
};

nb::object study_of(const BdiMaker& crowd, const nb::kwargs& keywords) {
  if (!crowd.keywords.get("q_matrix", nb::none()).is_none()) {
    throw InputError("a study learns its own matrix: leave out q_matrix");
  }
  StudyOptions options;
  const RoomsConfig config = read_config(keywords, options_of(options), crowd);
  Record record;
  {
    const Unlocked unlocked;
    record = to_record(run_study(config, *crowd.model, options, check_signals));
  }
  return to_python(record);
}

template <class Maker, class Options>
auto bind_crowd(nb::module_& module, const char* name, const char* summary) {
  Options options;
  const Manual manual =
      manual_of("__init__(self, *", "None", summary, options_of(options), Takes::own_options);
  return nb::class_<Maker, PolicyMaker>(module, name, summary)
      .def(
          "__init__", [](Maker* place, const nb::kwargs& keywords) { new (place) Maker(keywords); },
          nb::sig(manual.signature.c_str()), manual.text.c_str())
      .def(
          "__getstate__", [](const Maker& maker) { return nb::make_tuple(maker.keywords); },
          nb::sig("def __getstate__(self) -> tuple[typing.Any, ...]"))
      .def(
          "__setstate__",
          [](Maker* place, const nb::tuple& saved) {
            new (place) Maker(nb::cast<nb::dict>(saved[0]));
          },
          nb::sig("def __setstate__(self, saved: tuple[typing.Any, ...], /) -> None"));
}

}  // namespace

FloorFieldMaker::FloorFieldMaker(const nb::dict& given) : keywords(given) {
  FloorFieldOptions options;
  assign_keywords(keywords, options_of(options));
  PolicyMaker::operator=(floor_field_maker(options));
}

BdiMaker::BdiMaker(const nb::dict& given) : keywords(given) {
  BdiKeywords options;
  assign_keywords(keywords, options_of(options));
  model = std::make_shared<const BdiModel>(options.crowd);
  PolicyMaker::operator=(bdi_maker(*model, make_habits(options.habits)));
}

void bind_crowds(nb::module_& module) {
  bind_crowd<FloorFieldMaker, FloorFieldOptions>(
      module, "FloorField", "The floor-field crowd. Its rooms have 8 neighbours by default.");
  StudyOptions study;
  const Manual manual =
      manual_of("study(self, *", "dict[str, typing.Any]",
                "Learns a Q matrix and tests crowds that use it; returns the keys of `vacate bdi`.",
                options_of(study));
  bind_crowd<BdiMaker, BdiKeywords>(
      module, "Bdi", "Lee and Son's crowd. Its room is `site` by default, with 8 neighbours.")
      .def("study", study_of, nb::sig(manual.signature.c_str()), manual.text.c_str());
}

}  // namespace vacate::python
