// One SIMD register of the instruction set that this file is compiled for, and the few operations
// that compiler vector types do not express well. VACATE_LEVEL names the set.
#pragma once

#include <cstring>
#include <utility>

#if defined(__AVX2__)
#include <immintrin.h>
#endif

#include "rules/select.hpp"

namespace vacate::cpu::VACATE_LEVEL {

using rules::i64;
using rules::u32;
using rules::u64;
using rules::u8;

#if defined(__AVX512F__)
inline constexpr int kVectorBytes = 64;
#elif defined(__AVX2__)
inline constexpr int kVectorBytes = 32;
#else
inline constexpr int kVectorBytes = 16;
#endif

template <class T, int kCount>
struct VectorOf {
  using Type [[gnu::vector_size(sizeof(T) * kCount)]] = T;
};
template <class T, int kCount = kVectorBytes / sizeof(T)>
using Vector = typename VectorOf<T, kCount>::Type;

using Words = Vector<u64>;
inline constexpr int kVectorWords = kVectorBytes / 8;
/// A byte for each of a word's 64 cells.
struct CellBytes {
  std::array<Vector<u8>, 64 / kVectorBytes> parts;
};

template <class V>
VACATE_RULE V read(const void* from) {
  V value;
  std::memcpy(&value, from, sizeof(V));
  return value;
}
template <class V>
VACATE_RULE void write(void* to, const V& value) {
  std::memcpy(to, &value, sizeof(V));
}

/// `here` shifted up by a word, filled from `below`.
VACATE_RULE Words one_word_up(Words below, Words here) {
  return [&]<int... kLane>(std::integer_sequence<int, kLane...>) {
    return __builtin_shufflevector(below, here, (kVectorWords - 1 + kLane)...);
  }(std::make_integer_sequence<int, kVectorWords>{});
}

/// The keys of the scores in register `part` of 64.
VACATE_RULE Vector<u32> keys_of(const float* scores, std::ptrdiff_t part) {
  return rules::score_key(read<Vector<u32>>(scores + part * (kVectorBytes / 4)));
}

}  // namespace vacate::cpu::VACATE_LEVEL

// Each of these defines:
//   count_bits(words)           per lane
//   multiply_low(a, b)          per lane, the 64-bit product of the low halves
//   funnel(words, below, bits)   each word shifted up by its `bits` modulo 64, filled from `below`
//   blend(flags, yes, no)   by flags that are all ones or zero
//   look_up(table, index, n)    per lane, of the n (4 or 8) words at `table`; 8 may be read
//   widen(from), narrow(to, w)  a lane from or to each u32, or to each u8
//   sign_bits(words)            bit l is the top bit of lane l
//   pick(bits, yes, no, first)  element e from `yes` if bit first + e is set; whole registers apart
//   write_first(to, v, bytes)   only the first bytes of v
//   read_some(words, start, n), write_some(words, start, w, n)   from `start`, but not from n on
//   Slide(words)(below, here)   `here` shifted up by less than a register, filled from `below`
//   key_bytes(scores, byte)     that byte of the keys of 64 scores
//   nonzero(bytes), bit_plane(bytes, b)   a bit per cell
#if defined(__AVX512F__)
#include "cpu/vector_avx512.hpp"
#elif defined(__AVX2__)
#include "cpu/vector_avx2.hpp"
#else
#include "cpu/vector_portable.hpp"
#endif
