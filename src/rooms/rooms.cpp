// Making a batch, and the calls that run stages on it.

#include <algorithm>
#include <atomic>
#include <bit>
#include <format>
#include <limits>
#include <utility>

#include "base/check_range.hpp"
#include "cpu/backend.hpp"
#include "gpu.hpp"
#include "rooms/dispatch.hpp"
#include "rooms/distance_planes.hpp"
#include "rooms/limits.hpp"
#include "rooms/parts.hpp"
#include "rooms/plan_planes.hpp"
#include "rules/random.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

using rules::Expansion;
using rules::i64;
using rules::Selection;
using rules::u32;
using rules::u64;

using rules::threshold;

/// A batch's sizes and settings, without its memory.
rules::Batch describe(const RoomsConfig& config) {
  rules::Batch batch;
  const Plan& plan = config.plans.front();
  batch.rooms = config.rooms;
  batch.cols = plan.cols();
  batch.cells = plan.rows() * plan.cols();
  batch.words = rules::divide_up(batch.cells, 64U);
  batch.neighbours = config.neighbours;
  batch.index_bits = std::bit_width(batch.cells - 1);
  batch.last_word = ~u64{0} >> (batch.words * 64 - batch.cells);
  batch.plane_size = batch.rooms * batch.words;
  for (std::size_t d = 0; d < kDirections.size(); ++d) {
    const int offset = index_change(static_cast<int>(d) + 1, plan.cols());
    batch.offsets[d] = offset;
    batch.short_offsets |= static_cast<u64>(offset & 255) << 8 * d;
  }
  batch.keys = rules::round_keys(config.seed);
  batch.first_room = config.first_room;
  batch.autoreset = config.autoreset;
  batch.ignitions = config.fire.ignitions;
  batch.fire = batch.ignitions > 0 || std::ranges::any_of(config.plans, [](const Plan& each) {
                 return std::ranges::contains(each.cells(), Cell::fire);
               });
  batch.fire_threshold = threshold(config.fire.spread);
  batch.smoke_threshold = threshold(config.fire.smoke_spread);
  return batch;
}

/// The array's memory, once it is known to hold `per_room` elements for each room.
template <class T>
T* sized(const Rooms& rooms, const char* name, std::span<T> array, i64 per_room) {
  if (std::ssize(array) == rooms.size() * per_room) return array.data();
  throw InputError(std::format("{} has {} elements: {} rooms need {} each, {} in all", name,
                               array.size(), rooms.size(), per_room, rooms.size() * per_room));
}

template <class T>
T* sized_or_null(const Rooms& rooms, const char* name, std::span<T> array, i64 per_room) {
  return array.empty() ? nullptr : sized(rooms, name, array, per_room);
}

std::size_t element_bytes(Format format) {
  if (format == Format::packed) return sizeof(u64);
  if (format == Format::float32) return sizeof(float);
  return format == Format::bfloat16 ? 2 : 1;
}

Expansion expansion_of(const Rooms& rooms, const char* name, const Observation& observation) {
  if (observation.distances && observation.format != Format::float32 &&
      observation.format != Format::bfloat16) {
    throw InputError("distances are fractions: observe them in float32 or bfloat16");
  }
  const std::size_t bytes = rooms.observation_bytes(observation.format, observation.distances);
  void* out = observation.bytes.data();
  if (observation.bytes.size() != bytes) {
    throw InputError(std::format("{} has {} bytes: in that format {} rooms need {}", name,
                                 observation.bytes.size(), rooms.size(), bytes));
  }
  if (reinterpret_cast<std::uintptr_t>(out) % element_bytes(observation.format) != 0) {
    throw InputError(std::format("{} is not aligned: start it at a multiple of {} bytes", name,
                                 element_bytes(observation.format)));
  }
  return {Expansion::Of::observation, out, observation.format, observation.layout,
          static_cast<u32>(rooms.planes())};
}

/// Checks an action. On a GPU its values are checked by the kernel that reads them.
struct ActionReader {
  const Rooms* rooms;

  Selection operator()(const Scores& action) const {
    check_range("epsilon", action.epsilon, 0, 1);
    check_range("cell_epsilon", action.cell_epsilon, 0, 1);
    return {Selection::From::scores, sized(*rooms, "scores", action.values, rooms->cells()),
            threshold(action.epsilon), threshold(action.cell_epsilon), action.live_cell_epsilon};
  }
  Selection operator()(const Mask& action) const {
    return {Selection::From::mask, sized(*rooms, "the mask", action.selected, rooms->cells())};
  }
  Selection operator()(const PackedMask& action) const {
    return {.action = sized(*rooms, "the packed mask", action.selected, rooms->words())};
  }
  Selection operator()(const OneCell& action) const {
    const i64* index = sized(*rooms, "the array of cells", action.index, 1);
    check_values(action.index, rooms->cells() - 1, 1, "cell index");
    return {Selection::From::cell, index};
  }
  Selection operator()(const Directions& action) const {
    const auto* wishes = sized(*rooms, "the array of directions", action.wishes, rooms->cells());
    check_values(action.wishes, rooms->config().neighbours, rooms->cells(), "direction");
    return {Selection::From::directions, wishes};
  }

