// What brings a batch's state to the host, or sets it from there. All wait for the stream.
#pragma once

#include "batch.hpp"

namespace vacate::python {

nb::dict statistics_of(Batch& batch, bool clear);
nb::dict state_of(Batch& batch);
void set_state(Batch& batch, const nb::dict& given);
nb::object bounds_of(Batch& batch, const std::string& method);

/// With no `which`, of every room.
using RoomChoice = std::optional<std::vector<std::int64_t>>;
nb::object pictures_of(Batch& batch, const RoomChoice& which);
std::vector<std::string> texts_of(Batch& batch, const RoomChoice& which);

}  // namespace vacate::python
