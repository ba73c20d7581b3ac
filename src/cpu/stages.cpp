// The stages on the CPU. Compiled once per instruction set.
#include "cpu/large_rooms.hpp"
#include "cpu/small_rooms.hpp"

namespace vacate::cpu::VACATE_LEVEL {
namespace {

template <class Rooms>
void run_chunks(const Share& share, rules::Script script) {
  for (i64 first = share.first; first < share.last; first += share.chunk) {
    Rooms chunk(share, first, first + share.chunk < share.last ? first + share.chunk : share.last);
    script.run(script.context, chunk);
  }
}

}  // namespace

void run(const Share& share, rules::Script script) {
  if (!share.room_per_lane) return run_chunks<LargeRooms>(share, script);
  if (share.batch->words == 1) return run_chunks<SmallRooms<true>>(share, script);
  run_chunks<SmallRooms<false>>(share, script);
}

}  // namespace vacate::cpu::VACATE_LEVEL
