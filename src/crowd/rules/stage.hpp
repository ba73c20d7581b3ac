// A crowd's turn is a list of *stages*, each written once for both back ends.
//
// A stage is made for one room, `Stage(view, room)`. If it is `due()`, `run<Lanes>(index)` is
// called for the indices below `Stage::items(view)`, in any order. It sees the finished work of the
// stages before it. `Lanes` is `OneLane` in a CUDA thread; on the CPU it is a SIMD register's worth
// of neighbouring cells, of which `index` is the first.
//
// Floats give the same bits everywhere, since these files are compiled without fused multiply-adds
// and call no library function.
#pragma once

#include "rules/random.hpp"

namespace vacate::crowd {

using rules::Batch;
using rules::i64;
using rules::u32;
using rules::u64;
using rules::u8;
using i32 = std::int32_t;
using Clock = rules::Clock<u32>;

/// What a lane holds: one item for the whole register, a cell in 32 bits, or a cell in 8.
enum class Grain : u8 { item, word, byte };

template <class... Stage>
struct Stages {};

/// Two random words for a cell.
template <class Int>
struct Luck {
  Int first;
  Int second;
};

/// The operations on lanes. Arithmetic, comparisons and `?:` are the language's own.
struct OneLane {
  using Int = u32;
  using Signed = i32;
  using Real = float;
  using Byte = u32;

  static VACATE_RULE Int read(const u32* from) { return *from; }
  static VACATE_RULE Real read(const float* from) { return *from; }
  static VACATE_RULE Byte read(const u8* from) { return *from; }
  static VACATE_RULE Int widen(const u8* from) { return *from; }
  template <class T, class Value>
  static VACATE_RULE void write(T* to, Value value) {
    *to = static_cast<T>(value);
  }
  /// These two write at most `room_for` bytes.
  static VACATE_RULE void write_some(u8* to, Byte value, u32 /*room_for*/) { write(to, value); }
  static VACATE_RULE void narrow(u8* to, Int value, u32 /*room_for*/ = 64) { write(to, value); }

  /// The low bits of `bits` stand for the lanes.
  static VACATE_RULE bool any(u64 bits) { return (bits & 1U) != 0; }
  template <class Value>
  static VACATE_RULE Value pick(u64 bits, Value yes, Value no) {
    return any(bits) ? yes : no;
  }
  /// Calls visit(lane) where the byte is not zero.
  template <class Visit>
  static VACATE_RULE void each(Byte flags, Visit visit) {
    if (flags != 0) visit(0U);
  }

  static VACATE_RULE Real to_real(Signed value) { return static_cast<Real>(value); }
  static VACATE_RULE Signed truncate(Real value) { return static_cast<Signed>(value); }

  /// Cells 2k and 2k + 1 share the draw of block k.
  static VACATE_RULE Luck<Int> luck(const Batch& batch, const Clock& clock, u32 cell) {
    const rules::Draw<u32> x = rules::draw(batch, clock, rules::Purpose::wish, 0, cell / 2);
    return cell % 2 == 0 ? Luck<Int>{x.x0, x.x1} : Luck<Int>{x.x2, x.x3};
  }
};

/// The bits of a packed plane from `cell` to the end of its word.
VACATE_RULE u64 bits_from(const u64* plane, u32 cell) { return plane[cell / 64] >> cell % 64; }

/// Exponents are fixed-point numbers with so many bits after the point.
inline constexpr int kExponentBits = 16;
inline constexpr double kExponentOfE = 1.4426950408889634 * (1 << kExponentBits);
inline constexpr i32 kLeastExponent = -100 * (1 << kExponentBits);

/// Two to an exponent from `kLeastExponent` to 0, within 3 parts in a million.
template <class L>
VACATE_RULE typename L::Real power_of_two(typename L::Signed exponent) {
  using Int = typename L::Int;
  using Real = typename L::Real;
  using Signed = typename L::Signed;
  constexpr float kUnit = 1.0F / (1 << kExponentBits);
  Signed fraction = exponent & ((1 << kExponentBits) - 1);
  Real x = L::to_real(fraction);
  Real sum =
      x * (0.01342668F * kUnit * kUnit * kUnit * kUnit) + 0.05224243F * kUnit * kUnit * kUnit;
  sum = sum * x + 0.24128021F * kUnit * kUnit;
  sum = sum * x + 0.69304484F * kUnit;
  sum = sum * x + 1.0F;
  Int whole = __builtin_bit_cast(Int, exponent - fraction) << (23 - kExponentBits);
  return __builtin_bit_cast(Real, __builtin_bit_cast(Int, sum) + whole);
}

/// From 0 up to, and not including, 1.
template <class L>
VACATE_RULE typename L::Real uniform(typename L::Int random) {
  return L::to_real(__builtin_bit_cast(typename L::Signed, random >> 8U)) * 0x1p-24F;
}

}  // namespace vacate::crowd
