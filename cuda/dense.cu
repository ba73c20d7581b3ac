// Between bit planes and the caller's arrays, which have an element per cell.
#include "kernels.cuh"
#include "rules/observe.hpp"
#include "warp_cells.cuh"

namespace vacate::gpu {
namespace {

using rules::Selection;

__global__ void pack_cells(const __grid_constant__ Batch batch, const i64* cells, u64* out) {
  const i64 word = thread_in_grid();
  if (word >= batch.plane_size) return;
  const i64 room = word / batch.words;
  const i64 cell = cells[room];
  const bool valid = cell >= 0 && cell < batch.cells;
  if (!valid) atomicMax(batch.bad_action, static_cast<u32>(room) + 1);
  out[word] = valid ? rules::one_cell(cell, word % batch.words) : 0;
}

/// One plane for a mask, or the code planes of directions.
template <int kPlanes>
__global__ void pack_bytes(const __grid_constant__ Batch batch, const u8* bytes, u64* out) {
  const i64 word = thread_in_grid();
  const i64 room = word / batch.words;
  const CellRun run = cells_of(batch, room, word % batch.words, word < batch.plane_size);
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
  if (word >= batch.plane_size) return;
  VACATE_UNROLL
  for (int b = 0; b < kPlanes; ++b) out[b * batch.plane_size + word] = planes[b];
}

__global__ void observe_packed(const __grid_constant__ Batch batch, u32 channels, u64* out) {
  const i64 word = thread_in_grid();
  if (word >= batch.plane_size * channels) return;
  const i64 plane = word / batch.words;
  out[word] = rules::ObservationView<u8>::word(batch, plane / channels, plane % channels,
                                               word % batch.words);
}

/// The bits of elements `first + from` to `first + to` of the output, in bits `from` to `to`.
template <bool kChannelsLast, class View>
VACATE_RULE std::array<u32, View::kPlanes> gather_bits(const Batch& batch, const View& view,
                                                       u32 channels, i64 first, u32 from, u32 to) {
  // The output is runs of `length` elements: a room's channel, or all of them interleaved.
  const u32 runs_in_room = kChannelsLast ? 1 : channels;
  const u32 length = kChannelsLast ? batch.cells * channels : batch.cells;
  const u64 run = static_cast<u64>(first + from) / length;
  auto offset = static_cast<u32>(first + from - run * length);
  auto room = static_cast<i64>(run / runs_in_room);
  auto channel = static_cast<u32>(run - room * runs_in_room);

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
/// aligned address `lead` elements before `out`.
template <bool kChannelsLast, class View>
__global__ void write_elements(const __grid_constant__ Batch batch, const View view, u32 channels,
                               typename View::Element* out, u32 lead, i64 size) {
  using Element = typename View::Element;
  constexpr u32 kWidth = 16 / sizeof(Element);
  struct alignas(16) Elements {
    std::array<Element, kWidth> values;
  };

  const i64 first = thread_in_grid() * 32 - lead;
  std::array<u32, View::kPlanes> gathered{};
  if (first < size) {
    gathered = gather_bits<kChannelsLast>(batch, view, channels, first, first < 0 ? lead : 0,
                                          size - first < 32 ? static_cast<u32>(size - first) : 32);
  }
  const i64 warp_first = first - i64{lane_in_warp()} * 32;
  const bool whole = warp_first >= 0 && warp_first + i64{kWarp} * 32 <= size;
  VACATE_UNROLL
  for (u32 round = 0; round < 32 / kWidth; ++round) {
    const u32 start = (round * kWarp + lane_in_warp()) * kWidth;
    std::array<u32, View::kPlanes> bits{};
    VACATE_UNROLL
    for (u32 p = 0; p < View::kPlanes; ++p) {
      bits[p] = __shfl_sync(kAllLanes, gathered[p], static_cast<int>(start / 32)) >> start % 32;
    }
    Elements elements{};
    VACATE_UNROLL
    for (u32 e = 0; e < kWidth; ++e) {
      elements.values[e] = view.template value<Element>([&](int plane, Element yes, Element no) {
        return (bits[plane] >> e & 1U) != 0 ? yes : no;
      });
    }
    const i64 at = warp_first + start;
    if (whole) {
      *reinterpret_cast<Elements*>(out + at) = elements;
      continue;
    }
    VACATE_UNROLL
    for (u32 e = 0; e < kWidth; ++e) {
      if (at + e >= 0 && at + e < size) out[at + e] = elements.values[e];
    }
  }
}

}  // namespace

void pack_action(const Batch& batch, const Selection& selection, cudaStream_t stream) {
  const Grid grid = thread_per_item(batch.plane_size);
  if (selection.from == Selection::From::cell) {
    return launch(pack_cells, grid, stream, batch, static_cast<const i64*>(selection.action),
                  selection.out);
  }
  launch(selection.from == Selection::From::mask ? pack_bytes<1> : pack_bytes<rules::kCodePlanes>,
         grid, stream, batch, static_cast<const u8*>(selection.action), selection.out);
}

void expand(const Batch& batch, const rules::Expansion& expansion, cudaStream_t stream) {
  const u32 channels = expansion.planes;
  if (expansion.format == Format::packed) {
    return launch(observe_packed, thread_per_item(batch.plane_size * channels), stream, batch,
                  channels, static_cast<u64*>(expansion.out));
  }
  rules::with_view(batch, expansion, [&]<class View>(const View& view) {
    using Element = typename View::Element;
    auto kernel = write_elements<false, View>;
    if constexpr (std::is_same_v<View, rules::ObservationView<Element>>) {
      if (expansion.layout == Layout::channels_last) kernel = write_elements<true, View>;
    }
    const i64 size = batch.rooms * batch.cells * channels;
    const u32 lead = reinterpret_cast<std::uintptr_t>(expansion.out) % 16 / sizeof(Element);
    launch(kernel, thread_per_item(divide_up<i64>(size + lead, 32)), stream, batch, view, channels,
           static_cast<Element*>(expansion.out), lead, size);
  });
}

}  // namespace vacate::gpu
