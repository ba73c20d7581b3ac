// Between bit planes and the caller's arrays, which have an element per cell.
#pragma once

#include "rules/observe.hpp"
#include "warp_cells.cuh"

namespace vacate::gpu {

/// A run of rooms, and this thread's place among the whole warps that share its work. `Index`
/// counts within the run, so for a block's few rooms it is 32 bits.
template <class Index>
struct Stint {
  i64 first_room;
  Index rooms;
  Index thread;
  Index threads;

  /// Calls visit(index, inside) for this thread's share of `count` things, a whole warp at a time.
  template <class Visit>
  VACATE_RULE void each(Index count, Visit visit) const {
    const auto lane = static_cast<Index>(lane_in_warp());
    for (Index index = thread; index - lane < count; index += threads) visit(index, index < count);
  }
};

/// One plane for a mask, or the code planes of directions. By the whole warp.
template <int kPlanes>
VACATE_RULE void pack_bytes(const Batch& batch, const rules::Selection& selection, i64 room,
                            u32 block, bool inside) {
  const auto* bytes = static_cast<const u8*>(selection.action);
  const CellRun run = cells_of(batch, room, block, inside);
  std::array<u64, kPlanes> planes{};
  read_together(bytes, run, [&](u32 owner, u32 low, u32 high) {
    VACATE_UNROLL
    for (int b = 0; b < kPlanes; ++b) {
      // The top plane of a code also catches what is too large to be one.
      const u32 bits = b + 1 < kPlanes ? 1U << b : 255U << b;
      const u32 first = __ballot_sync(kAllLanes, (low & bits) != 0);
      const u32 second = __ballot_sync(kAllLanes, (high & bits) != 0);
      if (lane_in_warp() == owner) planes[b] = rules::join(second, first);
    }
    if constexpr (kPlanes > 1) {
      if (!__any_sync(kAllLanes, low > batch.neighbours || high > batch.neighbours)) return;
      const u32 first = __ballot_sync(kAllLanes, low <= batch.neighbours);
      const u32 second = __ballot_sync(kAllLanes, high <= batch.neighbours);
      if (lane_in_warp() != owner) return;
      atomicMax(batch.bad_action, static_cast<u32>(room) + 1);
      VACATE_UNROLL
      for (int b = 0; b < kPlanes; ++b) planes[b] &= rules::join(second, first);
    }
  });
  if (!inside) return;
  u64* out = selection.out + room * batch.words + block;
  VACATE_UNROLL
  for (int b = 0; b < kPlanes; ++b) out[b * batch.plane_size] = planes[b];
}

/// For `mask`, `cell` and `directions` actions.
template <class Index>
VACATE_RULE void pack(const Batch& batch, const rules::Selection& selection,
                      const Stint<Index>& stint) {
  using From = rules::Selection::From;
  const auto words = static_cast<Index>(batch.words);
  stint.each(stint.rooms * words, [&](Index word, bool inside) {
    const i64 room = stint.first_room + word / words;
    const auto block = static_cast<u32>(word % words);
    if (selection.from == From::mask) return pack_bytes<1>(batch, selection, room, block, inside);
    if (selection.from == From::directions) {
      return pack_bytes<rules::kCodePlanes>(batch, selection, room, block, inside);
    }
    if (!inside) return;
    const i64 cell = static_cast<const i64*>(selection.action)[room];
    const bool valid = cell >= 0 && cell < batch.cells;
    if (!valid) atomicMax(batch.bad_action, static_cast<u32>(room) + 1);
    selection.out[room * words + block] = valid ? rules::one_cell(cell, block) : 0;
  });
}

/// The bits of elements `first + from` to `first + to` of the output, in bits `from` to `to`.
template <bool kChannelsLast, class View, class Index>
VACATE_RULE std::array<u32, View::kPlanes> gather_bits(const Batch& batch, const View& view,
                                                       u32 channels, i64 first_room, Index first,
                                                       u32 from, u32 to) {
  // The output is runs of `length` elements: a room's channel, or all of them interleaved.
  const u32 runs_in_room = kChannelsLast ? 1 : channels;
  const u32 length = kChannelsLast ? batch.cells * channels : batch.cells;
  const auto element = static_cast<std::make_unsigned_t<Index>>(first + from);
  const auto run = element / length;
  auto offset = static_cast<u32>(element % length);
  auto channel = static_cast<u32>(run % runs_in_room);
  i64 room = first_room + static_cast<i64>(run / runs_in_room);

  std::array<u32, View::kPlanes> bits{};
  while (from < to) {
    u32 taken = 0;
    if constexpr (kChannelsLast) {
      const u32 cell = offset / channels;
      u64 mixed = 0;
      for (u32 c = 0; c < channels; ++c) {
        mixed |= rules::interleave(view.word(batch, room, c, cell / 64) >> cell % 64, channels)
                 << c;
      }
      bits[0] |= static_cast<u32>(mixed >> (offset - cell * channels)) << from;
      taken = min(cell + 8, (cell | 63U) + 1) * channels - offset;
    } else {
      VACATE_UNROLL
      for (u32 p = 0; p < View::kPlanes; ++p) {
        const u64 word = view.word(batch, room, channel + p, offset / 64);
        bits[p] |= static_cast<u32>(word >> offset % 64) << from;
      }
      taken = 64 - offset % 64;
    }
    taken = min(taken, length - offset);
    from += taken;
    offset += taken;
    if (offset < length) continue;
    offset = 0;
    if (++channel < runs_in_room) continue;
    channel = 0;
    ++room;
  }
  return bits;
}

/// Each lane gathers the bits of 32 elements; the warp then deals them out so that every store is
/// 16 aligned bytes and neighbouring lanes write neighbouring ones. The threads count from the
/// aligned address `lead` elements before the stint's first.
template <class View, class Index>
VACATE_RULE void write_elements(const Batch& batch, const View& view,
                                const rules::Expansion& expansion, const Stint<Index>& stint) {
  using Element = typename View::Element;
  constexpr bool kObservation = std::is_same_v<View, rules::ObservationView<Element>>;
  constexpr u32 kWidth = 16 / sizeof(Element);
  struct alignas(16) Elements {
    std::array<Element, kWidth> values;
  };
  const u32 channels = kObservation ? expansion.planes : 1;
  const Index per_room = static_cast<Index>(batch.cells) * static_cast<Index>(channels);
  Element* out = static_cast<Element*>(expansion.out) + stint.first_room * per_room;
  const Index size = stint.rooms * per_room;
  const auto lead = static_cast<Index>(std::bit_cast<u64>(out) % 16 / sizeof(Element));

  stint.each((size + lead + 31) / 32, [&](Index piece, bool inside) {
    const Index first = piece * 32 - lead;
    std::array<u32, View::kPlanes> gathered{};
    if (inside) {
      const auto from = static_cast<u32>(first < 0 ? lead : 0);
      const auto to = static_cast<u32>(size - first < 32 ? size - first : 32);
      gathered =
          kObservation && expansion.layout == Layout::channels_last
              ? gather_bits<kObservation>(batch, view, channels, stint.first_room, first, from, to)
              : gather_bits<false>(batch, view, channels, stint.first_room, first, from, to);
    }
    const Index warp_first = first - static_cast<Index>(lane_in_warp() * 32);
    const auto bits_from = [&](u32 start) {
      std::array<u32, View::kPlanes> bits{};
      VACATE_UNROLL
      for (u32 p = 0; p < View::kPlanes; ++p) {
        bits[p] = __shfl_sync(kAllLanes, gathered[p], static_cast<int>(start / 32)) >> start % 32;
      }
      return bits;
    };
    const auto element = [&](const std::array<u32, View::kPlanes>& bits, u32 e) {
      return view.template value<Element>([&](int plane, Element yes, Element no) {
        return (bits[plane] >> e & 1U) != 0 ? yes : no;
      });
    };
    VACATE_UNROLL
    for (u32 round = 0; round < 32 / kWidth; ++round) {
      const u32 start = (round * kWarp + lane_in_warp()) * kWidth;
      const auto bits = bits_from(start);
      Elements elements{};
      VACATE_UNROLL
      for (u32 e = 0; e < kWidth; ++e) elements.values[e] = element(bits, e);
      const Index at = warp_first + static_cast<Index>(start);
      if (at >= 0 && at + Index{kWidth} <= size) *reinterpret_cast<Elements*>(out + at) = elements;
    }
    // What is left at either end is less than a store, so the lane that gathered it writes it.
    const Index tail = (size + lead) / Index{kWidth} * Index{kWidth} - lead;
    if (!inside || (first >= 0 && first + 32 <= tail)) return;
    for (u32 e = 0; e < 32; ++e) {
      const Index at = first + static_cast<Index>(e);
      const bool in_head = lead != 0 && at < Index{kWidth} - lead;
      if (at >= 0 && at < size && (in_head || at >= tail)) out[at] = element(gathered, e);
    }
  });
}

template <class Index>
VACATE_RULE void write_packed(const Batch& batch, const rules::Expansion& expansion,
                              const Stint<Index>& stint) {
  const auto words = static_cast<Index>(batch.words);
  const auto channels = static_cast<Index>(expansion.planes);
  u64* out = static_cast<u64*>(expansion.out) + stint.first_room * channels * words;
  stint.each(stint.rooms * channels * words, [&](Index word, bool inside) {
    if (!inside) return;
    const Index plane = word / words;
    out[word] = rules::ObservationView<u8>::word(batch, stint.first_room + plane / channels,
                                                 plane % channels, word % words);
  });
}

}  // namespace vacate::gpu
