#include "arrays.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <format>

#include "vacate/error.hpp"

namespace vacate::python {

/// DLPack's `DLPackExchangeAPI`. PyTorch answers through it far sooner than through `__dlpack__`.
struct Arrays::Exchange {
  std::uint32_t major_version;
  std::uint32_t minor_version;
  void* unused[4];
  int (*view)(void* array, nb::dlpack::dltensor* out);
  int (*current_stream)(int device_type, std::int32_t device_id, Stream* out);
};

namespace {

using nb::dlpack::dtype_code;

nb::module_ libraries() { return nb::module_::import_("vacate._libraries"); }

bool is_contiguous(const Shared& shared) {
  const nb::dlpack::dltensor& tensor = shared.tensor;
  const auto address = reinterpret_cast<std::uintptr_t>(tensor.data) + tensor.byte_offset;
  if (address % (tensor.dtype.bits / 8) != 0) return false;
  std::int64_t stride = 1;
  for (int axis = tensor.ndim - 1; axis >= 0 && tensor.strides != nullptr; --axis) {
    if (tensor.shape[axis] != 1 && tensor.strides[axis] != stride) return false;
    stride *= tensor.shape[axis];
  }
  return true;
}

void check_device(nb::dlpack::device where, Device device, const char* name) {
  const bool host = where.device_type == nb::device::cpu::value ||
                    where.device_type == nb::device::cuda_host::value;
  const bool cuda = where.device_type == nb::device::cuda::value;
  if (device.is_cuda() ? cuda && where.device_id == device.index : host) return;
  const std::string place = host   ? "cpu"
                            : cuda ? std::format("cuda:{}", where.device_id)
                                   : "another kind of device";
  throw InputError(std::format("the array for {} is on {} and the rooms are on {}: move it there",
                               name, place, device.name()));
}

[[noreturn]] void refuse_object(nb::handle object, const char* name) {
  throw nb::type_error(std::format("{} must be an array of numbers that DLPack can share, such as "
                                   "NumPy's or PyTorch's; this {} is not",
                                   name, nb::inst_name(object).c_str())
                           .c_str());
}

}  // namespace

Arrays::Arrays(const std::optional<std::string>& library, Device device)
    : device_(device),
      name_(library.value_or(device.is_cuda() ? "torch" : "numpy")),
      library_(libraries().attr("library")(name_, device.name())),
      array_type_(library_.attr("array_type")),
      current_stream_(library_.attr("current_stream")),
      overwriting_(library_.attr("overwriting")) {
  if (name_ == "torch") {
    exchange_ = static_cast<const Exchange*>(PyCapsule_GetPointer(
        nb::object(array_type_.attr("__dlpack_c_exchange_api__")).ptr(), "dlpack_exchange_api"));
    if (exchange_ == nullptr) throw nb::python_error();
    if (exchange_->major_version != 1) throw InputError("this PyTorch's DLPack is not version 1");
  }
}

Stream Arrays::enter() {
  Stream stream = nullptr;
  if (!device_.is_cuda()) return stream;
  if (exchange_ != nullptr) {
    if (exchange_->current_stream(nb::device::cuda::value, device_.index, &stream) != 0) {
      throw nb::python_error();
    }
  } else if (!current_stream_.is_none()) {
    stream = reinterpret_cast<Stream>(nb::cast<std::uintptr_t>(current_stream_()));
  }
  move_to(stream);
  return stream;
}

void Arrays::move_to(Stream stream) {
  if (stream_.value_or(stream) != stream) {
    const Unlocked unlocked;
    device_.follow_other_streams(stream);
  }
  stream_ = stream;
}

nb::object Arrays::maker(const Shape& shape, std::string_view dtype) const {
  return library_.attr("maker")(nb::tuple(nb::cast(shape)), dtype);
}

Shared Arrays::share(nb::handle array, const char* name) const {
  Shared shared{nb::borrow(array)};
  const bool own =
      (exchange_ != nullptr || device_.is_cuda()) && nb::isinstance(array, array_type_);
  shared.waits = device_.is_cuda() && (!own || current_stream_.is_none());
  if (own && exchange_ != nullptr) {
    if (exchange_->view(array.ptr(), &shared.tensor) != 0) throw nb::python_error();
    check_device(shared.tensor.device, device_, name);
    return shared;
  }
  nb::object source = shared.array;
  if (device_.is_cuda()) {
    // nanobind names no stream, so the producer is told here which one must wait for its work.
    if (!nb::hasattr(array, "__dlpack_device__")) refuse_object(array, name);
    const nb::object where = array.attr("__dlpack_device__")();
    check_device({nb::cast<int>(nb::int_(nb::object(where[0]))), nb::cast<int>(where[1])}, device_,
                 name);
    constexpr std::uintptr_t kDefaultStream = 1;
    const auto stream = reinterpret_cast<std::uintptr_t>(stream_.value_or(nullptr));
    source = array.attr("__dlpack__")(nb::arg("stream") = stream == 0 ? kDefaultStream : stream);
  }
  nb::ndarray<nb::ro>& view = shared.capsule;
  if (!nb::try_cast(source, view, false) || !view.is_valid()) refuse_object(array, name);
  shared.tensor = {const_cast<void*>(view.data()),
                   {view.device_type(), view.device_id()},
                   static_cast<std::int32_t>(view.ndim()),
                   view.dtype(),
                   const_cast<std::int64_t*>(view.shape_ptr()),
                   const_cast<std::int64_t*>(view.stride_ptr())};
  check_device(shared.tensor.device, device_, name);
  return shared;
}

void Arrays::renew(Shared& kept, std::size_t bytes) const {
  kept = share(kept.array);
  if (kept.tensor.data == nullptr || kept.span<std::byte>().size() != bytes ||
      !is_contiguous(kept)) {
    throw InputError("an array that these rooms reuse was resized or reordered: change a copy");
  }
  overwriting_(kept.array);
}

Shared Arrays::conform(Shared shared, Element element, const char* name) const {
  struct Rule {
    int bits;
    const char* dtype;
    const char* kinds;
  };
  static constexpr std::array<Rule, 4> kRules{{{8, "bool", "booleans or integers"},
                                               {8, "uint8", "integers"},
                                               {64, "int64", "integers"},
                                               {32, "float32", "floats"}}};
  const Rule& rule = kRules[static_cast<std::size_t>(element)];
  const auto code = static_cast<dtype_code>(shared.tensor.dtype.code);
  const bool fits = element == Element::real
                        ? code == dtype_code::Float || code == dtype_code::Bfloat
                        : code == dtype_code::Int || code == dtype_code::UInt ||
                              (code == dtype_code::Bool && element == Element::flag);
  if (!fits) {
    const nb::str dtype(nb::getattr(shared.array, "dtype", nb::str("another type")));
    throw nb::type_error(
        std::format("{} must hold {}, not {}", name, rule.kinds, dtype.c_str()).c_str());
  }
  if (shared.tensor.dtype.bits == rule.bits && is_contiguous(shared)) return shared;
  return share(libraries().attr("conform")(shared.array, rule.dtype), name);
}

void refuse_shape(const Shared& shared, const char* name, std::string_view expected) {
  throw InputError(std::format("{} has the shape ({:n}{}): these rooms take {}", name,
                               shared.shape(), shared.tensor.ndim == 1 ? "," : "", expected));
}

}  // namespace vacate::python
