// The calls that bring a batch's state and results to the host, or set them from it.

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>

#include "gpu.hpp"
#include "rooms/parts.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

using rules::i64;
using rules::u32;
using rules::u64;

void check_sizes(const State& state, const rules::Batch& batch) {
  const auto check = [](const char* name, const auto& array, i64 size) {
    if (std::ssize(array) == size) return;
    throw InputError(
        std::format("the state's {} has {} elements and this batch needs {}: take it "
                    "from a batch with the same config",
                    name, array.size(), size));
  };
  check("people", state.people, batch.plane_size);
  check("fire", state.fire, batch.fire ? batch.plane_size : 0);
  check("smoke", state.smoke, batch.fire ? batch.plane_size : 0);
  check("plan", state.plan, batch.rooms);
  check("episode", state.episode, batch.rooms);
  check("step", state.step, batch.rooms);
  check("evacuated", state.evacuated, batch.rooms);
  check("casualties", state.casualties, batch.rooms);
  check("person_steps", state.person_steps, batch.rooms);
  check("reward", state.reward, batch.rooms);
  check("finished", state.finished, batch.rooms);
}

/// Checks one room's planes against its plan, and counts its people.
u32 checked_people(const State& state, const RoomsConfig& config, const rules::Batch& batch,
                   i64 room) {
  if (state.plan[room] >= config.plans.size()) {
    throw InputError(std::format("room {} of the state has plan {}: use 0 to {}", room,
                                 state.plan[room], config.plans.size() - 1));
  }
  const Plan& plan = config.plans[state.plan[room]];
  const auto cells = plan.cells();
  const auto distances = plan.distances(config.neighbours);
  u32 people = 0;
  for (i64 word = 0; word < batch.words; ++word) {
    const auto check = [&](u64 bits, const char* fault, auto allowed) {
      for (; bits != 0; bits &= bits - 1) {
        const i64 cell = word * 64 + std::countr_zero(bits);
        if (cell < batch.cells && allowed(cell)) continue;
        throw InputError(std::format("at {},{} in room {}, the state has {}", cell / batch.cols,
                                     cell % batch.cols, room, fault));
      }
    };
    const i64 at = room * batch.words + word;
    check(state.people[at], "a person with no way out: put people on floor that reaches an exit",
          [&](i64 cell) { return distances[cell] > 0; });
    people += std::popcount(state.people[at]);
    if (!batch.fire) continue;
    check(state.fire[at] | state.smoke[at], "fire or smoke off the floor: clear it",
          [&](i64 cell) { return cells[cell] != Cell::wall && cells[cell] != Cell::exit; });
    const auto never = [](i64 /*cell*/) { return false; };
    check(state.fire[at] & state.people[at], "a person on a burning cell: remove one", never);
    check(state.fire[at] & ~state.smoke[at], "fire without smoke: cover it", never);
  }
  return people;
}

}  // namespace

void Rooms::check(Stream stream) {
  const rules::Batch& batch = parts_->batch;
  const u32 culprit = download(device(), batch.bad_action, 1, stream).front();
  if (culprit == 0) return;
  upload(device(), batch.bad_action, {0}, stream);
  throw InputError(std::format(
      "room {} was given an action out of range, which selected nothing: use a cell index from 0 "
      "to {}, or a direction from 0 to {}",
      culprit - 1, batch.cells - 1, batch.neighbours));
}

Statistics Rooms::statistics(Stream stream) {
  check(stream);
  Statistics* sum = parts_->layout.statistics;
  parts_->backend->add_up(parts_->batch, parts_->layout.workspace, sum, stream);
  return download(device(), sum, 1, stream).front();
}

void Rooms::take_statistics(Statistics* sum, Stream stream) {
  parts_->backend->add_up(parts_->batch, parts_->layout.workspace, sum, stream);
  parts_->forget_episodes(stream);
}

void Rooms::clear_statistics(Stream stream) {
  parts_->forget_episodes(stream);
  device().synchronize(stream);
}

void Rooms::Parts::forget_episodes(Stream stream) const {
  if (config.device.is_cuda()) {
    gpu::zero_bytes(config.device.index, batch.finished, batch.rooms * sizeof(Statistics), stream);
  } else {
    std::fill_n(batch.finished, batch.rooms, Statistics{});
  }
}

State Rooms::state(Stream stream) {
  check(stream);
  const rules::Batch& batch = parts_->batch;
  const auto per_room = [&](const auto* array) {
    return download(device(), array, size(), stream);
  };
  // Rooms step together, so all are where the first is.
  const bool in_twin =
      batch.twin != nullptr && download(device(), batch.in_twin, 1, stream)[0] != 0;
  const auto plane = [&](i64 index) {
    if (index > 0 && !batch.fire) return std::vector<u64>{};
    const u64* planes = in_twin ? batch.twin : batch.state;
    return download(device(), planes + index * batch.plane_size, batch.plane_size, stream);
  };
  State state{.people = plane(0),
              .fire = plane(1),
              .smoke = plane(2),
              .plan = per_room(batch.plan),
              .episode = per_room(batch.episode),
              .step = per_room(batch.step),
              .evacuated = per_room(batch.started),
              .casualties = per_room(batch.casualties),
              .person_steps = per_room(batch.person_steps),
              .reward = per_room(batch.reward),
              .finished = per_room(batch.finished)};
  const std::vector<u32> inside = per_room(batch.inside);
  for (i64 room = 0; room < size(); ++room) {
    state.evacuated[room] -= inside[room] + state.casualties[room];
  }
  return state;
}

void Rooms::set_state(const State& state, Stream stream) {
  const rules::Batch& batch = parts_->batch;
  check_sizes(state, batch);
  std::vector<u32> inside(size());
  std::vector<u32> started(size());
  for (i64 room = 0; room < size(); ++room) {
    if (!batch.fire && state.casualties[room] != 0) {
      throw InputError(
          std::format("room {} of the state has casualties, but fire is off: take the "
                      "state from a batch with the same config",
                      room));
    }
    inside[room] = checked_people(state, config(), batch, room);
    started[room] = inside[room] + state.evacuated[room] + state.casualties[room];
  }
  if (batch.twin != nullptr)
    upload(device(), batch.in_twin, std::vector<rules::u8>(size()), stream);
  upload(device(), batch.state, state.people, stream);
  if (batch.fire) {
    upload(device(), batch.state + batch.plane_size, state.fire, stream);
    upload(device(), batch.state + 2 * batch.plane_size, state.smoke, stream);
  }
  upload(device(), batch.plan, state.plan, stream);
  upload(device(), batch.episode, state.episode, stream);
  upload(device(), batch.step, state.step, stream);
  upload(device(), batch.inside, inside, stream);
  upload(device(), batch.started, started, stream);
  upload(device(), batch.casualties, state.casualties, stream);
  upload(device(), batch.person_steps, state.person_steps, stream);
  upload(device(), batch.reward, state.reward, stream);
  upload(device(), batch.finished, state.finished, stream);
}

}  // namespace vacate
