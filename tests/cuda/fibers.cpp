#include "fibers.hpp"

#include <sanitizer/asan_interface.h>

#include <algorithm>
#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <memory>
#include <numeric>
#include <random>

// That check would map a second stack for every fiber, and take most of the time.
extern "C" const char* __asan_default_options() { return "detect_stack_use_after_return=0"; }

namespace host_cuda {
namespace {

namespace context = boost::context::detail;

constexpr unsigned kWarp = 32;
constexpr std::size_t kStackBytes = std::size_t{96} << 10U;
using Stack = std::array<std::byte, kStackBytes>;

struct Fiber;

struct Meeting {
  std::vector<Fiber*> waiting;
  /// Alternates, as a fast lane may arrive at the next meeting before a slow one has read this.
  std::array<std::array<std::uint64_t, kWarp>, 2> values{};
  unsigned turn = 0;
};

struct Fiber {
  Place place;
  Meeting* warp = nullptr;
  Meeting* block = nullptr;
  Stack* stack = nullptr;
  context::fcontext_t resume = nullptr;
};

struct Scheduler {
  const std::function<void()>* body = nullptr;
  std::vector<Fiber*> ready;
  std::vector<std::unique_ptr<Stack>> stacks;
  Fiber* current = nullptr;
  std::size_t unfinished = 0;
  context::fcontext_t resume = nullptr;
  const void* stack = nullptr;
  std::size_t stack_bytes = 0;
  std::minstd_rand random{1};  // NOLINT(*-msc32-c,*-msc51-cpp,*-random-generator-seed)
};
Scheduler scheduler;

// ASan must be told of every change of stack, or it misses overflows on the fibers' own.
void arrive_in_fiber(context::transfer_t from, void* fake_stack) {
  __sanitizer_finish_switch_fiber(fake_stack, &scheduler.stack, &scheduler.stack_bytes);
  scheduler.resume = from.fctx;
}

void suspend() {
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, scheduler.stack, scheduler.stack_bytes);
  const context::transfer_t from = context::jump_fcontext(scheduler.resume, nullptr);
  arrive_in_fiber(from, fake_stack);
}

void enter(context::transfer_t from) {
  arrive_in_fiber(from, nullptr);
  (*scheduler.body)();
  --scheduler.unfinished;
  __sanitizer_start_switch_fiber(nullptr, scheduler.stack, scheduler.stack_bytes);
  context::jump_fcontext(scheduler.resume, nullptr);
}

void resume(Fiber& fiber) {
  scheduler.current = &fiber;
  running = fiber.place;
  void* fake_stack = nullptr;
  __sanitizer_start_switch_fiber(&fake_stack, fiber.stack, kStackBytes);
  fiber.resume = context::jump_fcontext(fiber.resume, nullptr).fctx;
  __sanitizer_finish_switch_fiber(fake_stack, nullptr, nullptr);
}

void meet(Meeting& meeting, std::size_t size) {
  meeting.waiting.push_back(scheduler.current);
  if (meeting.waiting.size() == size) {
    scheduler.ready.insert(scheduler.ready.end(), meeting.waiting.begin(), meeting.waiting.end());
    meeting.waiting.clear();
    meeting.turn ^= 1U;
  }
  suspend();
}

bool run_blocks(const std::vector<unsigned>& indices, Place place, std::size_t shared_bytes) {
  const unsigned threads = place.threads.x;
  std::vector<Fiber> fibers(indices.size() * threads);
  std::vector<Meeting> warps(fibers.size() / kWarp);
  std::vector<Meeting> blocks(indices.size());
  std::vector shared(indices.size(), std::vector(shared_bytes, std::byte{0xA5}));
  while (scheduler.stacks.size() < fibers.size()) {
    scheduler.stacks.push_back(std::make_unique_for_overwrite<Stack>());
  }
  for (std::size_t i = 0; i < fibers.size(); ++i) {
    place.thread.x = i % threads;
    place.block.x = indices[i / threads];
    place.shared = shared[i / threads].data();
    Stack* stack = scheduler.stacks[i].get();
    fibers[i] = {place, &warps[i / kWarp], &blocks[i / threads], stack,
                 context::make_fcontext(stack + 1, kStackBytes, enter)};
    scheduler.ready.push_back(&fibers[i]);
  }
  scheduler.unfinished = fibers.size();
  while (!scheduler.ready.empty()) {
    // Mostly the latest, so that some warps run far ahead of others.
    const std::size_t luck = scheduler.random();
    const std::size_t choice = luck % 8 == 0 ? scheduler.ready.size()
                                             : std::min<std::size_t>(scheduler.ready.size(), kWarp);
    std::swap(scheduler.ready.back(),
              *(scheduler.ready.rbegin() + static_cast<long>(luck / 8 % choice)));
    Fiber* next = scheduler.ready.back();
    scheduler.ready.pop_back();
    resume(*next);
  }
  if (scheduler.unfinished == 0) return true;
  for (const auto& stack : scheduler.stacks)
    __asan_unpoison_memory_region(stack.get(), kStackBytes);
  return false;
}

}  // namespace

bool run_grid(unsigned blocks, unsigned threads, std::size_t shared_bytes, unsigned at_once,
              const std::function<void()>& thread) {
  scheduler.body = &thread;
  std::vector<unsigned> order(blocks);
  std::iota(order.begin(), order.end(), 0U);
  std::ranges::shuffle(order, scheduler.random);
  const Place place{.threads = Dimension(threads), .blocks = Dimension(blocks)};
  for (auto first = order.begin(); first != order.end();) {
    const auto last = first + std::min<long>(at_once, order.end() - first);
    if (!run_blocks({first, last}, place, shared_bytes)) return false;
    first = last;
  }
  return true;
}

const std::uint64_t* meet_warp(std::uint64_t value) {
  Meeting& warp = *scheduler.current->warp;
  auto& values = warp.values[warp.turn];
  values[running.thread.x % kWarp] = value;
  meet(warp, kWarp);
  return values.data();
}

void meet_block() { meet(*scheduler.current->block, running.threads.x); }

void let_others_run() {
  scheduler.ready.insert(scheduler.ready.begin(), scheduler.current);
  suspend();
}

}  // namespace host_cuda
