// Runs a grid of CUDA threads on one CPU thread. A fiber runs until it has to wait, and the next is
// drawn at random, so code that relies on an order which CUDA does not promise goes wrong here.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

namespace host_cuda {

struct Dimension {
  Dimension() = default;
  explicit constexpr Dimension(unsigned size) : x(size) {}
  unsigned x = 1;
};

/// What a CUDA thread knows of its place.
struct Place {
  Dimension thread;
  Dimension block;
  Dimension threads;
  Dimension blocks;
  std::byte* shared = nullptr;  ///< starts out as junk
};
inline Place running;

/// Runs `at_once` blocks at a time, in a random order. False if threads were left waiting for ever,
/// as they are when part of a warp or block misses a meeting.
bool run_grid(unsigned blocks, unsigned threads, std::size_t shared_bytes, unsigned at_once,
              const std::function<void()>& thread);

/// Waits for all 32 lanes, and gives the value that each brought.
const std::uint64_t* meet_warp(std::uint64_t value);
void meet_block();
void let_others_run();

}  // namespace host_cuda
