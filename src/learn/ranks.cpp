#include "vacate/train/ranks.hpp"

#include "learn/gloo_names.hpp"

#include <torch/csrc/distributed/c10d/PrefixStore.hpp>
#include <torch/csrc/distributed/c10d/ProcessGroupGloo.hpp>
#include <torch/csrc/distributed/c10d/TCPStore.hpp>
#ifdef VACATE_TORCH_CUDA
#include <c10/cuda/CUDAGuard.h>
#include <torch/csrc/cuda/nccl.h>
#endif

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <future>
#include <print>
#include <random>
#include <sstream>
#include <thread>

#include "base/check_range.hpp"
#include "base/cores.hpp"
#include "base/words.hpp"
#include "vacate/base/record.hpp"
#include "vacate/error.hpp"

namespace vacate {
namespace {

constexpr std::chrono::minutes kLongestStart{5};
constexpr const char* kRemedy = "start the job again with --resume";

int variable(const char* name, std::optional<int> fallback, int least, int most) {
  const char* text = std::getenv(name);
  if (text == nullptr && fallback) return *fallback;
  const std::string_view word = text == nullptr ? "" : text;
  const std::optional<int> value = number_in<int>(word);
  if (!value || *value < least || *value > most) {
    throw InputError(c10::str(name, " is '", word, "' and must be from ", least, " to ", most,
                              "; launch with torchrun, or unset WORLD_SIZE to train alone"));
  }
  return *value;
}

/// LibTorch's messages have a source position before the cause, and advice or a trace after it.
std::string cause_of(const std::exception& error) {
  std::string_view text = error.what();
  text = text.substr(0, std::min(text.find('\n'), text.find(". ")));
  if (text.starts_with('[')) text.remove_prefix(std::min(text.find("] ") + 2, text.size()));
  return std::string(text);
}

/// Waits for every rank, and returns a part of the store that no earlier start has used.
///
/// A launcher's store outlives a restart, and the machines need not agree on how many there have
/// been. So each rank posts a random word, and rank 0 answers whichever word it finds, with one of
/// its own, until that rank has arrived under it. Nobody reads the answer to an old word.
c10::intrusive_ptr<c10d::Store> meet(const c10::intrusive_ptr<c10d::Store>& store,
                                     const Launch& launch) {
  std::random_device luck;
  const std::string word = std::format("vacate/{:08x}{:08x}", luck(), luck());
  const auto posted_by = [](int rank) { return std::format("vacate/word of {}", rank); };
  if (launch.rank > 0) store->set(posted_by(launch.rank), word);
  const auto fresh = c10::make_intrusive<c10d::PrefixStore>(
      launch.rank > 0 ? store->get_to_str(word) : word, store);
  const auto arrived = [](int rank) { return std::format("arrived {}", rank); };
  if (launch.rank > 0) {
    fresh->set(arrived(launch.rank), "yes");
    fresh->wait({arrived(0)});
    return fresh;
  }
  const auto deadline = std::chrono::steady_clock::now() + kLongestStart;
  for (int rank = 1; rank < launch.ranks; ++rank) {
    while (!fresh->check({arrived(rank)})) {
      if (std::chrono::steady_clock::now() > deadline) {
        throw RankError(std::format("rank {} did not come", rank));
      }
      store->set(store->get_to_str(posted_by(rank)), word);
      std::this_thread::sleep_for(std::chrono::milliseconds(2));
    }
  }
  fresh->set(arrived(0), "yes");
  return fresh;
}

/// Gloo's socket thread spins on a lock. With every core busy, its wake-up would preempt the thread
/// that holds the lock, at a cost of milliseconds an update. Batch threads do not preempt, and
/// Gloo's threads inherit that policy from the one that makes them.
c10::intrusive_ptr<c10d::Backend> connect_gloo(const c10::intrusive_ptr<c10d::Store>& store,
                                               const Launch& launch,
                                               std::chrono::milliseconds timeout) {
  const auto connect = [&] {
    const sched_param priority{};
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &priority);
    return c10::make_intrusive<c10d::ProcessGroupGloo>(
        store, launch.rank, launch.ranks, c10d::ProcessGroupGloo::Options::create_default(timeout));
  };
  return std::async(std::launch::async, connect).get();
}

/// Waits for the work that `start` returns.
template <class Start>
void collective(int rank, Start start) {
  try {
    const c10::intrusive_ptr<c10d::Work> work = start();
    // A core that has gone to sleep takes longer to wake than a small message takes to arrive.
    const auto patience = std::chrono::steady_clock::now() + std::chrono::milliseconds(1);
    while (!work->isCompleted() && std::chrono::steady_clock::now() < patience) {
      std::this_thread::yield();
    }
    work->wait();
  } catch (const std::exception& error) {
    throw RankError(c10::str("rank ", rank, " lost another rank (", cause_of(error),
                             "); see that rank's output, then ", kRemedy));
  }
}

}  // namespace

