#include "rules/person_loss.hpp"

#include "gpu.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

void check_format(Format format) {
  if (format != Format::float32 && format != Format::bfloat16) {
    throw InputError("person credit reads states in float32 or bfloat16");
  }
}

}  // namespace

void person_scores(const PersonScoresCall& call, Stream stream) {
  check_format(call.format);
  if (call.rooms == 0) return;
  if (call.device.is_cuda()) return gpu::person_scores(call, stream);
  for (std::int64_t room = 0; room < call.rooms; ++room) {
    for (int cell = 0; cell < call.rows * call.cols; ++cell) rules::score_cell(call, room, cell);
  }
}

void person_loss(const PersonLossCall& call, Stream stream) {
  check_format(call.format);
  if (call.rooms == 0) return;
  if (call.device.is_cuda()) return gpu::person_loss(call, stream);
  // A few nanoseconds a cell, beside the network's microseconds, so one thread is enough.
  for (std::int64_t room = 0; room < call.rooms; ++room) {
    for (int cell = 0; cell < call.rows * call.cols; ++cell) rules::fit_person(call, room, cell);
  }
}

}  // namespace vacate