  template <class T>
  void check_values(std::span<const T> values, i64 most, i64 per_room, const char* what) const {
    if (rooms->device().is_cuda()) return;
    using Unsigned = std::make_unsigned_t<T>;
    const auto too_large = [&](T value) {
      return static_cast<Unsigned>(value) > static_cast<Unsigned>(most);
    };
    Unsigned largest = 0;  // a pass without an early exit vectorises
    for (const T value : values) largest = std::max(largest, static_cast<Unsigned>(value));
    if (!too_large(static_cast<T>(largest))) return;
    const auto bad = std::ranges::find_if(values, too_large);
    throw InputError(std::format("room {} was given the {} {}, which is out of range: use 0 to {}",
                                 (bad - values.begin()) / per_room, what, i64{*bad}, most));
  }
};

}  // namespace

Rooms::Rooms(RoomsConfig config) : parts_(std::make_unique<Parts>()) {
  Parts& parts = *parts_;
  parts.config = resolve(std::move(config));
  rules::Batch& batch = parts.batch;
  batch = describe(parts.config);
  parts.backend = device().is_cuda()
                      ? gpu::make_backend(batch, device().index)
                      : cpu::make_backend(batch, parts.config.threads, parts.config.simd);
  const rules::Needs needs = parts.backend->needs();
  batch.plans = lay_out_plans(parts.config, batch, needs);
  parts.memory = allocate(device(), lay_out(batch, needs, nullptr).footprint.total());
  parts.layout = lay_out(batch, needs, static_cast<std::byte*>(parts.memory.get()));

  const PlanPlanes planes = make_plan_planes(parts.config, batch);
  parts.most_people = planes.most_people;
  parts.farthest = planes.farthest;
  upload(device(), parts.layout.plan_words, planes.words);
  upload(device(), parts.layout.plan_people, planes.people);
  renumber(parts.config.first_room);
}

void Rooms::renumber(std::uint32_t first_room) {
  static std::atomic<u64> made;
  check_range("the last room's number", first_room + size() - 1, 0,
              std::numeric_limits<u32>::max());
  rules::Batch& batch = parts_->batch;
  if (parts_->identity != 0) clear_statistics();
  parts_->identity = ++made;
  batch.first_room = parts_->config.first_room = first_room;
  // The first restart wraps these round to episode 0.
  upload(device(), batch.episode, std::vector<u32>(batch.rooms, ~u32{0}));
  reset();
  device().synchronize();
}

Rooms::Rooms(Rooms&& other) noexcept = default;
Rooms& Rooms::operator=(Rooms&& other) noexcept = default;
Rooms::~Rooms() = default;

void Rooms::step(const Action& action, const StepOutputs& outputs, Stream stream) {
  const rules::Batch& batch = parts_->batch;
  rules::Work work;
  auto& whole = std::get<rules::WholeStep>(work);
  whole.selects = !std::holds_alternative<PackedMask>(action);
  whole.selection = std::visit(ActionReader{this}, action);
  whole.selection.out = batch.chosen;
  const bool one_cell = std::holds_alternative<OneCell>(action);

  const Rewards& set = config().rewards;
  const rules::RewardValues<float> rewards{set.exit, set.move, set.nobody, set.blocked,
                                           casualty_reward(one_cell)};
  const auto per_cell = [&](Expansion::Of of, const char* name, auto array) {
    return Expansion{
        .of = of, .out = sized_or_null(*this, name, array, cells()), .rewards = rewards};
  };
  const auto observed = [&](const char* name, const Observation& observation) {
    return observation.bytes.empty() ? Expansion{} : expansion_of(*this, name, observation);
  };
  whole.outputs = {observed("final_observation", outputs.final_observation),
                   per_cell(Expansion::Of::cell_rewards, "cell_rewards", outputs.cell_rewards),
                   per_cell(Expansion::Of::selected, "selected", outputs.selected),
                   per_cell(Expansion::Of::moves, "moves", outputs.moves),
                   observed("the observation", outputs.observation)};
  using enum rules::WholeStep::Output;
  const auto wants = [&](int output) { return whole.outputs[output].out != nullptr; };

  rules::StepCall& call = whole.call;
  call.selected = whole.selects ? batch.chosen : static_cast<const u64*>(whole.selection.action);
  call.directions = std::holds_alternative<Directions>(action);
  call.charges_unused = !one_cell && !call.directions;
  call.traces = wants(kCellRewards) || wants(kSelected);
  call.traces_moves = wants(kMoves);
  call.restarts = batch.autoreset != Autoreset::off && !wants(kBeforeRestart);
  whole.restarts_later = batch.autoreset != Autoreset::off && wants(kBeforeRestart);
  call.plain = batch.neighbours == 4 && !batch.fire && !call.directions && !call.traces_moves;
  call.limit = static_cast<u32>(max_steps(one_cell));
  call.rewards = {rewards.exit, rewards.move, rewards.nobody, rewards.blocked, rewards.casualty};
  call.people = sized_or_null(*this, "people", outputs.people, words());
  call.reward = sized_or_null(*this, "reward", outputs.reward, 1);
  call.terminated = sized_or_null(*this, "terminated", outputs.terminated, 1);
  call.truncated = sized_or_null(*this, "truncated", outputs.truncated, 1);
  if (call.people != nullptr && call.people == call.selected) {
    throw InputError("people and the packed mask are the same array: give each its own");
  }

  // The back ends know nothing of distances, so the step makes way for those observations.
  const auto taken_out = [&](int output, const Observation& observation) {
    const bool apart = wants(output) && observation.distances;
    if (apart) whole.outputs[output] = {};
    return apart;
  };
  if (taken_out(kBeforeRestart, outputs.final_observation)) {
    whole.outputs[kAfterRestart] = {};
    const bool restarts = std::exchange(whole.restarts_later, false);
    parts_->run(work, stream);
    observe(outputs.final_observation, stream);
    if (restarts) parts_->run(rules::Restart{batch.restarting, call.people}, stream);
    if (!outputs.observation.bytes.empty()) observe(outputs.observation, stream);
    return;
  }
  const bool observes = taken_out(kAfterRestart, outputs.observation);
  parts_->run(work, stream);
  if (observes) observe(outputs.observation, stream);
}

