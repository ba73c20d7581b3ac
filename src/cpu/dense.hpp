// Between bit planes and the caller's arrays, which have an element per cell.
#pragma once

#include "cpu/pack.hpp"
#include "rules/observe.hpp"

namespace vacate::cpu::VACATE_LEVEL {

/// Words `from` to `to` of rooms `first` to `last`.
struct Region {
  i64 first;
  i64 last;
  u32 from;
  u32 to;
};

/// Calls work(batch, region) on copies, which the compiler knows that no store can change. Rooms of
/// one word get code of their own, without the loops over words.
template <class Work>
VACATE_RULE void on_copies(const rules::Batch& shared_batch, Region region, Work work) {
  rules::Batch batch = shared_batch;
  if (batch.words > 1) return work(batch, region);
  batch.words = 1;
  work(batch, Region{region.first, region.last, 0, 1});
}

/// Calls use(pointer) on the 64 elements from `first`. Those of the next room do no harm, but past
/// the array's end they must not be read.
template <class T, class Use>
VACATE_RULE auto with_64_cells(const T* array, i64 first, i64 size, Use use) {
  if (first + 64 <= size) [[likely]] {
    return use(array + first);
  }
  std::array<T, 64> padded{};
  std::memcpy(padded.data(), array + first, (size - first) * sizeof(T));
  return use(padded.data());
}

/// Scores as keys for `rules::choose_highest`, a byte to a round.
template <class Board>
class ScoreKeys {
 public:
  static constexpr u32 kRounds = 4;
  static constexpr int kBits = 8;

  ScoreKeys(Board& board, const rules::Batch& batch, const void* scores, Pack* planes)
      : board_(board),
        scores_(static_cast<const float*>(scores)),
        size_(batch.rooms * batch.cells),
        planes_(planes) {}

  template <class Wanted>
  VACATE_RULE void load(u32 round, Wanted wanted) {
    board_.each([&](int i) {
      auto* words = reinterpret_cast<std::byte*>(planes_ + i64{i} * kBits);
      each_lane(lanes_set(wanted(i) != Pack{}) & board_.used_lanes(), [&](int lane) {
        CellBytes bytes =
            with_64_cells(scores_, board_.first_cell(i, lane), size_,
                          [&](const float* scores) { return key_bytes(scores, 3 - round); });
        VACATE_UNROLL
        for (int b = 0; b < kBits; ++b) {
          write(words + b * sizeof(Pack) + lane * sizeof(u64), bit_plane(bytes, 7 - b));
        }
      });
    });
  }
  [[nodiscard]] VACATE_RULE Pack bit(int b, int i) const { return planes_[i64{i} * kBits + b]; }

