// `vacate-torch` has the functions at hand.
#include <malloc.h>

#include "libtorch/libtorch.hpp"

namespace vacate::cli {
namespace {

// Each update frees its activations and asks for them again. Left to itself, glibc hands them back
// to the kernel in between, and every page faults anew.
[[maybe_unused]] const bool kKeepsFreedMemory =
    mallopt(M_MMAP_THRESHOLD, 32 << 20) == 1 && mallopt(M_TRIM_THRESHOLD, 1 << 30) == 1;

}  // namespace

LibTorch libtorch() { return {saved_policy, training_throughput, update_cost}; }

}  // namespace vacate::cli
