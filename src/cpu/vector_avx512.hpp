// The operations listed in vector.hpp, with AVX-512 as on Ice Lake, Zen 4 and later.
#pragma once

namespace vacate::cpu::VACATE_LEVEL {

template <class V>
VACATE_RULE __m512i raw(const V& vector) {
  return __builtin_bit_cast(__m512i, vector);
}
VACATE_RULE Words words_of(__m512i vector) { return __builtin_bit_cast(Words, vector); }

VACATE_RULE Words count_bits(Words words) { return words_of(_mm512_popcnt_epi64(raw(words))); }
VACATE_RULE Words multiply_low(Words a, Words b) {
  return words_of(_mm512_mul_epu32(raw(a), raw(b)));
}
VACATE_RULE Words funnel(Words words, Words below, Words bits) {
  return words_of(_mm512_shldv_epi64(raw(words), raw(below), raw(bits)));
}
VACATE_RULE Words blend(Words flags, Words yes, Words no) { return (flags & yes) | (~flags & no); }
VACATE_RULE Words look_up(const u64* table, Words index, u32 /*entries*/) {
  return words_of(_mm512_permutexvar_epi64(raw(index), read<__m512i>(table)));
}

VACATE_RULE Words widen(const u32* from) {
  return words_of(_mm512_cvtepu32_epi64(read<__m256i>(from)));
}
VACATE_RULE void narrow(u32* to, Words words) { write(to, _mm512_cvtepi64_epi32(raw(words))); }
VACATE_RULE void narrow(u8* to, Words words) {
  _mm_storeu_si64(to, _mm512_cvtepi64_epi8(raw(words)));
}
VACATE_RULE u32 sign_bits(Words words) { return _mm512_movepi64_mask(raw(words)); }

template <class V>
VACATE_RULE V pick(u64 bits, V yes, V no, u32 first = 0) {
  bits >>= first;
  if constexpr (sizeof(yes[0]) == 1) {
    return __builtin_bit_cast(V, _mm512_mask_blend_epi8(bits, raw(no), raw(yes)));
  } else if constexpr (sizeof(yes[0]) == 2) {
    return __builtin_bit_cast(V, _mm512_mask_blend_epi16(bits, raw(no), raw(yes)));
  } else {
    return __builtin_bit_cast(V, _mm512_mask_blend_epi32(bits, raw(no), raw(yes)));
  }
}

template <class V>
VACATE_RULE void write_first(void* to, V vector, u32 bytes) {
  _mm512_mask_storeu_epi8(to, _bzhi_u64(~u64{0}, bytes), raw(vector));
}

VACATE_RULE __mmask8 first_lanes(int count) {
  return _bzhi_u32(0xFF, count < 0 ? 0 : (count < kVectorWords ? count : kVectorWords));
}
VACATE_RULE Words read_some(const u64* words, int start, int count) {
  return words_of(_mm512_maskz_loadu_epi64(first_lanes(count - start), words + start));
}
VACATE_RULE void write_some(u64* words, int start, Words value, int count) {
  _mm512_mask_storeu_epi64(words + start, first_lanes(count - start), raw(value));
}

class Slide {
 public:
  VACATE_RULE explicit Slide(u32 words) : from_(Words{8, 9, 10, 11, 12, 13, 14, 15} - words) {}
  VACATE_RULE Words operator()(Words below, Words here) const {
    return words_of(_mm512_permutex2var_epi64(raw(below), raw(from_), raw(here)));
  }

 private:
  Words from_;
};

VACATE_RULE CellBytes key_bytes(const float* scores, u32 byte) {
  // Byte e of `source` is 4 e + byte, which the permute takes modulo 128.
  constexpr Vector<u32> kKeys{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  const __m512i source = raw((kKeys * 16 + byte) * 0x01010101U + 0x0C080400U);
  auto half = [&](int part) {
    return _mm512_permutex2var_epi8(raw(keys_of(scores, part)), source,
                                    raw(keys_of(scores, part + 1)));
  };
  return __builtin_bit_cast(CellBytes, _mm512_mask_blend_epi64(0xF0, half(0), half(2)));
}

VACATE_RULE u64 nonzero(const CellBytes& bytes) {
  return _mm512_test_epi8_mask(raw(bytes), raw(bytes));
}
VACATE_RULE u64 bit_plane(const CellBytes& bytes, int b) {
  return _mm512_test_epi8_mask(raw(bytes), _mm512_set1_epi8(static_cast<char>(1U << b)));
}

}  // namespace vacate::cpu::VACATE_LEVEL
