// How a kernel hands a restarting room on to the one that places people.
#pragma once

#include "kernels.cuh"
#include "rules/start.hpp"

namespace vacate::gpu {

VACATE_RULE void open_and_list(const Batch& batch, i64 room, RoomList list) {
  rules::open_episode(batch, room);
  list.rooms[atomicAdd(list.count, 1U)] = static_cast<u32>(room);
}

}  // namespace vacate::gpu
