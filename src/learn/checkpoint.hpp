// The rooms' part of a checkpoint, and how that part is joined and split between ranks.
#pragma once

#include <string>

#include "vacate/trainer.hpp"

namespace vacate::learn {

/// Starts the name of each tensor that has a row per room.
inline constexpr std::string_view kPerRoom = "rooms/";

/// Adds `state`, without its finished episodes.
void put_state(Checkpoint& checkpoint, State state);
/// The state of `slice`, whose arrays have the sizes of those of `like`.
State take_state(const Checkpoint& checkpoint, Slice slice, State like);

/// The bytes of a tensor that must have this type and shape. If it has a row per room, they are
/// those of `slice`, as `shape` is.
std::string_view take_bytes(const Checkpoint& checkpoint, const std::string& name,
                            const std::string& type, std::vector<std::int64_t> shape, Slice slice);

/// One checkpoint with the rooms of every rank.
Checkpoint join(Checkpoint mine, const Ranks& ranks);

}  // namespace vacate::learn
