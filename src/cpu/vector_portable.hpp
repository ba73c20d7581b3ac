// The operations listed in vector.hpp, for any little-endian processor with 128-bit vectors.
#pragma once

namespace vacate::cpu::VACATE_LEVEL {

static_assert(std::endian::native == std::endian::little);

VACATE_RULE Words count_bits(Words words) {
  words -= (words >> 1) & 0x5555555555555555U;
  words = (words & 0x3333333333333333U) + ((words >> 2) & 0x3333333333333333U);
  words = (words + (words >> 4)) & 0x0F0F0F0F0F0F0F0FU;
  words += words >> 8;
  words += words >> 16;
  return (words + (words >> 32)) & 127;
}
VACATE_RULE Words multiply_low(Words a, Words b) {
  return Words{(a[0] & 0xFFFFFFFFU) * (b[0] & 0xFFFFFFFFU),
               (a[1] & 0xFFFFFFFFU) * (b[1] & 0xFFFFFFFFU)};
}
VACATE_RULE Words funnel(Words words, Words below, Words bits) {
  return Words{rules::funnel<u64>(words[0], below[0], bits[0] & 63),
               rules::funnel<u64>(words[1], below[1], bits[1] & 63)};
}
VACATE_RULE Words blend(Words flags, Words yes, Words no) { return (flags & yes) | (~flags & no); }
VACATE_RULE Words look_up(const u64* table, Words index, u32 /*entries*/) {
  return Words{table[index[0]], table[index[1]]};
}

VACATE_RULE Words widen(const u32* from) { return Words{from[0], from[1]}; }
template <class T>
VACATE_RULE void narrow(T* to, Words words) {
  to[0] = static_cast<T>(words[0]);
  to[1] = static_cast<T>(words[1]);
}
VACATE_RULE u32 sign_bits(Words words) { return (words[0] >> 63) | (words[1] >> 63) << 1; }

template <class V>
VACATE_RULE V pick(u64 bits, V yes, V no, u32 first = 0) {
  bits >>= first;
  if constexpr (sizeof(yes[0]) == 4) {
    return (Vector<u32>{1, 2, 4, 8} & static_cast<u32>(bits)) == 0 ? no : yes;
  } else if constexpr (sizeof(yes[0]) == 2) {
    return (V{1, 2, 4, 8, 16, 32, 64, 128} & static_cast<std::uint16_t>(bits)) == 0 ? no : yes;
  } else {
    const auto spread = [](u64 byte) { return (byte & 255) * 0x0101010101010101U; };
    const Words own_bit = Words{spread(bits), spread(bits >> 8U)} & 0x8040201008040201U;
    return __builtin_bit_cast(V, own_bit) == 0 ? no : yes;
  }
}

template <class V>
VACATE_RULE void write_first(void* to, V vector, u32 bytes) {
  std::memcpy(to, &vector, bytes);
}

VACATE_RULE Words read_some(const u64* words, int start, int count) {
  const auto word = [&](int at) { return at < count ? words[at] : 0; };
  return Words{word(start), word(start + 1)};
}
VACATE_RULE void write_some(u64* words, int start, Words value, int count) {
  if (start < count) words[start] = value[0];
  if (start + 1 < count) words[start + 1] = value[1];
}

class Slide {
 public:
  VACATE_RULE explicit Slide(u32 words) : one_word_(Words{} - words) {}
  VACATE_RULE Words operator()(Words below, Words here) const {
    return blend(one_word_, one_word_up(below, here), here);
  }

 private:
  Words one_word_;
};

VACATE_RULE CellBytes key_bytes(const float* scores, u32 byte) {
  std::array<u8, 64> bytes{};
  for (std::size_t cell = 0; cell < bytes.size(); ++cell) {
    bytes[cell] = static_cast<u8>(rules::score_key(read<u32>(scores + cell)) >> 8 * byte);
  }
  return __builtin_bit_cast(CellBytes, bytes);
}

VACATE_RULE u64 bit_plane(const CellBytes& bytes, int b) {
  u64 plane = 0;
  u32 place = 0;
  // The product gathers the low bits of eight bytes in its top byte.
  for (const u64 eight : __builtin_bit_cast(std::array<u64, 8>, bytes)) {
    plane |= (((eight >> b) & 0x0101010101010101U) * 0x0102040810204080U) >> 56U << place;
    place += 8;
  }
  return plane;
}
VACATE_RULE u64 nonzero(CellBytes bytes) {
  for (auto& part : bytes.parts) part = __builtin_bit_cast(Vector<u8>, part != 0);
  return bit_plane(bytes, 0);
}

}  // namespace vacate::cpu::VACATE_LEVEL
