// The lanes that the rules compute on: two registers, so that their long chains of dependent
// instructions overlap. Words, 32-bit numbers and flags (all ones or zero) each take a 64-bit lane.
#pragma once

#include "cpu/vector.hpp"

namespace vacate::cpu::VACATE_LEVEL {

inline constexpr int kLanes = 2 * kVectorWords;

struct Pack {
  Words a;
  Words b;

  Pack() = default;
  VACATE_RULE Pack(Words first, Words second) : a(first), b(second) {}
  // The rules mix scalars into lane arithmetic.
  VACATE_RULE Pack(u64 value) : a(Words{} + value), b(a) {}  // NOLINT(*-explicit-*)

  /// Lane l holds value(l).
  template <class Value>
  static VACATE_RULE Pack of(Value value) {
    return [&]<int... kLane>(std::integer_sequence<int, kLane...>) {
      return Pack{Words{u64{value(kLane)}...}, Words{u64{value(kVectorWords + kLane)}...}};
    }(std::make_integer_sequence<int, kVectorWords>{});
  }
  static VACATE_RULE Pack lane_numbers() {
    return of([](int lane) { return static_cast<u64>(lane); });
  }
  static VACATE_RULE Pack load(const u64* from) {
    return {read<Words>(from), read<Words>(from + kVectorWords)};
  }
  VACATE_RULE void store(u64* to) const {
    write(to, a);
    write(to + kVectorWords, b);
  }
  [[nodiscard]] VACATE_RULE std::array<u64, kLanes> lanes() const {
    std::array<u64, kLanes> values;  // NOLINT(*-member-init): filled on the next line
    store(values.data());
    return values;
  }
};

VACATE_RULE Pack operator&(const Pack& x, const Pack& y) { return {x.a & y.a, x.b & y.b}; }
VACATE_RULE Pack operator|(const Pack& x, const Pack& y) { return {x.a | y.a, x.b | y.b}; }
VACATE_RULE Pack operator^(const Pack& x, const Pack& y) { return {x.a ^ y.a, x.b ^ y.b}; }
VACATE_RULE Pack operator+(const Pack& x, const Pack& y) { return {x.a + y.a, x.b + y.b}; }
VACATE_RULE Pack operator-(const Pack& x, const Pack& y) { return {x.a - y.a, x.b - y.b}; }
VACATE_RULE Pack operator~(const Pack& x) { return {~x.a, ~x.b}; }
VACATE_RULE Pack operator<<(const Pack& x, const Pack& y) { return {x.a << y.a, x.b << y.b}; }
VACATE_RULE Pack operator>>(const Pack& x, const Pack& y) { return {x.a >> y.a, x.b >> y.b}; }
VACATE_RULE Pack operator<<(const Pack& x, u32 bits) { return {x.a << bits, x.b << bits}; }
VACATE_RULE Pack operator>>(const Pack& x, u32 bits) { return {x.a >> bits, x.b >> bits}; }

VACATE_RULE Pack operator==(const Pack& x, const Pack& y) {
  return {__builtin_bit_cast(Words, x.a == y.a), __builtin_bit_cast(Words, x.b == y.b)};
}
VACATE_RULE Pack operator!=(const Pack& x, const Pack& y) { return ~(x == y); }
/// Signed, which AVX2 compares in one instruction; numbers stay below 2^32.
VACATE_RULE Pack operator<(const Pack& x, const Pack& y) {
  auto less = [](Words p, Words q) {
    return __builtin_bit_cast(
        Words, __builtin_bit_cast(Vector<i64>, p) < __builtin_bit_cast(Vector<i64>, q));
  };
  return {less(x.a, y.a), less(x.b, y.b)};
}
VACATE_RULE Pack operator&&(const Pack& x, const Pack& y) { return x & y; }
VACATE_RULE Pack operator||(const Pack& x, const Pack& y) { return x | y; }
VACATE_RULE Pack operator!(const Pack& x) { return ~x; }

VACATE_RULE Pack choose(const Pack& flag, const Pack& yes, const Pack& no) {
  return {blend(flag.a, yes.a, no.a), blend(flag.b, yes.b, no.b)};
}
VACATE_RULE Pack when(const Pack& flag, const Pack& value) { return flag & value; }
VACATE_RULE Pack when(bool flag, const Pack& value) { return value & (u64{0} - u64{flag}); }
/// Bit l says whether the flag is set in lane l.
VACATE_RULE u32 lanes_set(const Pack& flag) {
  return sign_bits(flag.a) | sign_bits(flag.b) << kVectorWords;
}
VACATE_RULE bool any_lane(const Pack& flag) { return sign_bits(flag.a | flag.b) != 0; }
VACATE_RULE u32 sum_lanes(const Pack& x) {
  const Words both = x.a + x.b;
  u64 sum = 0;
  for (int lane = 0; lane < kVectorWords; ++lane) sum += both[lane];
  return static_cast<u32>(sum);
}
/// Calls visit(lane) for each bit of `lanes`.
template <class Visit>
VACATE_RULE void each_lane(u32 lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) visit(__builtin_ctz(lanes));
}

