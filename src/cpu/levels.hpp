// The code that is compiled once per instruction set, and the choice between the copies.
#pragma once

#include "cpu/share.hpp"

namespace vacate::cpu {

// A thread's share of the work on a batch, or all of a view's stages.
#define VACATE_DECLARE_LEVEL(level)                          \
  namespace level {                                          \
  void run(const Share& share);                              \
  template <class View>                                      \
  void run(const View& view, rules::i64 rooms, int threads); \
  }
VACATE_DECLARE_LEVEL(avx512)
VACATE_DECLARE_LEVEL(avx2)
VACATE_DECLARE_LEVEL(portable)

/// `level` is supported, and not `best`.
void run_at([[maybe_unused]] Simd level, const auto&... arguments) {
#ifdef VACATE_HAS_AVX512
  if (level == Simd::avx512) return avx512::run(arguments...);
#endif
#ifdef VACATE_HAS_AVX2
  if (level == Simd::avx2) return avx2::run(arguments...);
#endif
#ifdef VACATE_HAS_PORTABLE
  portable::run(arguments...);
#endif
}

}  // namespace vacate::cpu
