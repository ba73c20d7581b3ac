#include "learn/kernels/person_credit.hpp"

#include "rooms/dispatch.hpp"

namespace vacate {

// A few nanoseconds a cell, beside the network's microseconds, so one thread is enough.
void person_scores(const PersonScoresCall& call, Stream stream) {
  run_stages(call, call.rooms, {.device = call.device, .threads = 1, .simd = best_simd()}, stream);
}

void person_loss(const PersonLossCall& call, Stream stream) {
  run_stages(call, call.rooms, {.device = call.device, .threads = 1, .simd = best_simd()}, stream);
}

void person_loss(const DistanceLossCall& call, int threads, Stream stream) {
  run_stages(call, call.step.rooms,
             {.device = call.step.device, .threads = threads, .simd = best_simd()}, stream);
}

}  // namespace vacate
