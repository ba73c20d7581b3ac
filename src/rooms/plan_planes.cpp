#include "rooms/plan_planes.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <format>
#include <numeric>

#include "vacate/error.hpp"

namespace vacate {
namespace {

using rules::i64;
using rules::u32;
using rules::u64;
using rules::u8;
using Bits = std::vector<u64>;

bool is_static(const RoomsConfig& config) {
  return !config.people && !config.density && config.zones.empty();
}

i64 count(const Bits& plane) {
  return std::transform_reduce(plane.begin(), plane.end(), i64{0}, std::plus{},
                               [](u64 word) { return std::popcount(word); });
}

/// The cells from `first` to `last` for which holds(cell). Both loops over a word vectorise.
template <class Holds>
Bits plane_where(const rules::Batch& sizes, int threads, i64 first, i64 last, Holds holds) {
  Bits plane(sizes.words);
#pragma omp parallel for num_threads(threads) if (sizes.words > 16384)
  for (i64 word = first / 64; word < (last + 63) / 64; ++word) {
    std::array<u8, 64> flags{};
    const i64 base = word * 64;
    const i64 end = std::min<i64>(last - base, 64);
    for (i64 bit = std::max<i64>(first - base, 0); bit < end; ++bit) flags[bit] = holds(base + bit);
    for (std::size_t byte = 0; byte < 8; ++byte) {
      u64 eight = 0;
      std::memcpy(&eight, &flags[8 * byte], 8);
      plane[word] |= (eight * 0x0102040810204080U) >> 56U << (8 * byte);
    }
  }
  return plane;
}

/// Calls change(word, mask) for the words that hold cells `first` to `last`.
template <class Change>
void each_word_of(i64 first, i64 last, Change change) {
  for (i64 word = first / 64; word * 64 < last; ++word) {
    const u64 from = ~u64{0} << std::max<i64>(first - word * 64, 0);
    change(word, from & (~u64{0} >> std::max<i64>(word * 64 + 64 - last, 0)));
  }
}

class OnePlan {
 public:
  OnePlan(const RoomsConfig& config, const rules::Batch& sizes, std::size_t index, PlanPlanes& out)
      : config_(config),
        sizes_(sizes),
        plan_(config.plans[index]),
        cells_(plan_.cells().data()),
        index_(static_cast<i64>(index)),
        out_(out) {}

  void build() {
    const Bits exits = cells_that_are(Cell::exit);
    if (count(exits) == 0) {
      throw InputError(
          std::format("{} has no exit: mark one with E, or add one with --exit", name()));
    }
    const auto distances = plan_.distances(config_.neighbours);
    distance_ = distances.data();
    out_.farthest = std::max<i64>(out_.farthest, std::ranges::max(distances));
    put(rules::kWalls, cells_that_are(Cell::wall));
    put(rules::kExits, exits);
    put(rules::kFloor, where([cells = cells_](i64 i) {
          return cells[i] != Cell::wall && cells[i] != Cell::exit;
        }));
    for (u32 direction = 0; direction < sizes_.neighbours; ++direction) add_direction(direction);
    put(sizes_.plans.feeders, where([distance = distance_](i64 i) { return distance[i] == 1; }));

    const Bits free = where([cells = cells_, distance = distance_](i64 i) {
      return static_cast<int>(distance[i] > 0) & static_cast<int>(cells[i] != Cell::fire);
    });
    const i64 people = is_static(config_) ? add_drawn_people(free) : add_random_people(free);
    out_.most_people = std::max(out_.most_people, people);
    if (sizes_.fire) add_fire(free, people);
  }

 private:
  void add_direction(u32 direction) {
    const Offset offset = kDirections[direction];
    const i64 cols = sizes_.cols;
    const i64 jump = sizes_.offsets[direction];
    const i64 down = offset.row * cols;
    const i64 side = offset.col;
    const i64 first = std::max<i64>({0, -jump, -down, -side});
    const i64 last = sizes_.cells - std::max<i64>({0, jump, down, side});
    Bits passage = plane_where(sizes_, config_.threads, first, last, [=, cells = cells_](i64 i) {
      const auto clear = [&](i64 at) { return static_cast<int>(cells[at] != Cell::wall); };
      return clear(i + jump) & clear(i + down) & clear(i + side);
    });
    if (side != 0) {
      for (i64 edge = side < 0 ? 0 : cols - 1; edge < sizes_.cells; edge += cols) {
        passage[edge / 64] &= ~(u64{1} << (edge % 64));
      }
    }
    Bits downhill =
        plane_where(sizes_, config_.threads, first, last,
                    [=, distance = distance_](i64 i) { return distance[i + jump] < distance[i]; });
    std::ranges::transform(downhill, passage, downhill.begin(), std::bit_and{});
    put(sizes_.plans.passage + direction, passage);
    put(rules::kDownhill + direction, downhill);
  }

