#include "vacate/floor_field.hpp"

#include <cmath>

#include "base/check_range.hpp"
#include "crowd/ground.hpp"
#include "crowd/rules/floor_field.hpp"
#include "vacate/plan.hpp"

namespace vacate {
namespace {

using namespace crowd;

void check(const FloorFieldOptions& options) {
  constexpr double kDay = 86400;
  check_range("--k-s", options.k_s, 0, 100);
  check_range("--k-d", options.k_d, -100, 100);
  check_range("--diffusion", options.diffusion, 0, 1);
  check_range("--decay", options.decay, 0, 1);
  check_range("--friction", options.friction, 0, 1);
  check_range("--delay", options.delay, 0, kDay);
  check_range("--delay-spread", options.delay_spread, 0, kDay);
}

u32 to_steps(double seconds) { return static_cast<u32>(std::lround(seconds / kStepSeconds)); }

/// A plan's part of the arrays of the same names in `FloorFieldView`.
struct StaticField {
  std::vector<u8> passage;
  std::vector<u32> pull;
  std::vector<u8> leaps;

  StaticField(const Plan& plan, const Batch& batch, double k_s)
      : passage(passage_of(plan)), pull(batch.cells), leaps(batch.cells) {
    std::vector<u32> exits;
    for (u32 cell = 0; cell < batch.cells; ++cell) {
      if (plan.cells()[cell] == Cell::exit) exits.push_back(cell);
    }
    const std::vector<u32> distance = walking_distances(plan, passage, 8, exits);
    const double per_unit = -k_s * kExponentOfE / kStraight;
    for (u32 cell = 0; cell < batch.cells; ++cell) {
      if (distance[cell] == kNoWay) continue;
      pull[cell] = static_cast<u32>(static_cast<i64>(per_unit * distance[cell]));
      for (u32 d = 4; d < 8; ++d) {
        if ((passage[cell] >> d & 1U) == 0) continue;
        const u32 beyond = distance[cell + batch.offsets[d]];
        leaps[cell] |= u32{beyond / kStraight + 1 < distance[cell] / kStraight} << d;
      }
    }
  }
};

}  // namespace

RoomsConfig floor_field_config(RoomsConfig config, const FloorFieldOptions& options) {
  check(options);
  if (!config.max_steps) {
    config.max_steps = patient_step_limit(config, options.friction, 1,
                                          to_steps(options.delay + options.delay_spread));
  }
  return config;
}

struct FloorField::Parts {
  double k_s = 0;
  FloorFieldView view;
  Lodging lodging;

  void make_tables(const Rooms& rooms, Arrays& arrays) {
    const std::vector<Plan>& plans = rooms.config().plans;
    const auto stride = static_cast<double>(view.stride);
    require_memory(rooms.device(), 6 * stride * static_cast<double>(plans.size()));
    require_memory({}, 10 * stride);
    u8* passage = arrays.padded<u8>(std::ssize(plans));
    u32* pull = arrays.padded<u32>(std::ssize(plans));
    u8* leaps = arrays.padded<u8>(std::ssize(plans));
    for (i64 plan = 0; plan < std::ssize(plans); ++plan) {
      const StaticField field(plans[plan], view.batch, k_s);
      arrays.put(passage + plan * view.stride, field.passage);
      arrays.put(pull + plan * view.stride, field.pull);
      arrays.put(leaps + plan * view.stride, field.leaps);
    }
    view.passage = passage;
    view.pull = pull;
    view.leaps = leaps;
  }

  void make_memory(const Rooms& rooms, Arrays& arrays) {
    require_memory(rooms.device(), 15 * static_cast<double>(rooms.size() * view.stride));
    view.traces = arrays.padded<float>(2 * rooms.size());
    view.appeal = arrays.padded<u32>(rooms.size());
    view.presence = arrays.padded<u8>(rooms.size());
  }
};

FloorField::FloorField(const FloorFieldOptions& options) : parts_(std::make_unique<Parts>()) {
  check(options);
  parts_->k_s = options.k_s;
  FloorFieldView& view = parts_->view;
  view.friction = rules::threshold(options.friction);
  view.trace_exponent = static_cast<float>(options.k_d * kExponentOfE);
  view.spread_per_side = static_cast<float>(options.diffusion / 4);
  view.survival = static_cast<float>(1 - options.decay);
  view.first_start = to_steps(options.delay);
  view.last_start = to_steps(options.delay + options.delay_spread);
}

FloorField::FloorField(FloorField&& other) noexcept = default;
FloorField& FloorField::operator=(FloorField&& other) noexcept = default;
FloorField::~FloorField() = default;

Directions FloorField::decide(const Rooms& rooms, Stream stream) {
  return parts_->lodging.decide(rooms, *parts_, stream);
}

std::vector<std::uint64_t> FloorField::not_started(std::int64_t room, Stream stream) const {
  const FloorFieldView& view = parts_->view;
  const Arrays& memory = parts_->lodging.memory();
  check_range("the room", room, 0, view.batch.rooms - 1);
  const std::vector<u8> presence =
      memory.get(view.presence + room * view.stride, view.batch.cells, stream);
  std::vector<std::uint64_t> plane(view.batch.words);
  for (std::size_t cell = 0; cell < presence.size(); ++cell) {
    plane[cell / 64] |= std::uint64_t{presence[cell] == kNotStarted} << cell % 64;
  }
  return plane;
}

Policy floor_field_policy(const FloorFieldOptions& options) {
  const auto crowd = std::make_shared<FloorField>(options);
  Policy policy = [crowd](Rooms& rooms) { return Action{crowd->decide(rooms)}; };
  policy.name = "floor-field";
  policy.crowd = true;
  if (options.delay + options.delay_spread > 0) {
    policy.not_started = [crowd] { return crowd->not_started(0); };
  }
  return policy;
}

}  // namespace vacate
