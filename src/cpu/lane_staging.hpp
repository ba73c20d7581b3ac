// Arrays keep a room's words together, but a lane board wants word i of all its rooms in one Pack.
// So rooms of several words are transposed into the workspace, and the rules are pointed there.
#pragma once

#include <utility>

#include "cpu/pack.hpp"
#include "cpu/share.hpp"

namespace vacate::cpu::VACATE_LEVEL {

using Square = std::array<Words, kVectorWords>;

/// Swaps the blocks of `kSpan` words off the diagonal, then those of twice the size.
template <int kSpan = 1>
VACATE_RULE void transpose(Square& rows) {
  [&]<int... kLane>(std::integer_sequence<int, kLane...>) {
    VACATE_UNROLL
    for (int row = 0; row < kVectorWords; ++row) {
      if ((row & kSpan) != 0) continue;
      const Words a = rows[row];
      const Words b = rows[row + kSpan];
      rows[row] = __builtin_shufflevector(
          a, b, ((kLane & kSpan) != 0 ? kVectorWords + kLane - kSpan : kLane)...);
      rows[row + kSpan] = __builtin_shufflevector(
          a, b, ((kLane & kSpan) != 0 ? kVectorWords + kLane : kLane + kSpan)...);
    }
  }(std::make_integer_sequence<int, kVectorWords>{});
  if constexpr (2 * kSpan < kVectorWords) transpose<2 * kSpan>(rows);
}

/// Element l of register r of the result is element kFrom(r, l) of the registers laid end to end.
template <auto kFrom, std::size_t kCount>
VACATE_RULE std::array<Words, kCount> regroup(const std::array<Words, kCount>& in) {
  auto merge = []<int kOut, int kIn, int... kLane>(Words so_far, Words next,
                                                   std::integer_sequence<int, kLane...>) {
    constexpr auto kSource = [](int lane) {
      const int from = kFrom(kOut, lane);
      if (from / kVectorWords == kIn) return kVectorWords + from % kVectorWords;
      return kIn == 1 ? from % kVectorWords : lane;
    };
    return __builtin_shufflevector(so_far, next, kSource(kLane)...);
  };
  auto gather = [&]<int kOut, int... kIn>(std::integer_sequence<int, kIn...>) {
    Words out = in[0];
    ((out = merge.template operator()<kOut, kIn + 1>(
          out, in[kIn + 1], std::make_integer_sequence<int, kVectorWords>{})),
     ...);
    return out;
  };
  return [&]<int... kOut>(std::integer_sequence<int, kOut...>) {
    return std::array{
        gather.template operator()<kOut>(std::make_integer_sequence<int, kCount - 1>{})...};
  }(std::make_integer_sequence<int, kCount>{});
}

template <int kWords>
constexpr int word_of_room(int word, int lane) {
  return lane * kWords + word;
}
template <int kWords>
constexpr int lane_of_word(int part, int element) {
  const int at = part * kVectorWords + element;
  return at % kWords * kVectorWords + at / kWords;
}

class LaneStaging {
 public:
  enum Use : u8 { kIn = 1, kOut = 2, kInOut = 3 };

  /// Gives `batch` the plane size of the staged copies. Rooms of one word are not staged.
  VACATE_RULE LaneStaging(rules::Batch& batch, Pack* space)
      : words_(static_cast<int>(batch.words)), plane_size_(batch.plane_size), free_(space) {
    if (words_ > 1) batch.plane_size = i64{words_} * kLanes;
  }

  /// Points `planes`, unless it is null, at a staged copy of that many planes.
  template <class Word>
  VACATE_RULE void redirect(Word*& planes, int count, Use use) {
    if (words_ == 1 || planes == nullptr) return;
    // Only arrays that came as writable are written.
    auto* real = const_cast<u64*>(planes);  // NOLINT(*-const-cast)
    planes = reinterpret_cast<u64*>(free_);
    for (int plane = 0; plane < count; ++plane, free_ += words_) {
      if ((use & kIn) != 0) ins_[in_count_++] = {real + plane * plane_size_, nullptr, free_};
      if ((use & kOut) != 0) outs_[out_count_++] = {real + plane * plane_size_, nullptr, free_};
    }
  }
  /// Has `copy` written from the first plane that goes out, so that the rules need not.
  VACATE_RULE void copy_first_to(u64*& copy) {
    if (words_ > 1) outs_[0].copy = std::exchange(copy, nullptr);
  }

