#include "learn/checkpoint.hpp"

#include <format>
#include <span>

#include "vacate/error.hpp"

namespace vacate::learn {
namespace {

/// Calls `visit(name, type, shape, bytes)` for each array. The types are signed, as PyTorch's are.
template <class Visit>
void for_each_array(State& state, Visit visit) {
  const std::int64_t rooms = std::ssize(state.plan);
  const auto array = [&]<class T>(const char* name, const char* type, std::vector<T>& values) {
    if (values.empty()) return;
    visit(std::string(kPerRoom) + name, type, std::vector{rooms, std::ssize(values) / rooms},
          std::span(reinterpret_cast<char*>(values.data()), values.size() * sizeof(T)));
  };
  array("people", "I64", state.people);
  array("fire", "I64", state.fire);
  array("smoke", "I64", state.smoke);
  array("plan", "I32", state.plan);
  array("episode", "I32", state.episode);
  array("step", "I32", state.step);
  array("evacuated", "I32", state.evacuated);
  array("casualties", "I32", state.casualties);
  array("person_steps", "I64", state.person_steps);
  array("reward", "F64", state.reward);
}

}  // namespace

void put_state(Checkpoint& checkpoint, State state) {
  for_each_array(state, [&](const std::string& name, const char* type, const auto& shape,
                            std::span<char> bytes) {
    checkpoint[name] = {type, shape, {bytes.begin(), bytes.end()}};
  });
}

State take_state(const Checkpoint& checkpoint, Slice slice, State like) {
  for_each_array(like, [&](const std::string& name, const char* type, const auto& shape,
                           std::span<char> bytes) {
    take_bytes(checkpoint, name, type, shape, slice).copy(bytes.data(), bytes.size());
  });
  return like;
}

std::string_view take_bytes(const Checkpoint& checkpoint, const std::string& name,
                            const std::string& type, std::vector<std::int64_t> shape, Slice slice) {
  const auto found = checkpoint.find(name);
  if (found == checkpoint.end()) throw InputError(std::format("it lacks {}", name));
  const bool per_room = name.starts_with(kPerRoom);
  if (per_room) shape.front() = slice.total;
  if (found->second.type != type || found->second.shape != shape) {
    throw InputError(std::format("its {} does not fit this network or these rooms", name));
  }
  const std::string_view bytes = found->second.bytes;
  if (!per_room) return bytes;
  const std::size_t row = bytes.size() / slice.total;
  return bytes.substr(slice.first * row, slice.count * row);
}

Checkpoint join(Checkpoint mine, const Ranks& ranks) {
  if (ranks.size() == 1) return mine;
  const std::size_t weights = std::hash<std::string>{}(mine.at("online").bytes);
  for (const std::size_t theirs : ranks.exchange(weights)) {
    if (theirs == weights) continue;
    throw RankError(
        "the ranks' weights have drifted apart; run them on processors of one kind, with --resume");
  }
  for (auto& [name, tensor] : mine) {
    if (!name.starts_with(kPerRoom)) continue;
    const std::size_t row = tensor.bytes.size() / tensor.shape.front();
    const std::vector<std::string> parts = ranks.exchange_bytes(tensor.bytes);
    tensor.bytes.clear();
    for (const std::string& part : parts) tensor.bytes += part;
    tensor.shape.front() = static_cast<std::int64_t>(tensor.bytes.size() / row);
  }
  return mine;
}

}  // namespace vacate::learn
