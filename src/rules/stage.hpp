// Work that needs no shifts is a list of *stages* over a *view* of plain pointers, each written
// once for both back ends. `stages_of(view)` gives the list, and rooms/dispatch.hpp runs it.
//
// A stage is made for one room, `Stage(view, room)`. If it is `due()`, `run<Lanes>(index)` is
// called for the indices below `Stage::items(view)`, in any order. It sees the finished work of the
// stages before it. `Lanes` is `OneLane` in a CUDA thread; on the CPU it is a SIMD register's worth
// of neighbouring cells, of which `index` is the first.
//
// Floats give the same bits everywhere, since stages are compiled without fused multiply-adds and
// call no library function.
#pragma once

#include "rules/random.hpp"

namespace vacate::rules {

using i32 = std::int32_t;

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
  static VACATE_RULE Luck<Int> luck(const Batch& batch, const Clock<u32>& clock, u32 cell) {
    const Draw<u32> x = draw(batch, clock, Purpose::wish, 0, cell / 2);
    return cell % 2 == 0 ? Luck<Int>{x.x0, x.x1} : Luck<Int>{x.x2, x.x3};
  }
};

}  // namespace vacate::rules
