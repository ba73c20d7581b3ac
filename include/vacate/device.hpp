// Where a batch lives, and memory there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace vacate {

/// A `cudaStream_t`. Null is the default stream. The CPU ignores it.
using Stream = void*;

struct Device {
  enum class Kind : std::uint8_t { cpu, cuda };
  Kind kind = Kind::cpu;
  int index = 0;

  /// `auto`, `cpu`, `cuda` or `cuda:N`. A GPU that is not there, or that this build has no code
  /// for, is an InputError. `auto` takes the first GPU that fits, else the CPU, and says on
  /// standard error why it passed a GPU over. `cpu` does not touch CUDA.
  static Device parse(std::string_view text);

  [[nodiscard]] bool is_cuda() const { return kind == Kind::cuda; }
  /// `cpu` or `cuda:N`.
  [[nodiscard]] std::string name() const;
  /// The processor's product name.
  [[nodiscard]] std::string hardware() const;
  /// Bytes that can still be allocated.
  [[nodiscard]] std::size_t free_memory() const;
  /// Waits for the work queued on `stream`.
  void synchronize(Stream stream = nullptr) const;
  /// Makes later work on `stream` follow what is queued on every other, by waiting for the whole
  /// device. A stream that is being captured runs nothing and is left alone.
  void follow_other_streams(Stream stream) const;
  /// Whether it is a GPU that multiplies bfloat16 in hardware: sm_80 or later.
  [[nodiscard]] bool has_bfloat16_cores() const;

  bool operator==(const Device&) const = default;
};

/// The CPU's instruction sets. All give the same bits.
enum class Simd : std::uint8_t { best, avx512, avx2, portable };

/// Whether this processor runs that level, and this build has it.
bool supported(Simd level);
/// The level that `Simd::best` stands for on this processor.
Simd best_simd();

/// Zeroed memory on a device, aligned to 64 bytes. More than is free is an InputError.
std::shared_ptr<void> allocate(Device device, std::size_t bytes);
/// Copies between the host and `device`, either way, after the work on `stream`, and waits.
void copy_bytes(Device device, void* to, const void* from, std::size_t bytes, Stream stream);

template <class T>
void upload(Device device, T* to, const std::vector<T>& values, Stream stream = nullptr) {
  copy_bytes(device, to, values.data(), values.size() * sizeof(T), stream);
}
template <class T>
std::vector<T> download(Device device, const T* from, std::size_t count, Stream stream = nullptr) {
  std::vector<T> values(count);
  copy_bytes(device, values.data(), from, count * sizeof(T), stream);
  return values;
}

/// A zeroed array on a device, for callers that bring no tensor library. Copies share the memory.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Device device, std::size_t size)
      : device_(device), size_(size), memory_(allocate(device, size * sizeof(T))) {}
  Buffer(Device device, const std::vector<T>& values) : Buffer(device, values.size()) {
    upload(device_, data(), values);
  }

  [[nodiscard]] T* data() const { return static_cast<T*>(memory_.get()); }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::span<T> span() const { return {data(), size_}; }

  /// Waits for `stream`.
  [[nodiscard]] std::vector<T> to_host(Stream stream = nullptr) const {
    return download(device_, data(), size_, stream);
  }

 private:
  Device device_;
  std::size_t size_ = 0;
  std::shared_ptr<void> memory_;
};

}  // namespace vacate
