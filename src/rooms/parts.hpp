// What a batch owns.
#pragma once

#include "rooms/memory_layout.hpp"

namespace vacate {

struct Rooms::Parts {
  RoomsConfig config;
  rules::Batch batch;
  std::unique_ptr<rules::Backend> backend;
  std::shared_ptr<void> memory;
  MemoryLayout layout;
  std::uint64_t identity = 0;
  std::int64_t most_people = 0;
  std::int64_t farthest = 0;        ///< the largest D
  Buffer<std::uint16_t> distances;  ///< [plans, C], or empty until they are asked for

  void run(const rules::Work& work, Stream stream) const {
    backend->run(batch, layout.workspace, work, stream);
  }
  /// Without waiting.
  void forget_episodes(Stream stream) const;
};

}  // namespace vacate