  i64 add_drawn_people(const Bits& free) {
    const Bits drawn = cells_that_are(Cell::person);
    for (std::size_t word = 0; word < drawn.size(); ++word) {
      const u64 trapped = drawn[word] & ~free[word];
      if (trapped == 0) continue;
      const std::size_t cell = word * 64 + std::countr_zero(trapped);
      throw InputError(std::format(
          "the person at {},{} in {} has no way out: open a path to an exit, or remove them",
          cell / sizes_.cols, cell % sizes_.cols, name()));
    }
    const i64 people = count(drawn);
    if (people == 0) {
      throw InputError(std::format(
          "{} has no people: draw some with P, or give --people, --density or --zone", name()));
    }
    return add_group(0, drawn, people, {});
  }

  i64 add_random_people(Bits outside) {
    i64 people = 0;
    u32 group = 0;
    for (const Zone& zone : config_.zones) {
      Bits inside(sizes_.words);
      for (i64 row = zone.top; row <= zone.bottom; ++row) {
        const i64 start = row * sizes_.cols;
        each_word_of(start + zone.left, start + zone.right + 1, [&](i64 word, u64 mask) {
          inside[word] |= outside[word] & mask;
          outside[word] &= ~mask;
        });
      }
      people += add_group(
          group++, inside, zone.people,
          std::format("the zone {},{} to {},{} of ", zone.top, zone.left, zone.bottom, zone.right));
    }
    i64 rest = config_.people.value_or(0);
    if (config_.density) {
      rest = std::max<i64>(std::llround(*config_.density * static_cast<double>(count(outside))), 1);
    }
    people += add_group(group, outside, rest, config_.zones.empty() ? "" : "the rest of ");
    if (people == 0) throw InputError("the zones hold no people: put at least one in a zone");
    return people;
  }

  i64 add_group(u32 group, const Bits& cells, i64 people, std::string_view part) {
    if (const i64 room = count(cells); people > room) {
      throw InputError(std::format(
          "{} people do not fit: {}{} has {} floor cells that reach an exit, so ask for fewer",
          people, part, name(), room));
    }
    put(sizes_.plans.group + group, cells);
    out_.people[index_ * sizes_.plans.groups + group] = static_cast<u32>(people);
    return people;
  }

  void add_fire(const Bits& free, i64 people) {
    if (const i64 empty = count(free) - people; sizes_.ignitions > empty) {
      throw InputError(
          std::format("{} ignitions do not fit: {} has {} empty floor cells, so ask for fewer",
                      sizes_.ignitions, name(), empty));
    }
    put(sizes_.plans.burning, cells_that_are(Cell::fire));
    put(sizes_.plans.burning + 1, free);
  }

  template <class Holds>
  [[nodiscard]] Bits where(Holds holds) const {
    return plane_where(sizes_, config_.threads, 0, sizes_.cells, holds);
  }
  [[nodiscard]] Bits cells_that_are(Cell kind) const {
    return where([kind, cells = cells_](i64 i) { return cells[i] == kind; });
  }
  void put(u32 plane, const Bits& bits) {
    const rules::Plans& layout = sizes_.plans;
    u64* to = &out_.words[index_ * layout.plan_stride + plane * layout.plane_stride];
    for (std::size_t word = 0; word < bits.size(); ++word)
      to[word * layout.word_stride] = bits[word];
  }
  [[nodiscard]] std::string name() const {
    return plan_.name().empty() ? "the plan" : std::format("the plan '{}'", plan_.name());
  }

  const RoomsConfig& config_;
  const rules::Batch& sizes_;
  const Plan& plan_;
  const Cell* cells_;
  const std::int32_t* distance_ = nullptr;
  i64 index_;
  PlanPlanes& out_;
};

}  // namespace

rules::Plans lay_out_plans(const RoomsConfig& config, const rules::Batch& sizes,
                           const rules::Needs& needs) {
  rules::Plans plans;
  plans.count = static_cast<u32>(config.plans.size());
  plans.groups = static_cast<u32>(config.zones.size()) + 1;
  plans.passage = rules::kDownhill + sizes.neighbours;
  plans.feeders = plans.passage + sizes.neighbours;
  plans.group = plans.feeders + 1;
  plans.burning = plans.group + plans.groups;
  const u32 planes = plans.burning + (sizes.fire ? 2 : 0);
  const u32 words = rules::divide_up(sizes.words, needs.plane_multiple) * needs.plane_multiple;
  plans.plan_stride = i64{planes} * words;
  plans.plane_stride = needs.word_major_plans ? 1 : words;
  plans.word_stride = needs.word_major_plans ? planes : 1;
  return plans;
}

std::size_t plan_words(const rules::Plans& layout) { return layout.count * layout.plan_stride + 8; }

PlanPlanes make_plan_planes(const RoomsConfig& config, const rules::Batch& sizes) {
  PlanPlanes planes{Bits(plan_words(sizes.plans)),
                    std::vector<u32>(std::size_t{sizes.plans.count} * sizes.plans.groups)};
  for (std::size_t index = 0; index < config.plans.size(); ++index) {
    OnePlan(config, sizes, index, planes).build();
  }
  return planes;
}

}  // namespace vacate
