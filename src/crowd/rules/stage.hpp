// The arithmetic of the crowds' stages.
#pragma once

#include "rules/stage.hpp"

namespace vacate::crowd {

using rules::Batch;
using rules::Grain;
using rules::i32;
using rules::i64;
using rules::Luck;
using rules::OneLane;
using rules::Stages;
using rules::u32;
using rules::u64;
using rules::u8;
using Clock = rules::Clock<u32>;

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
