#include "rooms/memory_layout.hpp"

#include "rooms/plan_planes.hpp"

namespace vacate {

MemoryLayout lay_out(rules::Batch& batch, const rules::Needs& needs, std::byte* memory) {
  MemoryLayout layout;
  Footprint& bytes = layout.footprint;
  const auto take = [&]<class T>(std::size_t& account, T*& array, std::size_t count) {
    array = memory == nullptr ? nullptr : reinterpret_cast<T*>(memory + bytes.total());
    // An odd number of 256-byte units, so that arrays walked together use other cache sets.
    constexpr std::size_t kUnit = 256;
    account += (rules::divide_up(count * sizeof(T), kUnit) | 1U) * kUnit;
  };
  const auto rooms = static_cast<std::size_t>(batch.rooms);
  const auto plane = static_cast<std::size_t>(batch.plane_size);
  const std::size_t state = (batch.fire ? 3 : 1) * plane;

  take(bytes.state, batch.state, state);
  for (rules::u32** counter : {&batch.plan, &batch.episode, &batch.step, &batch.inside,
                               &batch.started, &batch.casualties}) {
    take(bytes.state, *counter, rooms);
  }
  take(bytes.state, batch.person_steps, rooms);
  take(bytes.state, batch.reward, rooms);
  take(bytes.state, batch.finished, rooms);
  take(bytes.state, batch.bad_action, 1);

  if (needs.tiles) {
    take(bytes.scratch, batch.twin, state);
    take(bytes.scratch, batch.in_twin, rooms);
  }
  if (needs.tile_sums) take(bytes.scratch, batch.tile_sums, rooms);
  take(bytes.scratch, batch.chosen, rules::kCodePlanes * plane);
  take(bytes.scratch, batch.trace, (batch.fire ? rules::kTracePlanes : rules::kDied) * plane);
  take(bytes.scratch, batch.moves, rules::kCodePlanes * plane);
  take(bytes.scratch, batch.restarting, rooms);
  take(bytes.scratch, layout.statistics, 1);
  take(bytes.scratch, layout.workspace, needs.workspace);

  take(bytes.plans, layout.plan_words, plan_words(batch.plans));
  take(bytes.plans, layout.plan_people, std::size_t{batch.plans.count} * batch.plans.groups);
  batch.plans.words = layout.plan_words;
  batch.plans.people = layout.plan_people;
  return layout;
}

}  // namespace vacate
