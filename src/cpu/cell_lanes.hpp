// `OneLane`'s operations (see rules/stage.hpp) on a SIMD register of neighbouring cells.
#pragma once

#include "cpu/vector.hpp"
#include "rules/stage.hpp"

namespace vacate::cpu::VACATE_LEVEL {

/// Philox's words, each in the low half of a 64-bit lane. The high halves hold junk.
struct Blocks {
  Words lanes;
  VACATE_RULE Blocks(Words words) : lanes(words) {}
  VACATE_RULE Blocks(u64 word) : lanes(Words{} + word) {}
  friend VACATE_RULE Blocks operator^(const Blocks& a, const Blocks& b) {
    return a.lanes ^ b.lanes;
  }
  friend VACATE_RULE Blocks operator|(const Blocks& a, u32 b) { return a.lanes | b; }
  friend VACATE_RULE rules::Product<Blocks> multiply(const Blocks& a, u32 b) {
    const Words product = multiply_low(a.lanes, Words{} + b);
    return {product >> 32U, product};
  }
};

struct CellLanes {
  using Int = Vector<u32>;
  using Signed = Vector<rules::i32>;
  using Real = Vector<float>;
  using Byte = Vector<u8>;
  static constexpr u32 kWords = kVectorBytes / 4;
  using Narrow = Vector<u8, kWords>;

  template <class T>
  static VACATE_RULE Vector<T> read(const T* from) {
    return VACATE_LEVEL::read<Vector<T>>(from);
  }
  template <class T>
  static VACATE_RULE void write(T* to, Vector<T> value) {
    VACATE_LEVEL::write(to, value);
  }
  static VACATE_RULE void write_some(u8* to, Byte value, u32 room_for) {
    if (room_for >= kVectorBytes) return write(to, value);
    write_first(to, value, room_for);
  }

  // GCC 12 would convert these an element at a time.
  static VACATE_RULE Int widen(const u8* from) {
#if defined(__AVX512F__)
    return __builtin_bit_cast(Int, _mm512_cvtepu8_epi32(VACATE_LEVEL::read<__m128i>(from)));
#elif defined(__AVX2__)
    return __builtin_bit_cast(Int, _mm256_cvtepu8_epi32(_mm_loadu_si64(from)));
#else
    return Int{from[0], from[1], from[2], from[3]};
#endif
  }
  static VACATE_RULE Narrow low_bytes(Int value) {
#if defined(__AVX512F__)
    return __builtin_bit_cast(Narrow, _mm512_cvtepi32_epi8(raw(value)));
#elif defined(__AVX2__)
    const __m128i halves = _mm_packus_epi32(_mm256_castsi256_si128(raw(value)),
                                            _mm256_extracti128_si256(raw(value), 1));
    return __builtin_bit_cast(Narrow, _mm_cvtsi128_si64(_mm_packus_epi16(halves, halves)));
#else
    return __builtin_convertvector(value, Narrow);
#endif
  }
  static VACATE_RULE void narrow(u8* to, Int value, u32 room_for = kWords) {
    const Narrow bytes = low_bytes(value);
    if (room_for >= kWords) return VACATE_LEVEL::write(to, bytes);
    for (u32 lane = 0; lane < room_for; ++lane) to[lane] = bytes[lane];
  }

  static VACATE_RULE bool any(u64 bits) { return (bits & ((1U << kWords) - 1)) != 0; }
  template <class Value>
  static VACATE_RULE Value pick(u64 bits, Value yes, Value no) {
    return VACATE_LEVEL::pick(bits, yes, no);
  }
  template <class Visit>
  static VACATE_RULE void each(Byte flags, Visit visit) {
    for (u64 bits = nonzero(CellBytes{{flags}}); bits != 0; bits &= bits - 1) {
      visit(static_cast<u32>(__builtin_ctzll(bits)));
    }
  }

  static VACATE_RULE Real to_real(Signed value) { return __builtin_convertvector(value, Real); }
  static VACATE_RULE Signed truncate(Real value) { return __builtin_convertvector(value, Signed); }

  static VACATE_RULE rules::Luck<Int> luck(const rules::Batch& batch,
                                           const rules::Clock<u32>& clock, u32 cell) {
    constexpr u64 kLanes[] = {0, 1, 2, 3, 4, 5, 6, 7};
    rules::Draw<Blocks> x =
        rules::draw(batch, clock, rules::Purpose::wish, 0, Blocks(read(kLanes) + cell / 2));
    auto weave = [](const Blocks& even, const Blocks& odd) {
      return __builtin_bit_cast(Int, (even.lanes & 0xFFFFFFFFU) | odd.lanes << 32U);
    };
    return {weave(x.x0, x.x2), weave(x.x1, x.x3)};
  }
};

}  // namespace vacate::cpu::VACATE_LEVEL
