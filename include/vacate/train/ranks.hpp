// The processes that train one network together, joined through PyTorch: NCCL for tensors on
// GPUs, and Gloo for the rest. Link vacate::torch; this header needs no LibTorch.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "vacate/base/record.hpp"

namespace at {
class Tensor;
}

namespace vacate {

/// Another rank has stopped, or cannot be reached.
struct RankError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// One process's place in a job.
struct Launch {
  int rank = 0;
  int ranks = 1;
  int local_rank = 0;  ///< among those on its machine
  int local_ranks = 1;
  std::string address;  ///< of the store at which the ranks meet
  int port = 0;
  bool launcher_has_store = false;  ///< otherwise rank 0 serves it

  /// From the variables that `torchrun` sets; empty without `MASTER_ADDR` and `WORLD_SIZE`.
  static std::optional<Launch> from_environment();
};

/// Rooms `first` to `first + count - 1` of `total`.
struct Slice {
  std::int64_t first = 0;
  std::int64_t count = 0;
  std::int64_t total = 0;
};

/// Copies share the connections. Every rank must make the same calls in the same order; one that
/// does not answer is a RankError in the others.
class Ranks {
 public:
  /// One process on its own, with no connections.
  Ranks() = default;
  /// Waits up to five minutes for the others to start. From then on it waits `timeout` seconds.
  Ranks(const Launch& launch, double timeout);

  [[nodiscard]] int rank() const { return launch_.rank; }
  [[nodiscard]] int size() const { return launch_.ranks; }
  [[nodiscard]] const Launch& launch() const { return launch_; }
  [[nodiscard]] bool connected() const { return group_ != nullptr; }
  /// This rank's share of so many rooms. Fewer rooms than ranks is an InputError.
  [[nodiscard]] Slice slice(std::int64_t rooms) const;

  /// This rank's share of the cores that it may use.
  [[nodiscard]] int threads() const;

  /// What each rank gave, in their order.
  [[nodiscard]] std::vector<std::string> exchange_bytes(std::string_view bytes) const;
  template <class T>
    requires std::is_trivially_copyable_v<T>
  [[nodiscard]] std::vector<T> exchange(const T& value) const {
    std::vector<T> values(size());
    all_gather(&value, values.data(), sizeof(T));
    return values;
  }
  /// An InputError, on every rank, that names the first entry on which two of them differ.
  void require_same(const Record& settings) const;

  /// Replaces a tensor by its sum over the ranks. On a GPU this is queued on the current stream,
  /// where a CUDA graph can capture it.
  void sum(const at::Tensor& tensor) const;
  /// Runs `work`, which waits for sums on a GPU. Nothing can take back an NCCL kernel in a graph
  /// whose peer has gone, so after the timeout this prints why and ends the process.
  void watch(const std::function<void()>& work) const;

 private:
  void all_gather(const void* mine, void* all, std::size_t bytes) const;

  struct Group;
  Launch launch_;
  std::shared_ptr<Group> group_;
};

}  // namespace vacate
