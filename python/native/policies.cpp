#include "policies.hpp"

#include <filesystem>
#include <format>

#include "crowds.hpp"
#include "vacate/error.hpp"

namespace vacate::python {
namespace {

/// An action's bytes, and the form and type of the array that holds them.
struct ActionBytes {
  std::span<const std::byte> bytes;
  std::string_view form;
  std::string_view dtype;
};

struct BytesOf {
  ActionBytes operator()(const Scores& a) const {
    return {as_bytes(a.values), "scores", "float32"};
  }
  ActionBytes operator()(const Mask& a) const { return {as_bytes(a.selected), "mask", "bool"}; }
  ActionBytes operator()(const PackedMask& a) const {
    return {as_bytes(a.selected), "mask", "bool"};
  }
  ActionBytes operator()(const OneCell& a) const { return {as_bytes(a.index), "cell", "int64"}; }
  ActionBytes operator()(const Directions& a) const {
    return {as_bytes(a.wishes), "directions", "uint8"};
  }
};

std::vector<std::uint8_t> unpacked(const Rooms& rooms, const PackedMask& mask) {
  std::vector<std::uint64_t> words(mask.selected.size());
  copy_bytes(rooms.device(), words.data(), mask.selected.data(), mask.selected.size_bytes(),
             nullptr);
  const std::int64_t cells = rooms.cells();
  std::vector<std::uint8_t> flags(rooms.size() * cells);
  for (std::int64_t room = 0; room < rooms.size(); ++room) {
    const std::uint64_t* from = &words[room * rooms.words()];
    std::uint8_t* to = &flags[room * cells];
    for (std::int64_t i = 0; i < cells; ++i) to[i] = (from[i >> 6] >> (i & 63)) & 1U;
  }
  return flags;
}

const Bindings kPolicies([](nb::module_& module) {
  const nb::class_<PolicyMaker> policy(module, "Policy",
                                       "One of the library's policies, with its options.");
  bind_crowds(module);
  nb::class_<Actor>(module, "Actor", "A policy that `Rooms.policy` has bound to a batch.")
      .def("__call__", &Actor::operator(), nb::sig("def __call__(self) -> typing.Any"),
           "The policy's action for the rooms as they are now. On a GPU it waits.")
      .def("confidence", &Actor::confidence,
           nb::sig("def confidence(self) -> numpy.typing.NDArray[numpy.float32]"),
           "Of a BDI crowd at its last action: [rooms, most_people], in the order of the cells "
           "where "
           "they started. Those who have gone keep their last value; unfilled places are NaN.");
});

}  // namespace

PolicyMaker policy_maker(nb::handle policy) {
  if (nb::isinstance<PolicyMaker>(policy)) return nb::cast<PolicyMaker>(policy);
  return find_policy({.policy = nb::str(policy).c_str()}, [](const std::filesystem::path& folder) {
    // Importing torch loads the libraries that the second module links.
    nb::module_::import_("torch");
    return nb::cast<PolicyMaker>(
        nb::module_::import_("vacate._learn").attr("saved_policy")(folder.c_str()));
  });
}

Actor::Actor(Batch& batch, nb::handle policy)
    : owner_(nb::find(batch)),
      batch_(&batch),
      policy_(policy_maker(policy).make(RoomsConfig(batch.rooms().config()))) {}

nb::object Actor::operator()() {
  const Batch::Turn turn(*batch_);
  Arrays& arrays = batch_->arrays();
  Action action;
  arrays.move_to(nullptr);
  turn.run(false, [&](Rooms& rooms, Stream /*stream*/) { action = policy_(rooms); });
  ActionBytes made = std::visit(BytesOf{}, action);
  if (made.form != batch_->options().forms.action) {
    throw InputError(std::format("this policy needs rooms with action='{}'", made.form));
  }

  arrays.enter();
  const Rooms& sizes = batch_->rooms();
  const Shared out = arrays.share(
      arrays.maker(made.form == "cell" ? Shape{sizes.size()} : Shape{sizes.size(), sizes.cells()},
                   made.dtype)());
  turn.run(false, [&](Rooms& rooms, Stream stream) {
    std::vector<std::uint8_t> flags;
    if (const auto* packed = std::get_if<PackedMask>(&action)) {
      flags = unpacked(rooms, *packed);
      made.bytes = std::as_bytes(std::span(flags));
    }
    copy_bytes(rooms.device(), out.span<std::byte>().data(), made.bytes.data(), made.bytes.size(),
               stream);
  });
  return out.array;
}

nb::object Actor::confidence() {
  if (!policy_.bdi) throw InputError("only a BDI crowd has confidence");
  std::vector<float> values;
  Batch::Turn(*batch_).run(
      false, [&](Rooms& /*rooms*/, Stream stream) { values = policy_.bdi->confidence(stream); });
  const auto rooms = static_cast<std::size_t>(batch_->rooms().size());
  const std::size_t people = values.size() / rooms;
  return to_numpy(std::move(values), {rooms, people});
}

}  // namespace vacate::python
