#include "batch.hpp"

#include <nanobind/stl/vector.h>

#include <format>

#include "keywords.hpp"
#include "policies.hpp"
#include "vacate/error.hpp"

namespace vacate::python {

Batch::Batch(std::int64_t size, const nb::dict& keywords) {
  nb::dict rest;
  rest.update(keywords);
  const nb::object crowd = rest.attr("pop")("crowd", nb::none());
  if (!crowd.is_none()) options_.forms.action = "directions";
  RoomsConfig config = read_config(rest, options_of(options_),
                                   crowd.is_none() ? PolicyMaker{} : policy_maker(crowd));
  config.rooms = size;
  config.first_room = options_.first_room;
  config.autoreset = options_.autoreset == "same_step"   ? Autoreset::same_step
                     : options_.autoreset == "next_step" ? Autoreset::next_step
                                                         : Autoreset::off;
  forms_.emplace(options_.forms);
  arrays_.emplace(options_.forms.arrays, config.device);
  if (options_.reuse && arrays_->library() == "jax") {
    throw InputError("JAX's arrays never change: leave out reuse, or choose other arrays");
  }
  {
    const Unlocked unlocked;
    rooms_.emplace(std::move(config));
    if (forms_->distances) rooms_->keep_distances();
  }

  const Shape per_cell{size, rooms_->cells()};
  const Shape packed{size, rooms_->words()};
  add_maker(kObservation, forms_->observation_shape(*rooms_), forms_->dtype);
  makers_[kFinalObservation] = makers_[kObservation];
  add_maker(kPeople, packed, "int64");
  add_maker(kReward, {size}, "float32");
  add_maker(kTerminated, {size}, "bool");
  makers_[kTruncated] = makers_[kTerminated];
  add_maker(kCellRewards, per_cell, "float32");
  add_maker(kSelected, per_cell, "bool");
  add_maker(kMoves, per_cell, "uint8");
  makers_[kPolicyMask] = makers_[kPeople];
  for (std::size_t output = 0; output < kOutputNames.size(); ++output) {
    if (std::ranges::count(options_.outputs, kOutputNames.begin()[output]) > 0) {
      asked_.push_back(static_cast<Output>(output));
    }
  }

  if (!options_.reuse) return;
  // Made now, so that the first step can be captured in a CUDA graph as well as any other.
  arrays_->enter();
  Shared unused;
  for (const Output output : asked_) take(output, unused);
  kept_outputs_ = outputs_in(kept_);
  kept_step_ = step_of(kept_);
}

void Batch::add_maker(Output output, const Shape& shape, std::string_view dtype) {
  makers_[output] = arrays_->maker(shape, dtype);
}

const Shared& Batch::take(Output output, Shared& fresh) {
  Shared& shared = options_.reuse ? kept_[output] : fresh;
  if (!shared.array.is_valid()) {
    shared = arrays_->share(makers_[output]());
    kept_bytes_[output] = shared.span<std::byte>().size();
  } else if (arrays_->can_move()) {
    arrays_->renew(shared, kept_bytes_[output]);
  }
  return shared;
}

StepOutputs Batch::outputs_in(const Written& written) const {
  return {.observation = forms_->observation(written[kObservation]),
          .final_observation = forms_->observation(written[kFinalObservation]),
          .people = written[kPeople].span<std::uint64_t>(),
          .reward = written[kReward].span<float>(),
          .terminated = written[kTerminated].span<std::uint8_t>(),
          .truncated = written[kTruncated].span<std::uint8_t>(),
          .cell_rewards = written[kCellRewards].span<float>(),
          .selected = written[kSelected].span<std::uint8_t>(),
          .moves = written[kMoves].span<std::uint8_t>()};
}

nb::object Batch::step_of(const Written& written) const {
  StepArrays step;
  for (const Output output : asked_) step.arrays[output] = written[output].array;
  return nb::cast(std::move(step));
}

nb::object Batch::step(nb::handle action, double epsilon, double cell_epsilon) {
  const Turn turn(*this);
  SharedAction read = forms_->read(*arrays_, *rooms_, action);
  if (auto* scores = std::get_if<Scores>(&read.action)) {
    scores->epsilon = epsilon;
    scores->cell_epsilon = cell_epsilon;
  } else if (epsilon != 0 || cell_epsilon != 0) {
    throw InputError("only scores explore: leave out epsilon, or use action='scores'");
  }
  const auto run = [&](const StepOutputs& outputs, bool waits) {
    turn.run(waits, [&](Rooms& rooms, Stream stream) { rooms.step(read.action, outputs, stream); });
  };
  if (options_.reuse) {
    if (arrays_->can_move()) {
      for (const Output output : asked_) take(output, kept_[output]);
      kept_outputs_ = outputs_in(kept_);
    }
    run(kept_outputs_, read.shared.waits);
    return kept_step_;
  }
  Written fresh;
  bool waits = read.shared.waits;
  for (const Output output : asked_) waits |= take(output, fresh[output]).waits;
  nb::object step = step_of(fresh);
  run(outputs_in(fresh), waits);
  return step;
}

nb::object Batch::reset(nb::handle which) {
  {
    const Turn turn(*this);
    Shared flags;
    if (!which.is_none()) {
      constexpr const char* kName = "the choice of rooms to reset";
      flags = arrays_->share(which, kName);
      if (!flags.has_shape({rooms_->size()})) {
        refuse_shape(flags, kName, std::format("a flag for each room, ({},)", rooms_->size()));
      }
      // Integers could as well be the rooms' indices.
      if (flags.tensor.dtype != nb::dtype<bool>()) {
        throw nb::type_error("the choice of rooms to reset must hold booleans");
      }
      flags = arrays_->conform(std::move(flags), Element::flag, kName);
    }
    turn.run(flags.waits, [&](Rooms& rooms, Stream stream) {
      rooms.reset(flags.span<const std::uint8_t>(), stream);
    });
  }
  return observe();
}

nb::object Batch::observe() {
  const Turn turn(*this);
  Shared fresh;
  const Shared& out = take(kObservation, fresh);
  turn.run(out.waits,
           [&](Rooms& rooms, Stream stream) { rooms.observe(forms_->observation(out), stream); });
  return out.array;
}

nb::object Batch::select(void (Rooms::*policy)(std::span<std::uint64_t>, Stream)) {
  const Turn turn(*this);
  Shared fresh;
  const Shared& out = take(kPolicyMask, fresh);
  turn.run(out.waits, [&](Rooms& rooms, Stream stream) {
    (rooms.*policy)(out.span<std::uint64_t>(), stream);
  });
  return out.array;
}

void Batch::reseed(std::uint64_t seed, std::uint32_t first_room) {
  const Turn turn(*this);
  RoomsConfig config = rooms_->config();
  config.seed = seed;
  config.first_room = first_room;
  std::optional<Rooms> seeded;
  turn.run(false, [&](Rooms& /*old*/, Stream /*stream*/) {
    seeded.emplace(std::move(config));
    if (forms_->distances) seeded->keep_distances();
  });
  // With the GIL, since other threads may be reading the old one's sizes.
  rooms_ = std::move(seeded);
}

nb::dict Batch::keywords() const {
  const RoomsConfig& config = rooms().config();
  nb::dict all;
  for (const Record& settings : {settings_of(options_), settings_of(room_options_of(config))}) {
    for (const auto& [name, value] : settings.entries()) {
      all[nb::str(name.c_str()).attr("replace")("-", "_")] = to_python(value);
    }
  }
  all["room"] = config.plans;
  return all;
}

State Batch::state() {
  State state;
  Turn(*this).run(false, [&](Rooms& rooms, Stream stream) { state = rooms.state(stream); });
  return state;
}

void Batch::close() {
  if (!rooms_) return;
  const Turn turn(*this);
  rooms_.reset();
  kept_ = {};
  sketchers_.clear();
  kept_step_.reset();
}

const Rooms& Batch::rooms() const {
  if (!rooms_) throw InputError("these rooms are closed: make new ones");
  return *rooms_;
}

Batch::Turn::Turn(Batch& batch) : batch_(batch) {
  static_cast<void>(batch.rooms());
  if (batch.busy_) throw InputError("another thread is using these rooms: give each its own");
  batch.busy_ = true;
  try {
    stream_ = batch.arrays_->enter();
  } catch (...) {
    batch.busy_ = false;
    throw;
  }
}

}  // namespace vacate::python
