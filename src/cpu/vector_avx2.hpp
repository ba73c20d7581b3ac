// The operations listed in vector.hpp, with AVX2.
#pragma once

namespace vacate::cpu::VACATE_LEVEL {

template <class V>
VACATE_RULE __m256i raw(const V& vector) {
  return __builtin_bit_cast(__m256i, vector);
}
VACATE_RULE Words words_of(__m256i vector) { return __builtin_bit_cast(Words, vector); }

VACATE_RULE Words count_bits(Words words) {
  const __m256i per_nibble =
      _mm256_broadcastsi128_si256(_mm_setr_epi8(0, 1, 1, 2, 1, 2, 2, 3, 1, 2, 2, 3, 2, 3, 3, 4));
  auto count = [&](Words nibbles) {
    return words_of(_mm256_shuffle_epi8(per_nibble, raw(nibbles & 0x0F0F0F0F0F0F0F0FU)));
  };
  return words_of(_mm256_sad_epu8(raw(count(words) + count(words >> 4)), __m256i{}));
}
VACATE_RULE Words multiply_low(Words a, Words b) {
  return words_of(_mm256_mul_epu32(raw(a), raw(b)));
}
VACATE_RULE Words funnel(Words words, Words below, Words bits) {
  return words_of(_mm256_sllv_epi64(raw(words), raw(bits & 63)) |
                  _mm256_srlv_epi64(raw(below), raw(64 - (bits & 63))));
}
VACATE_RULE Words blend(Words flags, Words yes, Words no) {
  return __builtin_bit_cast(Vector<i64>, flags) < 0 ? yes : no;
}
VACATE_RULE Words look_up(const u64* table, Words index, u32 entries) {
  const __m256i halves = raw(index << 1 | index << 33 | u64{1} << 32U);
  const Words first = words_of(_mm256_permutevar8x32_epi32(read<__m256i>(table), halves));
  if (entries == 4) return first;
  const Words second = words_of(_mm256_permutevar8x32_epi32(read<__m256i>(table + 4), halves));
  return (index & 4) == 0 ? first : second;
}

VACATE_RULE Words widen(const u32* from) {
  return words_of(_mm256_cvtepu32_epi64(read<__m128i>(from)));
}
VACATE_RULE __m128i low_halves(Words words) {
  return _mm256_castsi256_si128(
      _mm256_permutevar8x32_epi32(raw(words), _mm256_setr_epi32(0, 2, 4, 6, 0, 0, 0, 0)));
}
VACATE_RULE void narrow(u32* to, Words words) { write(to, low_halves(words)); }
VACATE_RULE void narrow(u8* to, Words words) {
  write(to, _mm_cvtsi128_si32(_mm_shuffle_epi8(low_halves(words), _mm_set1_epi32(0x0C080400))));
}
VACATE_RULE u32 sign_bits(Words words) {
  return _mm256_movemask_pd(_mm256_castsi256_pd(raw(words)));
}

template <class V>
VACATE_RULE V pick(u64 bits, V yes, V no, u32 first = 0) {
  // Calls for the same half of a word share this broadcast.
  const __m256i all = _mm256_set1_epi32(static_cast<int>(bits >> (first & 32U)));
  if constexpr (sizeof(yes[0]) == 4) {
    const __m256i signs =
        _mm256_sllv_epi32(all, raw(Vector<u32>{31, 30, 29, 28, 27, 26, 25, 24} - first % 32));
    return __builtin_bit_cast(
        V, _mm256_blendv_ps(_mm256_castsi256_ps(raw(no)), _mm256_castsi256_ps(raw(yes)),
                            _mm256_castsi256_ps(signs)));
  } else if constexpr (sizeof(yes[0]) == 2) {
    constexpr V kBit{1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
    return (kBit & static_cast<std::uint16_t>(bits >> first)) == kBit ? yes : no;
  } else {
    auto bytes = __builtin_bit_cast(
        V, _mm256_shuffle_epi8(all, raw(Words{0, 1, 2, 3} * 0x0101010101010101U)));
    auto bit = __builtin_bit_cast(V, Words{} + 0x8040201008040201U);
    return (bytes & bit) == bit ? yes : no;
  }
}

template <class V>
VACATE_RULE void write_first(void* to, V vector, u32 bytes) {
  if constexpr (sizeof(vector[0]) == 4) {
    const Vector<int> wanted = Vector<int>{0, 4, 8, 12, 16, 20, 24, 28} < static_cast<int>(bytes);
    _mm256_maskstore_epi32(static_cast<int*>(to), raw(wanted), raw(vector));
  } else {
    std::memcpy(to, &vector, bytes);
  }
}

VACATE_RULE __m256i first_lanes(int count) { return raw(Vector<i64>{0, 1, 2, 3} < count); }
VACATE_RULE Words read_some(const u64* words, int start, int count) {
  const auto* first = reinterpret_cast<const long long*>(words + start);
  return words_of(_mm256_maskload_epi64(first, first_lanes(count - start)));
}
// AMD's masked stores are slower than these.
VACATE_RULE void write_some(u64* words, int start, Words value, int count) {
  if (count - start >= kVectorWords) return write(words + start, value);
  VACATE_UNROLL
  for (int lane = 0; lane < kVectorWords - 1; ++lane) {
    if (start + lane < count) words[start + lane] = value[lane];
  }
}

class Slide {
 public:
  VACATE_RULE explicit Slide(u32 words)
      : from_(raw(Vector<int>{0, 1, 2, 3, 4, 5, 6, 7} - static_cast<int>(2 * words))),
        wraps_(__builtin_bit_cast(Words, Vector<i64>{3, 2, 1, 0} < i64{words})) {}
  VACATE_RULE Words operator()(Words below, Words here) const {
    // The permute takes indices modulo 8, and the words that wrap round come from below.
    const __m256i mixed = raw(blend(wraps_, below, here));
    return words_of(_mm256_permutevar8x32_epi32(mixed, from_));
  }

 private:
  __m256i from_;  ///< halves of words
  Words wraps_;
};

VACATE_RULE CellBytes key_bytes(const float* scores, u32 byte) {
  auto bytes_of = [&](int part) { return raw((keys_of(scores, part) >> 8 * byte) & 255); };
  auto half = [&](int part) {
    const __m256i packed =
        _mm256_packus_epi16(_mm256_packus_epi32(bytes_of(part), bytes_of(part + 1)),
                            _mm256_packus_epi32(bytes_of(part + 2), bytes_of(part + 3)));
    return __builtin_bit_cast(
        Vector<u8>, _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
  };
  return {half(0), half(4)};
}

template <class V>
VACATE_RULE u64 top_bits(V low, V high) {
  return rules::join(_mm256_movemask_epi8(raw(high)), _mm256_movemask_epi8(raw(low)));
}
VACATE_RULE u64 nonzero(const CellBytes& bytes) {
  return ~top_bits(bytes.parts[0] == 0, bytes.parts[1] == 0);
}
VACATE_RULE u64 bit_plane(const CellBytes& bytes, int b) {
  return top_bits(words_of(raw(bytes.parts[0])) << (7 - b), words_of(raw(bytes.parts[1]))
                                                                << (7 - b));
}

}  // namespace vacate::cpu::VACATE_LEVEL
