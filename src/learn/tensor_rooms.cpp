#include <ATen/ops/empty.h>
#include <c10/core/impl/VirtualGuardImpl.h>

#include <algorithm>
#include <string>
#include <vector>

#include "vacate/error.hpp"
#include "vacate/torch/rooms.hpp"

namespace vacate {
namespace {

using Shape = std::vector<std::int64_t>;
using Shapes = std::vector<Shape>;
using Types = std::vector<at::ScalarType>;

Shapes per_room(const Rooms& rooms) { return {{rooms.size()}}; }
Shapes per_cell(const Rooms& rooms) {
  return {{rooms.size(), rooms.cells()}, {rooms.size(), rooms.rows(), rooms.cols()}};
}
Shapes packed(const Rooms& rooms) { return {{rooms.size(), rooms.words()}}; }
Shape observation_shape(const Rooms& rooms, at::ScalarType type, bool distances) {
  if (type == at::kLong) return {rooms.size(), rooms.planes(distances), rooms.words()};
  return {rooms.size(), rooms.planes(distances), rooms.rows(), rooms.cols()};
}
Types flags() { return {at::kBool, at::kByte}; }

template <class Allowed, class Actual>
void require_one_of(const char* name, const char* property, const Allowed& allowed,
                    const Actual& actual) {
  if (std::ranges::any_of(allowed, [&](const auto& each) { return Actual(each) == actual; }))
    return;
  std::string choices;
  for (const auto& each : allowed) choices += c10::str(choices.empty() ? "" : " or ", Actual(each));
  throw InputError(c10::str(name, " has the ", property, " ", actual, "; it needs ", choices));
}

/// The tensor's own memory.
template <class T>
std::span<T> memory(const Rooms& rooms, const char* name, const at::Tensor& tensor,
                    const Types& types, const Shapes& shapes,
                    at::MemoryFormat layout = at::MemoryFormat::Contiguous) {
  if (!tensor.defined()) throw InputError(c10::str(name, " is undefined; pass a tensor"));
  // A CPU tensor may carry an index.
  const at::Device device = tensor.is_cpu() ? at::Device(at::kCPU) : tensor.device();
  require_one_of(name, "device", std::array{torch_device(rooms.device())}, device);
  require_one_of(name, "type", types, tensor.scalar_type());
  require_one_of(name, "shape", shapes, tensor.sizes());
  if (tensor.layout() != at::kStrided || !tensor.is_contiguous(layout)) {
    throw InputError(c10::str(name, " is not dense and contiguous; call contiguous() on it first"));
  }
  return {static_cast<T*>(tensor.data_ptr()), tensor.nbytes() / sizeof(T)};
}

/// The same, about to be written; empty for an undefined tensor.
template <class T>
std::span<T> output(const Rooms& rooms, const char* name, const at::Tensor& tensor,
                    const Types& types, const Shapes& shapes,
                    at::MemoryFormat layout = at::MemoryFormat::Contiguous) {
  if (!tensor.defined()) return {};
  const std::span<T> span = memory<T>(rooms, name, tensor, types, shapes, layout);
  if (tensor.requires_grad()) {
    throw InputError(c10::str(name, " requires a gradient, and would be overwritten; detach it"));
  }
  tensor.unsafeGetTensorImpl()->bump_version();
  return span;
}

Observation observation_in(const Rooms& rooms, const char* name, const at::Tensor& tensor) {
  if (!tensor.defined()) return {};
  const at::ScalarType type = tensor.scalar_type();
  const bool channels_last = tensor.layout() == at::kStrided && !tensor.is_contiguous();
  const bool distances = tensor.dim() > 1 && tensor.size(1) == rooms.planes(true);
  return {.bytes = output<std::byte>(
              rooms, name, tensor, {at::kFloat, at::kBFloat16, at::kByte, at::kLong},
              {observation_shape(rooms, type, distances)},
              channels_last ? at::MemoryFormat::ChannelsLast : at::MemoryFormat::Contiguous),
          .format = type == at::kFloat      ? Format::float32
                    : type == at::kBFloat16 ? Format::bfloat16
                    : type == at::kByte     ? Format::uint8
                                            : Format::packed,
          .layout = channels_last ? Layout::channels_last : Layout::nchw,
          .distances = distances};
}

std::span<std::uint64_t> plane_in(const Rooms& rooms, const char* name, const at::Tensor& tensor) {
  return output<std::uint64_t>(rooms, name, tensor, {at::kLong}, packed(rooms));
}

}  // namespace

at::Device torch_device(Device device) {
  if (device.is_cuda()) return {at::kCUDA, static_cast<at::DeviceIndex>(device.index)};
  return at::kCPU;
}

at::TensorOptions options_on(const Rooms& rooms, at::ScalarType type) {
  return at::dtype(type).device(torch_device(rooms.device()));
}

Stream current_stream(Device device) {
  if (!device.is_cuda()) return nullptr;
  return c10::impl::VirtualGuardImpl(at::kCUDA).getStream(torch_device(device)).native_handle();
}

TensorAction scores(const Rooms& rooms, const at::Tensor& values, double epsilon,
                    double cell_epsilon) {
  const auto span = memory<const float>(rooms, "scores", values, {at::kFloat}, per_cell(rooms));
  return {Scores{span, epsilon, cell_epsilon}, values};
}

TensorAction mask(const Rooms& rooms, const at::Tensor& selected) {
  return {Mask{memory<const std::uint8_t>(rooms, "mask", selected, flags(), per_cell(rooms))},
          selected};
}

TensorAction packed_mask(const Rooms& rooms, const at::Tensor& selected) {
  return {PackedMask{memory<const std::uint64_t>(rooms, "packed mask", selected, {at::kLong},
                                                 packed(rooms))},
          selected};
}

TensorAction one_cell(const Rooms& rooms, const at::Tensor& index) {
  return {OneCell{memory<const std::int64_t>(rooms, "cell", index, {at::kLong}, per_room(rooms))},
          index};
}

TensorAction directions(const Rooms& rooms, const at::Tensor& wishes) {
  return {Directions{memory<const std::uint8_t>(rooms, "directions", wishes, {at::kByte},
                                                per_cell(rooms))},
          wishes};
}

at::Tensor empty_observation(const Rooms& rooms, at::ScalarType type, at::MemoryFormat layout,
                             bool distances) {
  return at::empty(observation_shape(rooms, type, distances), options_on(rooms, type), layout);
}

void step(Rooms& rooms, const TensorAction& action, const StepTensors& outputs) {
  const Shapes room = per_room(rooms);
  const Shapes cell = per_cell(rooms);
  using Byte = std::uint8_t;
  rooms.step(
      action.action,
      {.observation = observation_in(rooms, "observation", outputs.observation),
       .final_observation = observation_in(rooms, "final_observation", outputs.final_observation),
       .people = plane_in(rooms, "people", outputs.people),
       .reward = output<float>(rooms, "reward", outputs.reward, {at::kFloat}, room),
       .terminated = output<Byte>(rooms, "terminated", outputs.terminated, flags(), room),
       .truncated = output<Byte>(rooms, "truncated", outputs.truncated, flags(), room),
       .cell_rewards =
           output<float>(rooms, "cell_rewards", outputs.cell_rewards, {at::kFloat}, cell),
       .selected = output<Byte>(rooms, "selected", outputs.selected, flags(), cell),
       .moves = output<Byte>(rooms, "moves", outputs.moves, {at::kByte}, cell)},
      current_stream(rooms.device()));
}

void observe(Rooms& rooms, const at::Tensor& observation) {
  rooms.observe(observation_in(rooms, "observation", observation), current_stream(rooms.device()));
}

void reset(Rooms& rooms, const at::Tensor& which) {
  std::span<const std::uint8_t> chosen;
  if (which.defined()) {
    chosen = memory<const std::uint8_t>(rooms, "which", which, flags(), per_room(rooms));
  }
  rooms.reset(chosen, current_stream(rooms.device()));
}

void select_nearest(Rooms& rooms, const at::Tensor& selected) {
  rooms.nearest(plane_in(rooms, "selected", selected), current_stream(rooms.device()));
}

void select_random(Rooms& rooms, const at::Tensor& selected) {
  rooms.random(plane_in(rooms, "selected", selected), current_stream(rooms.device()));
}

}  // namespace vacate
