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
  std::int64_t farthest = 0;  ///< the largest D

  void run(const rules::Work& work, Stream stream) const {
    backend->run(batch, layout.workspace, work, stream);
  }
  /// Without waiting.
  void forget_episodes(Stream stream) const;

  template <class T>
  void upload(T* to, const std::vector<T>& values, Stream stream) const {
    copy_bytes(config.device, to, values.data(), values.size() * sizeof(T), stream);
  }
  template <class T>
  std::vector<T> download(const T* from, std::int64_t count, Stream stream) const {
    std::vector<T> values(count);
    copy_bytes(config.device, values.data(), from, values.size() * sizeof(T), stream);
    return values;
  }
};

}  // namespace vacate
