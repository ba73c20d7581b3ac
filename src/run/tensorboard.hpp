// TensorBoard's event files: a run of records, each a protocol buffer between checksums.
#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>

namespace vacate::tensorboard {

template <class Number>
std::string bytes_of(Number number) {
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

/// CRC-32C, rotated and offset as the format asks.
inline std::string checksum(const std::string& bytes) {
  std::uint32_t crc = ~0U;
  for (const unsigned char byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1U) ^ ((crc & 1U) * 0x82f63b78U);
  }
  return bytes_of(std::rotr(~crc, 15) + 0xa282ead8U);
}

inline std::string varint(std::uint64_t number) {
  std::string bytes;
  for (; number >= 128; number >>= 7U) bytes += static_cast<char>(number | 128U);
  return bytes + static_cast<char>(number);
}

enum Wire : std::uint8_t { kVarint = 0, kDouble = 1, kSized = 2, kFloat = 5 };

inline std::string field(unsigned number, Wire wire, const std::string& value) {
  return varint(number << 3U | wire) + (wire == kSized ? varint(value.size()) : "") + value;
}

/// `time` is in seconds since 1970.
inline std::string event(double time, const std::string& fields) {
  const std::string message = field(1, kDouble, bytes_of(time)) + fields;
  const std::string length = bytes_of(std::uint64_t{message.size()});
  return length + checksum(length) + message + checksum(message);
}

inline std::string first_event(double time) {
  return event(time, field(3, kSized, "brain.Event:2"));
}

/// Those of `values` that are not NaN.
inline std::string scalars(double time, std::uint64_t step, std::span<const std::string> tags,
                           std::span<const double> values) {
  std::string summary;
  for (std::size_t i = 0; i < tags.size(); ++i) {
    if (std::isnan(values[i])) continue;
    const std::string value = bytes_of(static_cast<float>(values[i]));
    summary += field(1, kSized, field(1, kSized, tags[i]) + field(2, kFloat, value));
  }
  return event(time, field(2, kVarint, varint(step)) + field(5, kSized, summary));
}

}  // namespace vacate::tensorboard
