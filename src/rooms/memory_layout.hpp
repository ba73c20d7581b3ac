// Where a batch's arrays lie in its one allocation.
#pragma once

#include "rules/backend.hpp"
#include "vacate/rooms.hpp"

namespace vacate {

struct MemoryLayout {
  Footprint footprint;
  std::byte* workspace = nullptr;    ///< the back end's
  Statistics* statistics = nullptr;  ///< their sum, on its way to the host
  rules::u64* plan_words = nullptr;
  rules::u32* plan_people = nullptr;
};

/// Points the arrays of `batch` into `memory`. With null, it only measures.
MemoryLayout lay_out(rules::Batch& batch, const rules::Needs& needs, std::byte* memory);

}  // namespace vacate
