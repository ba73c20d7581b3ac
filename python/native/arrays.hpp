// Arrays cross by DLPack. The caller's library (python/vacate/_libraries.py) owns all their
// memory, and a batch's kernels go on that library's current stream.
#pragma once

#include <nanobind/ndarray.h>

#include <algorithm>
#include <optional>
#include <string>

#include "module.hpp"
#include "vacate/device.hpp"

namespace vacate::python {

using Shape = std::vector<std::int64_t>;

/// An array, and its memory for as long as this lives.
struct Shared {
  nb::object array;
  nb::dlpack::dltensor tensor;
  nb::ndarray<nb::ro> capsule;
  bool waits = false;  ///< its library cannot know of work on our stream, so the host must wait

  [[nodiscard]] std::span<const std::int64_t> shape() const {
    return {tensor.shape, static_cast<std::size_t>(tensor.ndim)};
  }
  [[nodiscard]] bool has_shape(std::initializer_list<std::int64_t> sizes) const {
    return std::ranges::equal(shape(), sizes);
  }
  template <class T>
  [[nodiscard]] std::span<T> span() const {
    if (!array.is_valid()) return {};
    std::size_t bytes = tensor.dtype.bits / 8;
    for (const std::int64_t size : shape()) bytes *= size;
    return {reinterpret_cast<T*>(static_cast<std::byte*>(tensor.data) + tensor.byte_offset),
            bytes / sizeof(T)};
  }
};

/// What the rooms read an array as.
enum class Element : std::uint8_t { flag, byte, word, real };

class Arrays {
 public:
  /// With no `library`, NumPy on the CPU and PyTorch on a GPU.
  Arrays(const std::optional<std::string>& library, Device device);

  [[nodiscard]] const std::string& library() const { return name_; }
  [[nodiscard]] nb::handle adapter() const { return library_; }

  /// The library's current stream, on which work now follows all the earlier work.
  Stream enter();
  /// The same for any stream.
  void move_to(Stream stream);

  /// A Python callable that returns a new array.
  [[nodiscard]] nb::object maker(const Shape& shape, std::string_view dtype) const;
  /// Any library's array, ready for work on the stream that was entered. What is no array is a
  /// TypeError, and an array on another device an InputError.
  [[nodiscard]] Shared share(nb::handle array, const char* name = "an output") const;
  [[nodiscard]] bool can_move() const { return !overwriting_.is_none(); }
  /// Finds where a kept output of so many bytes is now, and tells autograd that it will be written.
  /// One that was resized or reordered is an InputError.
  void renew(Shared& kept, std::size_t bytes) const;
  /// `shared` itself if the rooms can read it as it is, else a contiguous copy of the right type.
  [[nodiscard]] Shared conform(Shared shared, Element element, const char* name) const;

 private:
  struct Exchange;

  Device device_;
  std::string name_;
  nb::object library_;
  nb::object array_type_;
  nb::object current_stream_;  ///< None for a library that has no streams
  nb::object overwriting_;     ///< None for one whose arrays stay where they are
  const Exchange* exchange_ = nullptr;
  std::optional<Stream> stream_;
};

[[noreturn]] void refuse_shape(const Shared& shared, const char* name, std::string_view expected);

/// A NumPy array that owns `values`.
template <class T>
nb::object to_numpy(std::vector<T> values, const std::vector<std::size_t>& shape) {
  auto* owned = new std::vector<T>(std::move(values));
  const nb::capsule owner(owned, [](void* p) noexcept { delete static_cast<std::vector<T>*>(p); });
  return nb::ndarray<nb::numpy, T>(owned->data(), shape.size(), shape.data(), owner).cast();
}

}  // namespace vacate::python