void Rooms::reset(std::span<const std::uint8_t> which, Stream stream) {
  parts_->run(rules::Restart{sized_or_null(*this, "the array of rooms to reset", which, 1)},
              stream);
}

void Rooms::observe(const Observation& observation, Stream stream) {
  const Expansion expansion = expansion_of(*this, "the observation", observation);
  if (!observation.distances) return parts_->run(expansion, stream);
  keep_distances();
  run_stages(rules::DistancePlanes{parts_->batch, parts_->distances.data(), expansion.out,
                                   expansion.format, expansion.layout},
             size(), config(), stream);
}

void Rooms::keep_distances() {
  if (parts_->distances.size() > 0) return;
  std::vector<std::uint16_t> kept;
  kept.reserve(config().plans.size() * cells());
  for (const Plan& plan : config().plans) {
    for (const std::int32_t distance : plan.distances(config().neighbours)) {
      kept.push_back(distance == kUnreachable ? rules::kNoWayOut
                                              : std::min<int>(distance, rules::kFarthestKept));
    }
  }
  parts_->distances = Buffer(device(), kept);
  parts_->layout.footprint.plans += kept.size() * sizeof(kept.front());
}

void Rooms::nearest(std::span<std::uint64_t> selected, Stream stream) {
  parts_->run(rules::Nearest{sized(*this, "the packed mask", selected, words())}, stream);
}

void Rooms::random(std::span<std::uint64_t> selected, Stream stream) {
  u64* out = sized(*this, "the packed mask", selected, words());
  parts_->run(Selection{.room_threshold = threshold(1), .out = out}, stream);
}

const RoomsConfig& Rooms::config() const { return parts_->config; }
Device Rooms::device() const { return config().device; }
std::int64_t Rooms::size() const { return parts_->batch.rooms; }
int Rooms::rows() const { return config().plans.front().rows(); }
int Rooms::cols() const { return static_cast<int>(parts_->batch.cols); }
std::int64_t Rooms::cells() const { return parts_->batch.cells; }
std::int64_t Rooms::words() const { return parts_->batch.words; }
int Rooms::planes(bool distances) const {
  if (distances) return distance_plane::downhill + config().neighbours;
  return parts_->batch.fire ? 5 : 3;
}
std::int64_t Rooms::most_people() const { return parts_->most_people; }
Footprint Rooms::footprint() const { return parts_->layout.footprint; }
std::uint64_t Rooms::identity() const { return parts_->identity; }
const rules::Batch& Rooms::view() const { return parts_->batch; }

std::size_t Rooms::observation_bytes(Format format, bool distances) const {
  const i64 per_plane = format == Format::packed ? words() : cells();
  return static_cast<std::size_t>(size() * planes(distances) * per_plane) * element_bytes(format);
}

std::int64_t Rooms::max_steps(bool one_cell) const {
  i64 steps = 8 * most_people() + 4 * parts_->farthest + 32;
  if (one_cell) steps += 2 * most_people() * parts_->farthest;
  return config().max_steps.value_or(std::min<i64>(steps, std::numeric_limits<int>::max()));
}

float Rooms::casualty_reward(bool one_cell) const {
  return config().rewards.casualty.value_or(
      -static_cast<float>(std::max<i64>(100, 2 * max_steps(one_cell))));
}

}  // namespace vacate
