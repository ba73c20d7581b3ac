#include "vacate/policy.hpp"

namespace vacate {
namespace {

Policy packed_policy(void (Rooms::*select)(std::span<std::uint64_t>, Stream)) {
  return [select, mask = Buffer<std::uint64_t>{}, device = Device{}](Rooms& rooms) mutable {
    const auto words = static_cast<std::size_t>(rooms.size() * rooms.words());
    if (mask.size() != words || device != rooms.device()) {
      device = rooms.device();
      mask = Buffer<std::uint64_t>(device, words);
    }
    (rooms.*select)(mask.span(), nullptr);
    return Action{PackedMask{mask.span()}};
  };
}

}  // namespace

Policy nearest_policy() { return packed_policy(&Rooms::nearest).called("nearest"); }
Policy random_policy() { return packed_policy(&Rooms::random).called("random"); }

}  // namespace vacate
