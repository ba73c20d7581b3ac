#include "rules/person_loss.hpp"

#include "gpu.hpp"
#include "vacate/error.hpp"

namespace vacate {

void person_loss(const PersonLossCall& call, Stream stream) {
  if (call.format != Format::float32 && call.format != Format::bfloat16) {
    throw InputError("person credit reads states in float32 or bfloat16");
  }
  if (call.rooms == 0) return;
  if (call.device.is_cuda()) return gpu::person_loss(call, stream);
  // A few nanoseconds a cell, beside the network's microseconds, so one thread is enough.
  for (std::int64_t room = 0; room < call.rooms; ++room) {
    for (int cell = 0; cell < call.rows * call.cols; ++cell) rules::fit_person(call, room, cell);
  }
}

}  // namespace vacate
