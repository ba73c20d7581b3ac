// The CPU back end.
#pragma once

#include "rules/backend.hpp"

namespace vacate::cpu {

/// `simd` is a supported level, and not `best`.
std::unique_ptr<rules::Backend> make_backend(const rules::Batch& sizes, int threads, Simd simd);

}  // namespace vacate::cpu
