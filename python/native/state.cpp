// A batch's state as NumPy arrays, and the numbers that follow from it.

#include <cstring>
#include <format>

#include "inspect.hpp"
#include "module.hpp"
#include "vacate/error.hpp"
#include "vacate/evaluate.hpp"

namespace vacate::python {
namespace {

void each_array(auto& state, auto&& visit) {
  visit("people", state.people);
  visit("fire", state.fire);
  visit("smoke", state.smoke);
  visit("plan", state.plan);
  visit("episode", state.episode);
  visit("step", state.step);
  visit("evacuated", state.evacuated);
  visit("casualties", state.casualties);
  visit("person_steps", state.person_steps);
  visit("reward", state.reward);
  visit("finished", state.finished);
}

/// A room's `Statistics` cross as bytes.
template <class T>
using Crossing = std::conditional_t<std::is_arithmetic_v<T>, T, std::uint8_t>;

/// A state that 0.1.0 pickled has no `emptied` at the end of its statistics: `cleared` meant that.
nb::dict with_emptied(const nb::dict& given) {
  nb::ndarray<const std::uint8_t, nb::shape<-1, offsetof(Statistics, emptied)>> old;
  if (!nb::try_cast(given.get("finished", nb::none()), old) || !old.is_valid()) return given;
  constexpr std::size_t kCleared = offsetof(Statistics, cleared);
  const nb::object finished = given["finished"];
  const nb::object cleared =
      finished[nb::make_tuple(nb::ellipsis(), nb::slice(kCleared, kCleared + 8))];
  nb::dict arrays;
  arrays.update(given);
  arrays["finished"] =
      nb::module_::import_("numpy").attr("hstack")(nb::make_tuple(finished, cleared));
  return arrays;
}

}  // namespace

nb::dict statistics_of(Batch& batch, bool clear) {
  Statistics sums;
  Batch::Turn(batch).run(false, [&](Rooms& rooms, Stream stream) {
    sums = rooms.statistics(stream);
    if (clear) rooms.clear_statistics(stream);
  });
  nb::dict result;
  result["episodes"] = sums.episodes;
  result["cleared"] = sums.cleared;
  result["emptied"] = sums.emptied;
  result["steps"] = sums.steps;
  result["person_steps"] = sums.person_steps;
  result["evacuated"] = sums.evacuated;
  result["casualties"] = sums.casualties;
  result["reward"] = sums.reward;
  return result;
}

nb::dict state_of(Batch& batch) {
  const State state = batch.state();
  const std::size_t rooms = state.plan.size();
  nb::dict arrays;
  each_array(state, [&]<class T>(const char* name, const std::vector<T>& values) {
    const auto* first = reinterpret_cast<const Crossing<T>*>(values.data());
    const std::size_t size = values.size() * sizeof(T) / sizeof(Crossing<T>);
    const void* array = &values;
    const bool plane = array == &state.people || array == &state.fire || array == &state.smoke;
    std::vector<std::size_t> shape{rooms};
    if (plane || size != rooms) shape.push_back(size / rooms);
    arrays[name] = to_numpy(std::vector(first, first + size), shape);
  });
  return arrays;
}

void set_state(Batch& batch, const nb::dict& given) {
  const nb::dict arrays = with_emptied(given);
  State state;
  each_array(state, [&]<class T>(const char* name, std::vector<T>& values) {
    nb::ndarray<const Crossing<T>, nb::c_contig, nb::device::cpu> array;
    if (!nb::try_cast(arrays.get(name, nb::none()), array) || !array.is_valid() ||
        array.nbytes() % sizeof(T) != 0) {
      throw InputError(std::format("the state lacks the array '{}': take it from state()", name));
    }
    values.resize(array.nbytes() / sizeof(T));
    if (!values.empty())
      std::memcpy(static_cast<void*>(values.data()), array.data(), array.nbytes());
  });
  Batch::Turn(batch).run(false,
                         [&](Rooms& rooms, Stream stream) { rooms.set_state(state, stream); });
}

nb::object bounds_of(Batch& batch, const std::string& method) {
  std::vector<std::int64_t> steps;
  Batch::Turn(batch).run(false, [&](Rooms& rooms, Stream stream) {
    steps = lower_bounds(rooms, method, stream, check_signals);
  });
  const std::size_t count = steps.size();
  return to_numpy(std::move(steps), {count});
}

}  // namespace vacate::python
