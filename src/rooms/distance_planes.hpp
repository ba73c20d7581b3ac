// The observation with distances: the room, what is fixed about its plan, and where people can go.
#pragma once

#include "rules/stage.hpp"
#include "vacate/rooms.hpp"

namespace vacate::rules {

/// D as the device keeps it. Greater distances count as the greatest.
inline constexpr std::uint16_t kFarthestKept = 0xFFFE;
inline constexpr std::uint16_t kNoWayOut = 0xFFFF;

struct DistancePlanes {
  Batch batch;
  const std::uint16_t* distances = nullptr;  ///< [plans, C]
  void* out = nullptr;
  Format format = Format::float32;  ///< or bfloat16
  Layout layout = Layout::nchw;
};

class WriteDistancePlanes {
 public:
  static constexpr Grain kGrain = Grain::item;
  static constexpr u32 items(const DistancePlanes& view) { return view.batch.cells; }

  VACATE_RULE WriteDistancePlanes(const DistancePlanes& view, i64 room)
      : view_(view),
        batch_(view.batch),
        room_(room),
        plan_(batch_.plans.words + OneRoom{room}.plan_offset(batch_)),
        distances_(view.distances +
                   (batch_.plans.count > 1 ? i64{batch_.plan[room]} * batch_.cells : 0)),
        people_(OneRoom{room}.state(batch_).now + room * batch_.words) {}
  [[nodiscard]] static VACATE_RULE bool due() { return true; }

  template <class L>
  VACATE_RULE void run(u32 cell) const {
    const bool bfloat16 = view_.format == Format::bfloat16;
    if (batch_.neighbours == 4) {
      return bfloat16 ? write<std::uint16_t, 4>(cell) : write<float, 4>(cell);
    }
    return bfloat16 ? write<std::uint16_t, 8>(cell) : write<float, 8>(cell);
  }

 private:
  template <class Element, u32 kNeighbours>
  VACATE_RULE void write(u32 cell) const {
    constexpr i64 kPlanes = distance_plane::downhill + kNeighbours;
    const bool last = view_.layout == Layout::channels_last;
    Element* out = static_cast<Element*>(view_.out) + room_ * kPlanes * batch_.cells +
                   (last ? cell * kPlanes : cell);
    const i64 stride = last ? 1 : batch_.cells;
    const auto put = [&](u32 plane, auto value) {
      out[plane * stride] = element_of<Element>(static_cast<float>(value));
    };

    // Bits, and no branches, since where people stand is close to random.
    u32 reached = 0;
    u32 from_above = 0;
    VACATE_UNROLL
    for (u32 direction = 0; direction < kNeighbours; ++direction) {
      const u32 passable = planned(batch_.plans.passage + direction, cell);
      const u32 there = cell + passable * batch_.offsets[direction];
      const u32 someone = passable & bit(people_, there);
      reached |= someone;
      from_above |= someone & planned(kDownhill + opposite(direction), there);
      put(distance_plane::downhill + direction, planned(kDownhill + direction, cell));
    }
    const u32 person = bit(people_, cell);
    const u32 fire = batch_.fire ? bit(people_ + batch_.plane_size, cell) : 0;
    const u32 way_out = distances_[cell] != kNoWayOut ? 1 : 0;
    const u32 open = way_out & ~(person | fire);
    const auto distance = static_cast<float>(distances_[cell]);
    put(distance_plane::walls, planned(kWalls, cell));
    put(distance_plane::exits, planned(kExits, cell));
    put(distance_plane::people, person);
    put(distance_plane::fire, fire);
    put(distance_plane::open, open);
    put(distance_plane::enterable, open & reached);
    put(distance_plane::tier, static_cast<i32>(2 * (open & from_above) - (open & reached)));
    put(distance_plane::near, static_cast<float>(4 * way_out) / (4 + distance));
    put(distance_plane::far, static_cast<float>(24 * way_out) / (24 + distance));
  }

  static VACATE_RULE u32 bit(const u64* words, u32 cell) {
    return words[cell / 64] >> cell % 64 & 1U;
  }
  [[nodiscard]] VACATE_RULE u32 planned(u32 plane, u32 cell) const {
    const Plans& plans = batch_.plans;
    return plan_[plane * plans.plane_stride + i64{cell / 64} * plans.word_stride] >> cell % 64 & 1U;
  }

  const DistancePlanes& view_;
  const Batch& batch_;
  i64 room_;
  const u64* plan_;
  const std::uint16_t* distances_;
  const u64* people_;
};

constexpr Stages<WriteDistancePlanes> stages_of(const DistancePlanes&) { return {}; }

}  // namespace vacate::rules