 private:
  Board& board_;
  const float* scores_;
  i64 size_;
  Pack* planes_;  ///< [slots, kBits]
};

/// Packs a `mask`, `cell` or `directions` action, whose values the batch has checked.
VACATE_RULE void pack_action(const rules::Batch& batch, const rules::Selection selection,
                             const Region& region) {
  using From = rules::Selection::From;
  auto each_word = [&](auto pack) {
    for (i64 room = region.first; room < region.last; ++room) {
      for (u32 block = region.from; block < region.to; ++block) {
        pack(room, block, selection.out + room * batch.words + block);
      }
    }
  };
  auto bytes_of = [&](i64 room, u32 block) {
    return with_64_cells(static_cast<const u8*>(selection.action),
                         room * batch.cells + i64{block} * 64, batch.rooms * batch.cells,
                         [](const u8* bytes) { return read<CellBytes>(bytes); });
  };
  if (selection.from == From::cell) {
    const auto* cells = static_cast<const i64*>(selection.action);
    each_word([&](i64 room, u32 block, u64* out) { *out = rules::one_cell(cells[room], block); });
  } else if (selection.from == From::mask) {
    each_word([&](i64 room, u32 block, u64* out) { *out = nonzero(bytes_of(room, block)); });
  } else {
    each_word([&](i64 room, u32 block, u64* out) {
      CellBytes bytes = bytes_of(room, block);
      for (int b = 0; b < rules::kCodePlanes; ++b) out[b * batch.plane_size] = bit_plane(bytes, b);
    });
  }
}

/// Writes `count` elements, or 64 if there are more, from a word of each of the view's planes.
template <class View>
VACATE_RULE void write_cells(const View& view, const std::array<u64, View::kPlanes>& words,
                             typename View::Element* out, u32 count) {
  using Value = Vector<typename View::Element>;
  constexpr u32 kWidth = sizeof(Value) / sizeof(*out);
  auto from = [&](u32 cell, u32 further = 0) {
    return view.template value<Value>([&](int plane, Value yes, Value no) {
      return pick(words[plane] >> cell, yes, no, further);
    });
  };
  if (count >= 64) {
    VACATE_UNROLL
    for (u32 cell = 0; cell < 64; cell += kWidth) write(out + cell, from(0, cell));
    return;
  }
  if (count < kWidth) return write_first(out, from(0), count * sizeof(*out));
  // The last register overlaps the one before, which is quicker than writing part of it.
  for (u32 cell = 0; cell + kWidth < count; cell += kWidth) write(out + cell, from(cell));
  write(out + count - kWidth, from(count - kWidth));
}

template <class View>
VACATE_RULE void write_channels_first(const rules::Batch& batch, const View& view, u32 channels,
                                      typename View::Element* out, const Region& region) {
  for (i64 room = region.first; room < region.last; ++room) {
    for (u32 channel = 0; channel < channels; ++channel) {
      auto* cells = out + (room * channels + channel) * batch.cells;
      for (u32 block = region.from; block < region.to; ++block) {
        std::array<u64, View::kPlanes> words{};
        VACATE_UNROLL
        for (u32 plane = 0; plane < View::kPlanes; ++plane) {
          words[plane] = view.word(batch, room, channel + plane, block);
        }
        write_cells(view, words, cells + i64{block} * 64, batch.cells - block * 64);
      }
    }
  }
}

template <class View>
VACATE_RULE void write_channels_last(const rules::Batch& batch, const View& view, u32 channels,
                                     typename View::Element* out, const Region& region) {
  // Interleaving runs a word ahead of writing, so that its narrow stores have reached the cache
  // before wider loads want them.
  std::array<std::array<u8, 72>, 2> bits{};
  typename View::Element* pending = nullptr;
  u32 pending_count = 0;
  std::size_t turn = 0;
  auto flush = [&] {
    for (u32 done = 0; done < pending_count; done += 64) {
      write_cells(view, {read<u64>(&bits[turn ^ 1U][done / 8])}, pending + done,
                  pending_count - done);
    }
  };
  Words byte_places{};
  for (int lane = 0; lane < kVectorWords; ++lane) byte_places[lane] = u64{8} * lane;

  for (i64 room = region.first; room < region.last; ++room) {
    for (u32 block = region.from; block < region.to; ++block) {
      for (u32 byte = 0; byte < 8; byte += kVectorWords) {
        Words mixed{};
        for (u32 channel = 0; channel < channels; ++channel) {
          const Words word = Words{} + (view.word(batch, room, channel, block) >> 8 * byte);
          mixed |= rules::interleave(word >> byte_places, channels) << channel;
        }
        VACATE_UNROLL
        for (u32 lane = 0; lane < kVectorWords; ++lane) {
          write(&bits[turn][std::size_t{byte + lane} * channels], u64{mixed[lane]});
        }
      }
      flush();
      const u32 cells = batch.cells - block * 64;
      pending = out + (room * batch.cells + i64{block} * 64) * channels;
      pending_count = (cells < 64 ? cells : 64) * channels;
      turn ^= 1U;
    }
  }
  flush();
}

VACATE_RULE void expand(const rules::Batch& batch, const rules::Expansion& expansion,
                        const Region& region) {
  const u32 channels = expansion.planes;
  if (expansion.format == Format::packed) {
    auto* out = static_cast<u64*>(expansion.out);
    for (i64 room = region.first; room < region.last; ++room) {
      for (u32 channel = 0; channel < channels; ++channel) {
        for (u32 block = region.from; block < region.to; ++block) {
          out[(room * channels + channel) * batch.words + block] =
              rules::ObservationView<u8>::word(batch, room, channel, block);
        }
      }
    }
    return;
  }
  rules::with_view(batch, expansion, [&]<class View>(const View view) {
    auto* out = static_cast<typename View::Element*>(expansion.out);
    if constexpr (std::is_same_v<View, rules::ObservationView<typename View::Element>>) {
      if (expansion.layout == Layout::channels_last) {
        return write_channels_last(batch, view, channels, out, region);
      }
      write_channels_first(batch, view, channels, out, region);
    } else {
      write_channels_first(batch, view, 1, out, region);
    }
  });
}

}  // namespace vacate::cpu::VACATE_LEVEL
