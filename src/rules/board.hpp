// The rules are templates over a *board*: the words of bit planes that one worker holds. A board
// may be one room per SIMD lane or CUDA thread, a tile of a large room, or a worker's share of one.
//
//   Word, Int     64 bits and 32 bits in every lane
//   Count         32 bits per room: Int if lanes are rooms, else a scalar
//   Plane         Words indexed by slot; plane(k) is the k-th of kBoardPlanes
//   each(f)       calls f(slot) for every slot
//   load, store   a slot of this room in an [N, K] array; words outside the room load as 0
//   state(batch)  the arrays that hold this room now, and after its next step
//   own(slot)     the bits that are cells and are this board's to count and to store
//   plan(p, slot), plan(p, direction, slot)   a word of plane p, or p + direction, of the plan
//   block(slot)   the word's index within the room
//   get(array)    this room's element of an [N] array; number() is its index
//   heading(d)    the Heading of a move in direction d; Headings subtract, and Heading{} stays put
//   shift(heading, source, sink)   rotates the plane source(slot) by a heading or the difference
//                 of two, and calls sink(slot, word) with it; no bit is lost at the ends
//   sum(Int), any(flag)   over all the workers that share the room
//
// Locals of these types, and lambdas, are not const: GCC 12 would keep them in memory.
//
// This file gives the operations on a single lane. SIMD types overload them.
#pragma once

#include <bit>

#include "rules/batch.hpp"

#if defined(__CUDACC__)
#define VACATE_RULE __device__ __forceinline__
#define VACATE_UNROLL _Pragma("unroll")
#define VACATE_ROLLED _Pragma("unroll 1")
#elif defined(__SANITIZE_ADDRESS__) && !defined(VACATE_LEVEL)
// The kernels' host-side tests, where inlining only slows the compiler down.
#define VACATE_RULE inline
#define VACATE_UNROLL
#define VACATE_ROLLED
#else
// Always inlined, so that the linker cannot share one instruction set's copy with another.
#define VACATE_RULE __attribute__((always_inline)) inline
#define VACATE_UNROLL _Pragma("GCC unroll 16")
#endif

namespace vacate::rules {

inline constexpr int kBoardPlanes = 10;

VACATE_RULE u32 popcount(u64 word) {
#if defined(__CUDACC__)
  return __popcll(word);
#else
  return std::popcount(word);
#endif
}

VACATE_RULE bool any_lane(bool flag) { return flag; }

template <class T>
VACATE_RULE T choose(bool flag, const T& yes, const T& no) {
  return flag ? yes : no;
}

template <class Flag, class T>
VACATE_RULE T when(const Flag& flag, const T& value) {
  return choose(flag, value, T{});
}

template <class Int>
struct Product {
  Int high;
  Int low;  ///< in SIMD lanes the bits above 32 are junk until `low_half` clears them
};

VACATE_RULE Product<u32> multiply(u32 a, u32 b) {
  const u64 product = u64{a} * b;
  return {static_cast<u32>(product >> 32U), static_cast<u32>(product)};
}

VACATE_RULE u32 low_half(u32 value) { return value; }
VACATE_RULE u64 join(u32 high, u32 low) { return u64{high} << 32U | low; }
VACATE_RULE double to_real(u32 count) { return count; }

/// Of an index into `kDirections`.
VACATE_RULE u32 opposite(u32 direction) { return direction ^ 2U; }

/// `Element` is float, or the bits of a bfloat16, rounded to nearest or even.
template <class Element>
VACATE_RULE Element element_of(float value) {
  if constexpr (sizeof(Element) == sizeof(float)) {
    return value;
  } else {
    const auto bits = std::bit_cast<u32>(value);
    return static_cast<Element>((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
  }
}

/// A word of a plane shifted up by `bits` (0 to 63), filled from the word below it.
template <class Word>
VACATE_RULE Word funnel(const Word& word, const Word& below, u32 bits) {
  return word << bits | (below >> 1U) >> (63 - bits);
}

/// The bits of word `block` of a room that are cells.
VACATE_RULE u64 cells_of_word(const Batch& batch, u32 block) {
  if (block + 1 == batch.words) return batch.last_word;
  return block < batch.words ? ~u64{0} : 0;
}

/// Each is [1 or 3, N, K], like `Batch::state`.
struct StateArrays {
  u64* now;
  u64* next;
};

/// The per-room arrays of a single room.
struct OneRoom {
  using Count = u32;
  i64 room;

  [[nodiscard]] VACATE_RULE u32 number() const { return static_cast<u32>(room); }
  template <class T>
  VACATE_RULE T get(const T* array) const {
    return array[room];
  }
  template <class T, class Value>
  VACATE_RULE void set(T* array, Value value) const {
    array[room] = static_cast<T>(value);
  }
  [[nodiscard]] VACATE_RULE StateArrays state(const Batch& batch) const {
    if (batch.twin == nullptr) return {batch.state, batch.state};
    if (batch.in_twin[room] == 0) return {batch.state, batch.twin};
    return {batch.twin, batch.state};
  }
  /// Index of the room's plan in `Plans::words`.
  [[nodiscard]] VACATE_RULE i64 plan_offset(const Batch& batch) const {
    return batch.plans.count > 1 ? batch.plan[room] * batch.plans.plan_stride : 0;
  }
};

}  // namespace vacate::rules
