// Compaction and reduction over a whole batch. They queue work and do not wait. As in CUB, a null
// `scratch` asks for `scratch_bytes`.
#pragma once

#include "rules/backend.hpp"
#include "toolkit.cuh"

namespace vacate::gpu {

/// Writes the indices of the flags that are set, in order, and how many they are.
cudaError_t list_flagged(void* scratch, std::size_t& scratch_bytes, const rules::u8* flags,
                         rules::i64 size, rules::u32* indices, rules::u32* count,
                         cudaStream_t stream);

cudaError_t sum_statistics(void* scratch, std::size_t& scratch_bytes, const Statistics* rooms,
                           rules::i64 size, Statistics* sum, cudaStream_t stream);

}  // namespace vacate::gpu