std::optional<Launch> Launch::from_environment() {
  const char* address = std::getenv("MASTER_ADDR");
  if (address == nullptr || std::getenv("WORLD_SIZE") == nullptr) return std::nullopt;
  constexpr int kMost = 1 << 20;
  const char* agent_store = std::getenv("TORCHELASTIC_USE_AGENT_STORE");
  const int ranks = variable("WORLD_SIZE", std::nullopt, 1, kMost);
  return Launch{.rank = variable("RANK", std::nullopt, 0, ranks - 1),
                .ranks = ranks,
                .local_rank = variable("LOCAL_RANK", 0, 0, ranks - 1),
                .local_ranks = variable("LOCAL_WORLD_SIZE", 1, 1, ranks),
                .address = address,
                .port = variable("MASTER_PORT", std::nullopt, 1, 65'535),
                .launcher_has_store = agent_store != nullptr && agent_store == std::string("True")};
}

struct Ranks::Group {
  std::chrono::milliseconds timeout{};
  c10::intrusive_ptr<c10d::Backend> gloo;
  /// NCCL's communicator, made by the first sum on a GPU. It is left to the end of the process,
  /// because closing it would wait for ranks that may be gone.
  void* nccl = nullptr;
};

Ranks::Ranks(const Launch& launch, double timeout)
    : launch_(launch), group_(std::make_shared<Group>()) {
  check_range("--rank-timeout", timeout, 0.1, 1e6);
  group_->timeout = std::chrono::milliseconds(std::llround(1000 * timeout));
  try {
    const auto store = c10::make_intrusive<c10d::TCPStore>(
        launch.address, c10d::TCPStoreOptions{.port = static_cast<std::uint16_t>(launch.port),
                                              .isServer = rank() == 0 && !launch.launcher_has_store,
                                              .timeout = kLongestStart});
    group_->gloo = connect_gloo(meet(store, launch), launch, group_->timeout);
  } catch (const std::exception& error) {
    throw RankError(c10::str("rank ", rank(), " could not meet the others at ", launch.address, ':',
                             launch.port, " (", cause_of(error), "); check that all ", size(),
                             " start, and that they can reach one another"));
  }
}

Slice Ranks::slice(std::int64_t rooms) const {
  if (rooms < size()) {
    throw InputError(c10::str("--rooms counts the rooms of all ", size(), " ranks, and ", rooms,
                              " is too few; give each at least one"));
  }
  const std::int64_t first = rooms * rank() / size();
  return {first, rooms * (rank() + 1) / size() - first, rooms};
}

void Ranks::all_gather(const void* mine, void* all, std::size_t bytes) const {
  std::memcpy(static_cast<char*>(all) + rank() * bytes, mine, bytes);
  if (size() == 1) return;
  const at::Tensor rows = at::from_blob(all, {size(), static_cast<std::int64_t>(bytes)}, at::kByte);
  std::vector<at::Tensor> input{rows[rank()].clone()};
  std::vector<std::vector<at::Tensor>> output{rows.unbind()};
  collective(rank(), [&] { return group_->gloo->allgather(output, input); });
}

std::vector<std::string> Ranks::exchange_bytes(std::string_view bytes) const {
  const std::vector<std::size_t> sizes = exchange(bytes.size());
  const std::size_t longest = std::ranges::max(sizes) + 1;
  std::string padded(bytes);
  padded.resize(longest);
  std::string all(longest * size(), '\0');
  all_gather(padded.data(), all.data(), longest);
  std::vector<std::string> parts(size());
  for (int each = 0; each < size(); ++each) parts[each] = all.substr(each * longest, sizes[each]);
  return parts;
}

void Ranks::require_same(const Record& settings) const {
  std::string lines;
  for (const auto& [name, value] : settings.entries()) lines += name + ' ' + to_json(value) + '\n';
  const std::vector<std::string> all = exchange_bytes(lines);
  for (int other = 1; other < size(); ++other) {
    std::istringstream first(all[0]);
    std::istringstream second(all[other]);
    for (std::string one, two; std::getline(first, one) && std::getline(second, two);) {
      if (one == two) continue;
      throw InputError(c10::str("rank 0 has ", one, " and rank ", other, " has ", two,
                                "; give every rank the same options and files"));
    }
  }
}

void Ranks::sum(const at::Tensor& tensor) const {
  if (!connected()) return;
  std::vector<at::Tensor> tensors{tensor};
  if (tensor.is_cpu()) return collective(rank(), [&] { return group_->gloo->allreduce(tensors); });
#ifdef VACATE_TORCH_CUDA
  // These wrappers are the same in every PyTorch that vacate builds with; c10d's NCCL class is not.
  namespace nccl = torch::cuda::nccl;
  const c10::cuda::CUDAGuard device(tensor.device());
  if (group_->nccl == nullptr) {
    nccl::ncclUniqueId id{};
    if (rank() == 0) nccl::get_unique_id(id);
    group_->nccl = nccl::comm_init_rank(size(), exchange(id).front(), rank());
  }
  nccl::all_reduce(tensors, tensors, static_cast<int>(nccl::ncclRedOp::Sum), {}, {group_->nccl});
#else
  throw InputError("this build has no NCCL; build against a CUDA wheel, or use --device cpu");
#endif
}

int Ranks::threads() const {
  struct Place {
    std::array<char, 256> host;
    cpu_set_t cores;
  } mine{};
  gethostname(mine.host.data(), mine.host.size() - 1);
  sched_getaffinity(0, sizeof(mine.cores), &mine.cores);
  const auto sharers = std::ranges::count_if(exchange(mine), [&](Place other) {
    CPU_AND(&other.cores, &other.cores, &mine.cores);
    return other.host == mine.host && CPU_COUNT(&other.cores) > 0;
  });
  return default_threads({.of_cores = static_cast<int>(sharers), .of_quota = launch_.local_ranks});
}

void Ranks::watch(const std::function<void()>& work) const {
  if (!connected() || !group_->nccl) return work();
  std::future<void> watchdog;
  // Destroyed first, however the work ends, which wakes the watchdog.
  std::promise<void> working;
  watchdog = std::async(std::launch::async, [this, ended = working.get_future()] {
    if (ended.wait_for(group_->timeout) == std::future_status::ready) return;
    std::println(stderr,
                 "vacate: rank {} waited {:g} s for the other GPUs; see their output, or raise "
                 "--rank-timeout, then {}",
                 rank(), std::chrono::duration<double>(group_->timeout).count(), kRemedy);
    std::_Exit(1);
  });
  work();
}

}  // namespace vacate