  /// Consecutive rooms of a few words take fewer shuffles than whole squares would.
  template <int kWords, class Rooms>
    requires(kWords > 1)
  VACATE_RULE void bring_in(const Rooms rooms) const {
    for (int k = 0; k < in_count_; ++k) {
      Plane plane = ins_[k];
      each_square(1, [&](int first_lane, int /*word*/) {
        std::array<Words, kWords> parts;  // NOLINT(*-member-init)
        VACATE_UNROLL
        for (int part = 0; part < kWords; ++part) {
          parts[part] = read<Words>(plane.real + rooms[first_lane] * kWords + part * kVectorWords);
        }
        parts = regroup<word_of_room<kWords>>(parts);
        VACATE_UNROLL
        for (int word = 0; word < kWords; ++word) write(half(plane, word, first_lane), parts[word]);
      });
    }
  }

  template <int kWords, class Rooms>
    requires(kWords > 1)
  VACATE_RULE void send_out(const Rooms rooms) const {
    for (int k = 0; k < out_count_; ++k) {
      Plane plane = outs_[k];
      each_square(1, [&](int first_lane, int /*word*/) {
        std::array<Words, kWords> parts;  // NOLINT(*-member-init)
        VACATE_UNROLL
        for (int word = 0; word < kWords; ++word)
          parts[word] = read<Words>(half(plane, word, first_lane));
        parts = regroup<lane_of_word<kWords>>(parts);
        VACATE_UNROLL
        for (int part = 0; part < kWords; ++part) {
          const i64 at = rooms[first_lane] * kWords + part * kVectorWords;
          write(plane.real + at, parts[part]);
          if (plane.copy != nullptr) write(plane.copy + at, parts[part]);
        }
      });
    }
  }

  template <int kWords, class Rooms>
  [[gnu::noinline, gnu::flatten]] void bring_in(const Rooms rooms) const {
    const int words = words_;
    for (int k = 0; k < in_count_; ++k) {
      Plane plane = ins_[k];
      each_square(words, [&](int first_lane, int word) {
        Square square;  // NOLINT(*-member-init)
        VACATE_UNROLL
        for (int row = 0; row < kVectorWords; ++row) {
          square[row] = read_some(plane.real + rooms[first_lane + row] * words, word, words);
        }
        transpose(square);
        VACATE_UNROLL
        for (int row = 0; row < kVectorWords; ++row) {
          if (word + row < words) write(half(plane, word + row, first_lane), square[row]);
        }
      });
    }
  }

  template <int kWords, class Rooms>
  [[gnu::noinline, gnu::flatten]] void send_out(const Rooms rooms) const {
    const int words = words_;
    for (int k = 0; k < out_count_; ++k) {
      Plane plane = outs_[k];
      each_square(words, [&](int first_lane, int word) {
        Square square;  // NOLINT(*-member-init)
        VACATE_UNROLL
        for (int row = 0; row < kVectorWords; ++row) {
          square[row] = read<Words>(half(plane, word + row, first_lane));
        }
        transpose(square);
        auto write_to = [&](u64* real) {
          VACATE_UNROLL
          for (int row = 0; row < kVectorWords; ++row) {
            if (first_lane + row >= rooms.count) break;
            write_some(real + rooms[first_lane + row] * words, word, square[row], words);
          }
        };
        write_to(plane.real);
        if (plane.copy != nullptr) write_to(plane.copy);
      });
    }
  }

 private:
  struct Plane {
    u64* real;
    u64* copy;
    Pack* staged;
  };

  template <class Visit>
  static VACATE_RULE void each_square(int words, Visit visit) {
    for (int word = 0; word < words; word += kVectorWords) {
      visit(0, word);
      visit(kVectorWords, word);
    }
  }
  static VACATE_RULE u64* half(const Plane& plane, int word, int first_lane) {
    return reinterpret_cast<u64*>(plane.staged + word) + first_lane;
  }

  int words_;
  i64 plane_size_;
  Pack* free_;
  std::array<Plane, kStagedPlanes> ins_{};
  std::array<Plane, kStagedPlanes> outs_{};
  int in_count_ = 0;
  int out_count_ = 0;
};

}  // namespace vacate::cpu::VACATE_LEVEL