VACATE_RULE Pack popcount(const Pack& x) { return {count_bits(x.a), count_bits(x.b)}; }
VACATE_RULE Pack funnel(const Pack& x, const Pack& below, const Pack& bits) {
  return {funnel(x.a, below.a, bits.a), funnel(x.b, below.b, bits.b)};
}
VACATE_RULE rules::Product<Pack> multiply(const Pack& x, u32 factor) {
  const Words by = Words{} + factor;
  Pack product{multiply_low(x.a, by), multiply_low(x.b, by)};
  return {product >> 32U, product};
}
VACATE_RULE Pack low_half(const Pack& x) { return x & u64{0xFFFFFFFFU}; }
VACATE_RULE Pack join(const Pack& high, const Pack& low) { return high << 32U | low_half(low); }

struct Reals {
  Vector<double> a;
  Vector<double> b;
};
VACATE_RULE Reals operator+(const Reals& x, const Reals& y) { return {x.a + y.a, x.b + y.b}; }
VACATE_RULE Reals operator*(const Reals& x, double y) { return {x.a * y, x.b * y}; }

/// Puts the count in the mantissa of 2^52, as only AVX-512 converts 64-bit integers.
VACATE_RULE Reals to_real(const Pack& count) {
  Pack offset = count | u64{0x4330000000000000U};
  return {__builtin_bit_cast(Vector<double>, offset.a) - 0x1p52,
          __builtin_bit_cast(Vector<double>, offset.b) - 0x1p52};
}

// From and to kLanes consecutive elements.
VACATE_RULE Pack load_lanes(const u64* from) { return Pack::load(from); }
VACATE_RULE Pack load_lanes(const u32* from) { return {widen(from), widen(from + kVectorWords)}; }
VACATE_RULE Reals load_lanes(const double* from) {
  return {read<Vector<double>>(from), read<Vector<double>>(from + kVectorWords)};
}
VACATE_RULE void store_lanes(u64* to, const Pack& x) { x.store(to); }
template <class Narrow>
VACATE_RULE void store_lanes(Narrow* to, const Pack& x) {
  narrow(to, x.a);
  narrow(to + kVectorWords, x.b);
}
template <class Real>
VACATE_RULE void store_lanes(Real* to, const Reals& x) {
  write(to, __builtin_convertvector(x.a, Vector<Real, kVectorWords>));
  write(to + kVectorWords, __builtin_convertvector(x.b, Vector<Real, kVectorWords>));
}

/// A plane in a thread's workspace.
struct PackArray {
  Pack* packs;
  VACATE_RULE Pack& operator[](int slot) const { return packs[slot]; }
};

}  // namespace vacate::cpu::VACATE_LEVEL
