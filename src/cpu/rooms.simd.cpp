// A batch's work on the CPU. Compiled once per instruction set.
#include "cpu/large_rooms.hpp"
#include "cpu/levels.hpp"
#include "cpu/small_rooms.hpp"

namespace vacate::cpu::VACATE_LEVEL {
namespace {

template <class Rooms>
void run_chunks(const Share& share) {
  for (i64 first = share.first; first < share.last; first += share.chunk) {
    Rooms chunk(share, first, first + share.chunk < share.last ? first + share.chunk : share.last);
    rules::perform(*share.work, *share.batch, chunk);
  }
}

}  // namespace

void run(const Share& share) {
  if (!share.room_per_lane) return run_chunks<LargeRooms>(share);
  if (share.batch->words == 1) return run_chunks<SmallRooms<true>>(share);
  run_chunks<SmallRooms<false>>(share);
}

}  // namespace vacate::cpu::VACATE_LEVEL
