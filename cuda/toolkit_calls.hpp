// What the back end needs from CUB, the driver and graphs. The host-side kernel tests have their
// own.
#pragma once

#include <functional>

#include "rules/backend.hpp"
#include "toolkit.cuh"

namespace vacate::gpu {

/// Queues the work and does not wait. As in CUB, a null `scratch` asks for `scratch_bytes`.
cudaError_t sum_statistics(void* scratch, std::size_t& scratch_bytes, const Statistics* rooms,
                           rules::i64 size, Statistics* sum, cudaStream_t stream);

/// This thread's context, or null. Unlike the runtime's calls, neither of these makes one.
void* current_context();
void set_context(void* context);

/// Records what `queue` puts on the stream that it is given. The result queues it all again, on the
/// default stream.
std::function<void()> record_graph(const std::function<void(Stream)>& queue);

}  // namespace vacate::gpu
